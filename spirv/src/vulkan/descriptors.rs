//! The descriptors that a module needs bound.

use std::collections::BTreeMap;

use ash::vk;
use rspirv::spirv::{Decoration, Op};

use super::Ran;
use crate::module::{Id, Module};
use crate::reflect::{descriptor_count, descriptor_kind};
use crate::{DescriptorKind, Dispatch, VulkanError};

/// More descriptors at one binding than any case needs.
const MAX_DESCRIPTORS: u32 = 4096;

/// What the module declares at one set and binding.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub kind: vk::DescriptorType,
    pub count: u32,
    /// The type of one descriptor.
    pub element: Id,
}

fn unsupported<T>(what: &str) -> Ran<T> {
    Err(VulkanError::Unsupported(what.into()))
}

/// The descriptors that the module's functions name, by set and binding.
pub(super) fn declared(module: &Module, dispatch: &Dispatch) -> Ran<BTreeMap<(u32, u32), Declared>> {
    let code = module.instructions().skip(module.first_function);
    let named: rustc_hash::FxHashSet<Id> = code.flat_map(|each| each.ids().map(|(_, id)| id)).collect();
    let mut all = BTreeMap::new();
    for variable in module.globals().filter(|each| each.op == Op::Variable && named.contains(&each.id)) {
        let kind = match descriptor_kind(variable) {
            None | Some(DescriptorKind::PushConstants) => continue,
            Some(DescriptorKind::UniformBuffer) => vk::DescriptorType::UNIFORM_BUFFER,
            Some(DescriptorKind::StorageBuffer) => vk::DescriptorType::STORAGE_BUFFER,
            Some(DescriptorKind::UniformTexelBuffer) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            Some(DescriptorKind::StorageTexelBuffer) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            Some(DescriptorKind::StorageImage) => vk::DescriptorType::STORAGE_IMAGE,
            Some(DescriptorKind::SampledImage) => vk::DescriptorType::SAMPLED_IMAGE,
            Some(DescriptorKind::Other) => return unsupported("samplers and acceleration structures"),
        };
        let decoration = |kind| module.decoration(variable.id, kind).unwrap_or(0);
        let place = (decoration(Decoration::DescriptorSet), decoration(Decoration::Binding));
        let given = dispatch.resources.iter().filter(|each| (each.slot.set, each.slot.binding) == place);
        let pointee = module.pointer(variable.ty).map_or(0, |pointer| pointer.1);
        let count = descriptor_count(module, pointee)
            .or(given.map(|each| each.slot.index.saturating_add(1)).max())
            .unwrap_or(1);
        let earlier = all.insert(place, Declared { kind, count, element: module.innermost(pointee) });
        if earlier.is_some_and(|earlier| (earlier.kind, earlier.count) != (kind, count)) {
            return unsupported("descriptors of different kinds at one binding");
        }
        if count > MAX_DESCRIPTORS {
            return unsupported("so long an array of descriptors");
        }
    }
    Ok(all)
}
