//! Where the objects of a case lie among the cells: the read-only ones first.
//!
//! An object has a cell for each stored scalar, unless it is *raw*, so that a shader may read it as any type: a
//! byte-address buffer and a region have a cell for every two bytes.

use hlslsmith_hlsl::case::{Case, Home, Object, Stored, region_layout};
use hlslsmith_hlsl::layout::Layout;
use hlslsmith_hlsl::types::{Resource, Type, Types};

use crate::code::RawScalar;
use crate::number::mask;
use crate::{Limits, Stop, StopKind};

/// Bytes in a cell of a raw object.
pub const RAW_BYTES: u32 = 2;

pub struct Map {
    /// One for each object of the case.
    pub blocks: Vec<Block>,
    /// For each descriptor, its first object and how many it has.
    pub descriptors: Vec<(u32, u32)>,
    /// The object that is region 0. The other regions follow it.
    pub first_region: u32,
    pub writable_start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub start: u32,
    pub cells: u32,
    pub is_raw: bool,
}

impl Map {
    pub fn new(case: &Case, limits: Limits) -> Result<Map, Stop> {
        let mut map = Map {
            blocks: vec![Block::default(); case.objects.len()],
            descriptors: vec![(0, 0); case.program.descriptors.len()],
            first_region: (case.objects.len() - case.header.regions.len()) as u32,
            writable_start: 0,
            end: 0,
        };
        for writable in [false, true] {
            map.writable_start = map.end;
            for (index, object) in case.objects.iter().enumerate().filter(|(_, object)| object.writable == writable) {
                let (cells, is_raw) = size(case, object);
                if u64::from(map.end) + cells > limits.scalars.into() {
                    let detail = format!("`{}` takes memory past {} scalars", object.name, limits.scalars);
                    return Err(Stop::new(StopKind::MemoryLimit, Default::default(), detail));
                }
                map.blocks[index] = Block { start: map.end, cells: cells as u32, is_raw };
                map.end += cells as u32;
                if let Home::Descriptor(id, position) = object.home {
                    map.descriptors[id.index()] = (index as u32 - position, position + 1);
                }
            }
        }
        Ok(map)
    }

    /// The object that holds a cell.
    pub fn object_at(&self, cell: u32) -> Option<usize> {
        self.blocks.iter().position(|block| (block.start..block.start + block.cells).contains(&cell))
    }
}

/// The cells of an object, and whether it is raw.
fn size(case: &Case, object: &Object) -> (u64, bool) {
    match object.home {
        Home::Region(_) => {
            let stride = region_layout(&case.program, object.ty).1;
            ((u64::from(stride) * object.extent.count() as u64).div_ceil(RAW_BYTES.into()), true)
        }
        Home::Descriptor(id, _) if matches!(case.program.descriptors[id].resource, Resource::ByteAddress { .. }) => {
            (object.initial.len() as u64 * u64::from(4 / RAW_BYTES), true)
        }
        _ => (object.initial.len() as u64, false),
    }
}

/// The stored scalars of a `ty` that has this layout.
pub fn raw_scalars(types: &Types, ty: Type, layout: &Layout) -> Vec<RawScalar> {
    let slots = layout.slots(types, ty).into_iter().zip(Stored::all(types, ty));
    slots
        .map(|(slot, stored)| {
            let all = if slot.scalar.bytes() == 4 { u32::MAX.into() } else { mask(slot.scalar) };
            RawScalar { offset: slot.offset, scalar: slot.scalar, used: stored.fields.unwrap_or(all) }
        })
        .collect()
}
