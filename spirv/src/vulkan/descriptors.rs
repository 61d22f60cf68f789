//! The descriptors that a module needs bound.

use std::collections::BTreeMap;

use ash::vk;
use rspirv::spirv::{Decoration, Op};

use super::Ran;
use crate::bound::{self, Held};
use crate::module::{Id, Module, Type};
use crate::reflect::{descriptor_count, descriptor_kind};
use crate::{DescriptorKind, Dispatch, VulkanError};

/// More descriptors at one binding than any case needs.
const MAX_DESCRIPTORS: u32 = 4096;

/// One variable of the module.
#[derive(Clone)]
pub(super) struct Declared {
    pub kind: vk::DescriptorType,
    pub count: u32,
    /// The type of one descriptor; of a combined one, that of its image.
    pub element: Id,
    pub held: BTreeMap<u32, Held>,
    /// A runtime array may have elements that are missing, or meant for another variable.
    pub is_open: bool,
    /// Which word of the module is its binding.
    pub binding_word: Option<usize>,
}

fn unsupported<T>(what: &str) -> Ran<T> {
    Err(VulkanError::Unsupported(what.into()))
}

/// The variables that the module's functions name, by set and binding. Of those that share one, all but the first move.
pub(super) fn declared(module: &Module, dispatch: &Dispatch) -> Ran<BTreeMap<(u32, u32), Declared>> {
    let code = module.instructions().skip(module.first_function);
    let named: rustc_hash::FxHashSet<Id> = code.flat_map(|each| each.ids().map(|(_, id)| id)).collect();
    let (mut all, mut unused) = (BTreeMap::new(), first_unused_binding(module)..);
    for variable in module.globals().filter(|each| each.op == Op::Variable && named.contains(&each.id)) {
        let Some(ours) = descriptor_kind(variable) else { continue };
        let kind = match ours {
            DescriptorKind::PushConstants => continue,
            DescriptorKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
            DescriptorKind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
            DescriptorKind::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            DescriptorKind::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            DescriptorKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
            DescriptorKind::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
            DescriptorKind::Sampler => vk::DescriptorType::SAMPLER,
            DescriptorKind::CombinedImageSampler => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            DescriptorKind::InputAttachment => return unsupported("input attachments"),
            DescriptorKind::Other => return unsupported("acceleration structures"),
        };
        let decoration = |kind| module.decoration(variable.id, kind).unwrap_or(0);
        let mut place = (decoration(Decoration::DescriptorSet), decoration(Decoration::Binding));
        if all.contains_key(&place) {
            place.1 = unused.next().unwrap_or(u32::MAX);
        }
        let binding = module.decorations(variable.id).iter().find(|each| each.kind == Decoration::Binding);
        let binding = binding.map(|each| module.at(each.index as usize)).filter(|at| at.op == Op::Decorate);
        let (pointee, held) = (module.pointer(variable.ty).map_or(0, |it| it.1), bound::held(variable, ours, dispatch));
        let (stated, inner) = (descriptor_count(module, pointee), module.innermost(pointee));
        let count = stated.unwrap_or(held.keys().next_back().map_or(1, |index| index.saturating_add(1)));
        if count > MAX_DESCRIPTORS {
            return unsupported("so long an array of descriptors");
        }
        let element = if let Type::SampledImage { image } = module.ty(inner) { image } else { inner };
        let binding_word = binding.map(|at| at.end() - 1);
        all.insert(place, Declared { kind, count, element, held, is_open: stated.is_none(), binding_word });
    }
    Ok(all)
}

/// In any set.
pub(super) fn first_unused_binding(module: &Module) -> u32 {
    let bindings = module.all_decorations().iter().filter(|each| each.kind == Decoration::Binding);
    bindings.map(|each| each.value.saturating_add(1)).max().unwrap_or(0).min(u32::MAX / 2)
}
