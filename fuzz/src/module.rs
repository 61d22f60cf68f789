//! A module's bytes, for the validator and the executor.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use hlslsmith_spirv::{
    Component, Descriptor, DescriptorKind, Dispatch, Environment, Options, Resource, Sampler, Shape, Slot, Texels,
    Usage, disassemble, execute, reflect, validate,
};

/// Of each buffer and image: 4 x 4 x 4 texels of four 32-bit components.
const BYTES: usize = 1024;

pub struct Module<'a>(&'a [u8]);

impl Module<'_> {
    /// Nothing panics, whether or not the module is valid, and a valid one can be described.
    pub fn must_be_handled(&self) {
        let is_valid = validate(self.0, &Environment::default()).map_err(|violation| violation.to_string()).is_ok();
        assert!(disassemble(self.0).is_ok() || !is_valid, "a valid module can be disassembled");
        let descriptors = reflect(self.0).map(|reflection| reflection.descriptors).unwrap_or_default();
        let dispatch = Dispatch {
            resources: descriptors.iter().take(16).filter_map(resource).collect(),
            push_constants: vec![0; 128],
            device_memory: vec![vec![0; BYTES]],
            ..Dispatch::default()
        };
        let options = Options { max_steps: 50_000, max_memory: 16 << 20, ..Options::default() };
        let _ = execute(self.0, &dispatch, &options).map_err(|error| error.to_string());
    }
}

fn resource(descriptor: &Descriptor) -> Option<Resource> {
    let texels = |extent| Shape::Texels(Texels::plain(extent, Component::U32, 4));
    let shape = match descriptor.kind {
        DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => Shape::Buffer,
        DescriptorKind::UniformTexelBuffer | DescriptorKind::StorageTexelBuffer => texels([64, 1, 1]),
        DescriptorKind::StorageImage | DescriptorKind::SampledImage => texels([4; 3]),
        DescriptorKind::Sampler => Shape::Sampler(Sampler::default()),
        _ => return None,
    };
    let slot = Slot { set: descriptor.set, binding: descriptor.binding, index: 0 };
    let usage = match descriptor.kind {
        DescriptorKind::UniformBuffer => Usage::Uniform,
        DescriptorKind::UniformTexelBuffer | DescriptorKind::SampledImage | DescriptorKind::Sampler => Usage::ReadOnly,
        _ => Usage::Writable,
    };
    Some(Resource { slot, shape, usage, bytes: vec![0; BYTES] })
}

impl<'a> Arbitrary<'a> for Module<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        crate::rest(input).map(Module)
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match disassemble(self.0) {
            Ok(lines) => f.write_str(&lines.join("\n")),
            Err(violation) => write!(f, "{} bytes that are no module: {violation}", self.0.len()),
        }
    }
}
