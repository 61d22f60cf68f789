//! Where each resource is bound, and as what.

use hlslsmith_hlsl::case::sampler::{Address, Filter};
use hlslsmith_hlsl::case::{Extent, Object, Sampler};
use hlslsmith_hlsl::library::{Binding, Channel, ClassId};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::{Descriptor, DescriptorId, Program, Source};
use hlslsmith_hlsl::types::Scalar;
use hlslsmith_interpreter::Use;
use hlslsmith_spirv::{self as spirv, AddressMode, Compared, Component, Narrow, Reflection, Slot, Usage};

/// Whether a target that numbers bindings in its own way may put it elsewhere than DXC does. Such a target may also
/// let a shift override `[[vk::binding]]`.
pub(crate) fn may_move(options: &Options, descriptor: &Descriptor) -> bool {
    !descriptor.is_explicit || !options.binding_shifts.is_empty()
}

/// For an element of an array in a global struct: the array's name, and the position in it.
pub(crate) fn in_member_array(descriptor: &Descriptor) -> Option<(&str, u32)> {
    let (array, index) = descriptor.name.strip_suffix(']').filter(|_| descriptor.is_spread)?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

/// `by_name` is the module, if it has a say.
pub(super) fn slot(program: &Program, (id, index): (DescriptorId, u32), by_name: Option<&Reflection>) -> Slot {
    let descriptor = &program.descriptors[id];
    let ruled = Slot { set: descriptor.set, binding: descriptor.binding, index };
    let Some(module) = by_name else { return ruled };
    // Such an array takes a binding for each element. Newer builds of DXC keep it whole, at the first of them.
    if let Some((array, index)) = in_member_array(descriptor) {
        let starts_it = |found: &&spirv::Descriptor| {
            (found.set, found.binding.checked_add(index)) == (ruled.set, Some(ruled.binding))
        };
        let mut arrays =
            module.descriptors.iter().filter(|found| found.count.is_some_and(|count| count > index.max(1)));
        if let Some(found) = arrays.clone().find(|found| found.name == array).or_else(|| arrays.find(starts_it)) {
            return Slot { set: found.set, binding: found.binding, index };
        }
    }
    match named(module, program, descriptor) {
        _ if !may_move(&program.options, descriptor) => ruled,
        Some(found) => Slot { set: found.set, binding: found.binding, index },
        None => Slot { set: u32::MAX, binding: id.index() as u32, index },
    }
}

/// The module's variable for a descriptor. A block may be known only by its type's name.
pub(super) fn named<'m>(
    module: &'m Reflection,
    program: &Program,
    descriptor: &Descriptor,
) -> Option<&'m spirv::Descriptor> {
    let aliases = match descriptor.source {
        Source::Counter(buffer) => vec![format!("counter.var.{}", program.descriptors[buffer].name)],
        Source::Heap(heap) => vec![heap.into()],
        Source::Declaration if descriptor.name == "$Globals" => vec!["$Global".into(), "globalParams".into()],
        Source::Declaration => Vec::new(),
    };
    let is_named = |name: &str| {
        let name = name.strip_suffix(".cb").unwrap_or(name);
        name == descriptor.name || aliases.iter().any(|alias| alias == name)
    };
    let by_type = || module.descriptors.iter().find(|found| found.name.is_empty() && is_named(&found.type_name));
    module.descriptors.iter().find(|found| is_named(&found.name)).or_else(by_type)
}

/// Whether the shader uses a heap for which `module` has no variable of that name.
pub(crate) fn lacks_heap(module: &Reflection, program: &Program) -> bool {
    program.descriptors.values().any(|it| matches!(it.source, Source::Heap(_)) && named(module, program, it).is_none())
}

pub(super) fn usage(descriptor: &Descriptor) -> Usage {
    match ClassId::of(descriptor.resource) {
        class if class.is_writable => Usage::Writable,
        class if class.binding == Some(Binding::UniformBuffer) => Usage::Uniform,
        _ => Usage::ReadOnly,
    }
}

pub(super) fn sampler(sampler: Sampler, compares: bool) -> spirv::Shape {
    spirv::Shape::Sampler(spirv::Sampler {
        magnifies_linearly: sampler.magnifies == Filter::Linear,
        minifies_linearly: sampler.minifies == Filter::Linear,
        blends_levels: sampler.between_levels == Filter::Linear,
        address: match sampler.address {
            Address::Clamp => AddressMode::Clamp,
            Address::Repeat => AddressMode::Repeat,
            Address::Mirror => AddressMode::Mirror,
            Address::Border => AddressMode::Border,
            Address::MirrorOnce => AddressMode::MirrorOnce,
        },
        comparison: sampler.comparison.number(),
        compares,
        bias: sampler.bias,
        min_lod: sampler.min_lod,
        max_lod: sampler.max_lod,
    })
}

pub(super) fn shape(program: &Program, descriptor: &Descriptor, object: &Object, used: &Use) -> spirv::Shape {
    let Some(texture) = program.types.texture(descriptor.resource) else { return spirv::Shape::Buffer };
    let (extent, levels) = match object.extent {
        Extent::Texels(grid) => (grid.sides, grid.levels),
        other => ([other.count() as u32, 1, 1], 1),
    };
    let component = match texture.scalar {
        Scalar::I16 => Component::I16,
        Scalar::U16 => Component::U16,
        Scalar::F16 => Component::F16,
        Scalar::I32 => Component::I32,
        Scalar::U32 | Scalar::Bool => Component::U32,
        Scalar::F32 => Component::F32,
        Scalar::I64 => Component::I64,
        Scalar::U64 => Component::U64,
        Scalar::F64 => Component::F64,
    };
    let compared = match (used.is_compared, used.is_read) {
        (false, _) => Compared::Never,
        (true, true) => Compared::Sometimes,
        (true, false) => Compared::Always,
    };
    let narrow = |bits| if bits == 8 { Narrow::Byte } else { Narrow::Short };
    let channel = match object.channel {
        Channel::Whole => spirv::Channel::Whole,
        Channel::Half => spirv::Channel::Half,
        Channel::Unorm(bits) => spirv::Channel::Unorm(narrow(bits)),
        Channel::Snorm(bits) => spirv::Channel::Snorm(narrow(bits)),
        Channel::Integer(bits) if texture.scalar.is_signed() => spirv::Channel::Signed(narrow(bits)),
        Channel::Integer(bits) => spirv::Channel::Unsigned(narrow(bits)),
    };
    spirv::Shape::Texels(spirv::Texels {
        extent,
        levels,
        component,
        components: texture.components.into(),
        channel,
        compared,
    })
}
