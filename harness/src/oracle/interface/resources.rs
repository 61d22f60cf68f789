//! Descriptors and specialisation constants.

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::library::{Binding, ClassId, ImageShape};
use hlslsmith_hlsl::program::{Count, Descriptor, DescriptorId, Program};
use hlslsmith_hlsl::types::Resource;
use hlslsmith_spirv::interface::{Bound, ImageType, Interface, Variable};
use hlslsmith_spirv::words::{Decoration, Dim};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::demands::{self, Uses};
use super::{Checked, Named, fault, fits_any};
use crate::model::Lapse;
use crate::target::dialect::Dialect;

/// These bring descriptors that the source does not declare, and that take bindings among the others.
const HIDDEN: FeatureSet = FeatureSet::of(&[Feature::Counter, Feature::AppendConsume, Feature::DescriptorHeap]);

pub(super) fn check(interface: &Interface, program: &Program, dialect: &Dialect) -> Checked {
    let is_counter =
        |variable: Variable| dialect.counter_prefix.is_some_and(|prefix| variable.name().starts_with(prefix));
    // An array of writable buffers gets its counters whether or not they are used, and may lose them with its last use.
    let has_counters =
        |it: &Descriptor| it.count != Count::One && matches!(it.resource, Resource::Structured { writable: true, .. });
    let has_hidden = !program.features.intersection(HIDDEN).is_empty()
        || dialect.counter_prefix.is_some() && program.descriptors.values().any(has_counters)
        || interface.resources().any(|(variable, _)| is_counter(variable));
    let is_settled = |descriptor: &Descriptor| match dialect.own_bindings {
        true => !super::super::pack::may_move(&program.options, descriptor),
        false if descriptor.is_unsettled => false,
        false => !has_hidden || descriptor.is_explicit || descriptor.register.is_some_and(|it| it.slot.is_some()),
    };
    let all_are_settled = !has_hidden && program.descriptors.values().all(is_settled);
    let mut by_name =
        FxHashMap::<_, Vec<DescriptorId>>::with_capacity_and_hasher(program.descriptors.len(), FxBuildHasher);
    let mut by_slot =
        FxHashMap::<_, Vec<DescriptorId>>::with_capacity_and_hasher(program.descriptors.len(), FxBuildHasher);
    for (id, descriptor) in program.descriptors.iter().filter(|(_, descriptor)| !descriptor.is_record) {
        by_name.entry(descriptor.name.rsplit("::").next().unwrap_or_default()).or_default().push(id);
        by_slot.entry((descriptor.set, descriptor.binding)).or_default().push(id);
    }
    let uses = demands::uses(program);
    for (variable, bound) in interface.resources() {
        let (name, number) = (variable.name(), |decoration| variable.decoration(decoration).unwrap_or(0));
        let slot @ (set, binding) = (number(Decoration::DescriptorSet), number(Decoration::Binding));
        let candidates = by_name.get(name.as_str()).or(by_slot.get(&slot).filter(|_| all_are_settled));
        if candidates.is_none() && all_are_settled {
            let detail = format!("the module uses binding {binding} of set {set}, where the source has nothing");
            return fault(Lapse::Wrong("Binding"), Some(variable.index()), detail);
        }
        fits_any(candidates.into_iter().flatten(), |&id| {
            let descriptor = &program.descriptors[id];
            let named = Named { variable, name: &descriptor.name };
            if is_settled(descriptor) {
                named.has_number(Decoration::DescriptorSet, "DescriptorSet", descriptor.set)?;
                named.has_number(Decoration::Binding, "Binding", descriptor.binding)?;
            }
            check_type(named, bound, descriptor, program.features)?;
            check_decorations(named, descriptor, uses.get(&id).copied().unwrap_or_default(), interface)
        })?;
    }
    for variable in interface.specialized() {
        let name = variable.name();
        let declared = program.specialized.iter().filter(|known| known.name == name);
        fits_any(declared, |known| Named { variable, name: &name }.has_number(Decoration::SpecId, "SpecId", known.id))?;
    }
    Ok(())
}

fn binding_of(bound: Bound) -> Binding {
    match bound {
        Bound::UniformBuffer => Binding::UniformBuffer,
        Bound::StorageBuffer => Binding::StorageBuffer,
        Bound::Sampler => Binding::Sampler,
        Bound::AccelerationStructure => Binding::AccelerationStructure,
        Bound::Image { image, has_sampler } => match (image.dim, image.is_sampled) {
            (Dim::DimSubpassData, _) => Binding::InputAttachment,
            (Dim::DimBuffer, true) => Binding::UniformTexels,
            (Dim::DimBuffer, false) => Binding::StorageTexels,
            _ if has_sampler => Binding::CombinedImage,
            (_, true) => Binding::SampledImage,
            (_, false) => Binding::StorageImage,
        },
    }
}

fn check_type(named: Named, bound: Bound, descriptor: &Descriptor, features: FeatureSet) -> Checked {
    let (class, found) = (ClassId::of(descriptor.resource), binding_of(bound));
    let Some(wanted) = class.binding else { return Ok(()) };
    // The typed program does not say which resources these two features are about.
    let may_differ = match (wanted, found) {
        (Binding::UniformBuffer, Binding::StorageBuffer) => features.contains(Feature::TextureBuffer),
        (Binding::SampledImage | Binding::Sampler, Binding::CombinedImage) => {
            features.contains(Feature::CombinedSampler)
        }
        _ => false,
    };
    if found != wanted && !may_differ {
        return named.wrong("descriptor type", found, wanted);
    }
    if let (Bound::Image { image, .. }, Some(wanted)) = (bound, class.image) {
        let ImageType { dim, is_arrayed, is_multisampled, format, .. } = image;
        if (ImageShape { dim, is_arrayed, is_multisampled }) != wanted {
            return named.wrong("image dimension", "other than its class's", format_args!("that of a {}", class.name));
        } else if let Some(wanted) = descriptor.format.filter(|&wanted| wanted != format) {
            return named.wrong("image format", format as u32, wanted as u32);
        }
    }
    match (descriptor.count, named.variable.count()) {
        (Count::One, Some(found @ 2..)) if !descriptor.is_spread => named.wrong("descriptor count", found, 1),
        (Count::Array(wanted), Some(found)) if found != wanted => named.wrong("descriptor count", found, wanted),
        _ => Ok(()),
    }
}

fn check_decorations(named: Named, descriptor: &Descriptor, uses: Uses, interface: &Interface) -> Checked {
    let has = |decoration| named.variable.decoration(decoration).is_some();
    // These two are said of each access under Vulkan's memory model.
    let is_per_access =
        |it| matches!(it, Decoration::Coherent | Decoration::Volatile) && interface.has_vulkan_memory_model();
    let is_lost = |decoration| !has(decoration) && !is_per_access(decoration);
    if descriptor.is_coherent && is_lost(Decoration::Coherent) {
        return named.missing("Coherent");
    } else if descriptor.decorations.iter().filter_map(|it| Decoration::from_u32(it.number)).any(is_lost) {
        return named.missing("the decoration of `vk::ext_decorate`");
    }
    if let Some(index) = descriptor.attachment {
        named.has_number(Decoration::InputAttachmentIndex, "InputAttachmentIndex", index)?;
    }
    if uses.is_non_uniform()
        && let Some(at) = named.variable.access_without_non_uniform()
    {
        let detail = format!("threads pick different descriptors of `{}`, and an access lacks NonUniform", named.name);
        return fault(Lapse::Missing("NonUniform"), Some(at), detail);
    }
    if uses.holds_precise_values() { named.is_fed_precisely() } else { Ok(()) }
}
