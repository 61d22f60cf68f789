//! Tells wrong layout from wrong code, once values have differed, by the offsets that the module declares.

use std::collections::HashSet;
use std::ops::Range;

use hlslsmith_hlsl::case::{Extent, Home, Object};
use hlslsmith_hlsl::program::Source;
use hlslsmith_hlsl::types::{Resource, Shape as Dimensions, Type, Types};
use hlslsmith_spirv::{DescriptorKind, Layout, Reflection, Region};

use super::{Packed, Placement, Shape};

impl Packed<'_> {
    /// The first place that the module lays out otherwise than the rule. With `keeps_matrices`, a float matrix lists
    /// its scalars row by row, which shows its orientation even where it is square.
    pub fn layout_difference(&self, module: &Reflection, keeps_matrices: bool) -> Option<String> {
        let types = &self.case.program.types;
        self.case.objects.iter().zip(&self.placements).find_map(|(object, placement)| {
            let Placement::Bytes(region, shape) = placement else { return None };
            let declared = self.declared_layout(module, object, *region).filter(|layout| !layout.truncated)?;
            let offset = misplaced(types, object, shape, declared, keeps_matrices);
            offset.or_else(|| {
                let stride = declared.stride.filter(|&stride| stride as usize != shape.stride)?;
                let is_repeated = object.extent != Extent::Single && !shape.slots.is_empty();
                is_repeated
                    .then(|| format!("`{}` has a stride of {stride} in the module, not {}", object.name, shape.stride))
            })
        })
    }

    fn declared_layout<'m>(&self, module: &'m Reflection, object: &Object, region: Region) -> Option<&'m Layout> {
        let is_pushed = |kind| kind == DescriptorKind::PushConstants;
        let descriptor = match (region, object.home) {
            (Region::Resource(index), Home::Descriptor(id, _)) => {
                let resource = self.case.program.descriptors[id].resource.as_stored();
                let hlslsmith_spirv::Resource { slot, usage, .. } = self.dispatch.resources[index];
                let is_typed = matches!(resource, Resource::Constant(_) | Resource::Structured { .. });
                let is_block = |kind| matches!(kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer);
                let is_alone = !matches!(self.case.program.descriptors[id].source, Source::Heap(_));
                let blocks = module.descriptors.iter().filter(|found| is_typed && is_alone && is_block(found.kind));
                blocks
                    .filter(|found| (found.set, found.binding) == (slot.set, slot.binding))
                    .min_by_key(|found| found.usage != usage)
            }
            (Region::PushConstants, _) => module.descriptors.iter().find(|found| is_pushed(found.kind)),
            _ => {
                let name = self.case.program.types.name(object.ty);
                return module.device_structs.iter().find(|(found, _)| *found == name).map(|(_, layout)| layout);
            }
        };
        descriptor.map(|found| &found.layout)
    }
}

fn misplaced(types: &Types, object: &Object, shape: &Shape, declared: &Layout, keeps_matrices: bool) -> Option<String> {
    let mut ruled: Vec<(u32, usize)> = shape.slots.iter().map(|slot| slot.offset).zip(0..).collect();
    let mut found: Vec<u32> = declared.scalars.iter().map(|scalar| scalar.offset).collect();
    if ruled.len() != found.len() {
        // The module has padding members, or has dropped unused ones. Only the former can be told from a fault.
        let offsets: HashSet<u32> = found.iter().copied().collect();
        let (offset, at) =
            ruled.iter().filter(|_| found.len() > ruled.len()).find(|(offset, _)| !offsets.contains(offset))?;
        return Some(format!(
            "the module has nothing at offset {offset}, where `{}` belongs",
            object.place(types, *at)
        ));
    }
    let mut arrays = Vec::new();
    matrices_as_arrays(types, object.ty, keeps_matrices, &mut 0, &mut arrays);
    for range in arrays {
        ruled[range.clone()].sort_unstable();
        found[range].sort_unstable();
    }
    let ((offset, at), actual) = ruled.iter().zip(&found).find(|((offset, _), actual)| offset != *actual)?;
    Some(format!("`{}` is at offset {actual} in the module, not {offset}", object.place(types, *at)))
}

/// The scalars of each matrix that a module may turn into an array of rows or of columns.
fn matrices_as_arrays(types: &Types, ty: Type, keeps_floats: bool, next: &mut usize, ranges: &mut Vec<Range<usize>>) {
    match ty {
        Type::Array(element, length) => {
            (0..length).for_each(|_| matrices_as_arrays(types, types[element], keeps_floats, next, ranges));
        }
        Type::Struct(id) => {
            types[id]
                .members
                .iter()
                .for_each(|member| matrices_as_arrays(types, member.ty, keeps_floats, next, ranges));
        }
        _ => {
            let start = *next;
            *next += types.stored_scalars(ty) as usize;
            if matches!(ty, Type::Numeric(scalar, Dimensions::Matrix(..)) if !(keeps_floats && scalar.is_float())) {
                ranges.push(start..*next);
            }
        }
    }
}
