//! Where the objects of a case lie among the cells: the read-only ones first.
//!
//! An object has a cell for each stored scalar, unless it is *raw*, so that a shader may read it as any type. A
//! byte-address buffer has a cell for each word, since DXC stores a 16-bit value by rewriting its word; a region has
//! one for every two bytes.

use hlslsmith_hlsl::case::{Case, Home, Object, Stored, region_layout};
use hlslsmith_hlsl::layout::Layout;
use hlslsmith_hlsl::types::{Resource, Type, Types};

use crate::code::RawScalar;
use crate::number::mask;
use crate::{Limits, Stop, StopKind};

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
    /// Bytes in a cell of a raw object; else 0.
    pub granule: u32,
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
                let (cells, granule) = size(case, object);
                if u64::from(map.end) + cells > limits.scalars.into() {
                    let detail = format!("`{}` takes memory past {} scalars", object.name, limits.scalars);
                    return Err(Stop::new(StopKind::MemoryLimit, Default::default(), detail));
                }
                map.blocks[index] = Block { start: map.end, cells: cells as u32, granule };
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

/// The cells and the granule of an object.
fn size(case: &Case, object: &Object) -> (u64, u32) {
    match object.home {
        Home::Region(_) => {
            let stride = region_layout(&case.program, object.ty).1;
            ((u64::from(stride) * object.extent.count() as u64).div_ceil(2), 2)
        }
        Home::Descriptor(id, _) if matches!(case.program.descriptors[id].resource, Resource::ByteAddress { .. }) => {
            (object.initial.len() as u64, 4)
        }
        _ => (object.initial.len() as u64, 0),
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
