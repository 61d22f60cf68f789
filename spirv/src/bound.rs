//! Which of a dispatch's resources a module's variable gets.

use std::collections::BTreeMap;

use rspirv::spirv::Decoration;

use crate::module::{Instruction, Type};
use crate::{DescriptorKind, Dispatch, Shape, Usage};

/// What one descriptor holds, as indices into the dispatch's resources.
#[derive(Clone, Copy, Default)]
pub(crate) struct Held {
    pub memory: Option<usize>,
    pub sampler: Option<usize>,
}

/// What the module may do with a resource variable.
pub(crate) fn usage(variable: Instruction, kind: DescriptorKind) -> Usage {
    use DescriptorKind::*;
    let module = variable.module;
    let block = module.innermost(module.pointer(variable.ty).map_or(0, |pointer| pointer.1));
    let is_fixed = |member| module.member_decoration(block, member, Decoration::NonWritable).is_some();
    let has_fixed_members = || matches!(module.ty(block), Type::Struct(members) if (0..members.len()).all(is_fixed));
    match kind {
        UniformBuffer | PushConstants => Usage::Uniform,
        StorageBuffer | StorageTexelBuffer | StorageImage
            if !module.is_decorated(variable.id, Decoration::NonWritable) && !has_fixed_members() =>
        {
            Usage::Writable
        }
        _ => Usage::ReadOnly,
    }
}

/// By position in the variable's array. HLSL's registers `b0`, `s0`, `t0` and `u0` all become binding 0, so of the
/// resources in one slot it gets the one of its shape, and of those the one of its usage.
pub(crate) fn held(variable: Instruction, kind: DescriptorKind, dispatch: &Dispatch) -> BTreeMap<u32, Held> {
    use DescriptorKind::*;
    let decoration = |kind| variable.module.decoration(variable.id, kind).unwrap_or(0);
    let (place, usage) =
        ((decoration(Decoration::DescriptorSet), decoration(Decoration::Binding)), usage(variable, kind));
    let mut all = BTreeMap::<u32, Held>::new();
    for (index, resource) in
        dispatch.resources.iter().enumerate().filter(|(_, it)| (it.slot.set, it.slot.binding) == place)
    {
        let fits = match resource.shape {
            Shape::Buffer => matches!(kind, UniformBuffer | StorageBuffer),
            Shape::Sampler(_) => matches!(kind, Sampler | CombinedImageSampler),
            Shape::Texels(_) => !matches!(kind, UniformBuffer | StorageBuffer | PushConstants | Sampler | Other),
        };
        if fits {
            let held = all.entry(resource.slot.index).or_default();
            let part = if matches!(resource.shape, Shape::Sampler(_)) { &mut held.sampler } else { &mut held.memory };
            if part.is_none() || resource.usage == usage {
                *part = Some(index);
            }
        }
    }
    all
}
