//! Real modules, each with a dispatch that fits it.

use std::sync::OnceLock;

use hlslsmith_spirv::{
    AddressSite, Component, Dispatch, Environment, Memory, Region, Resource, Shape, Slot, Texels, Usage, VulkanVersion,
    device_address,
};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::tools;

pub struct Sample {
    /// The shader's file.
    pub name: &'static str,
    /// How it was compiled.
    pub variant: String,
    pub module: Vec<u8>,
    pub environment: Environment,
    pub dispatch: Dispatch,
}

macro_rules! shaders {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../shaders/", $name)))),*] };
}

/// Every shader for two versions of Vulkan, plain, in SSA form and optimised.
pub fn all() -> &'static [Sample] {
    static ALL: OnceLock<Vec<Sample>> = OnceLock::new();
    ALL.get_or_init(compile_all)
}

pub fn named(name: &str) -> Vec<&'static Sample> {
    all().iter().filter(|sample| sample.name == name).collect()
}

fn compile_all() -> Vec<Sample> {
    let mut plain =
        vec![("pointers.spvasm", VulkanVersion::V1_3, tools::assemble(include_str!("../shaders/pointers.spvasm")))];
    let shaders = shaders!("layouts.comp" "control.comp" "integers.comp" "floats.comp" "threads.comp" "images.comp" "addresses.comp" "stage.vert" "stage.frag");
    for (name, source) in shaders {
        for vulkan in [VulkanVersion::V1_0, VulkanVersion::V1_3] {
            plain.push((name, vulkan, tools::glsl(name, source, vulkan.name())));
        }
    }
    let mut samples = Vec::new();
    for (name, vulkan, module) in plain {
        for passes in [&[][..], &["--ssa-rewrite"], &["-O"]] {
            let module = if passes.is_empty() { module.clone() } else { tools::optimise(&module, passes) };
            let (variant, environment) =
                (format!("{} {passes:?}", vulkan.name()), Environment { vulkan, ..Environment::default() });
            samples.push(Sample { name, variant, module, environment, dispatch: dispatch_for(name) });
        }
    }
    samples
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn words(memory: &Memory) -> Vec<u32> {
    memory.bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub fn buffer(binding: u32, words: &[u32]) -> Resource {
    Resource {
        slot: Slot { binding, ..Slot::default() },
        shape: Shape::Buffer,
        usage: Usage::Writable,
        bytes: bytes(words),
    }
}

/// Random words that are also ordinary floats, which a driver copies unchanged.
fn noise(binding: u32, index: u32, count: usize) -> Resource {
    let mut random = ChaCha8Rng::seed_from_u64((binding * 16 + index).into());
    let ordinary = |word: &u32| f32::from_bits(*word).is_normal();
    let words: Vec<u32> = std::iter::repeat_with(|| random.next_u32()).filter(ordinary).take(count).collect();
    Resource { slot: Slot { set: 0, binding, index }, ..buffer(binding, &words) }
}

fn image(binding: u32, index: u32, extent: [u32; 3], component: Component, components: u32) -> Resource {
    let count = extent.iter().product::<u32>() * components;
    let contents = if component == Component::F32 {
        buffer(binding, &vec![0; count as usize])
    } else {
        noise(binding, index, count as usize)
    };
    Resource { shape: Shape::Texels(Texels::plain(extent, component, components)), ..contents }
}

fn dispatch_for(name: &str) -> Dispatch {
    let mut dispatch = Dispatch { resources: vec![noise(0, 0, 1024), noise(1, 0, 128)], ..Dispatch::default() };
    match name {
        "layouts.comp" => {
            dispatch.resources.extend([noise(2, 0, 128), noise(3, 0, 4), noise(3, 1, 4), noise(3, 2, 4)]);
            dispatch.push_constants = bytes(&[1, 5]);
        }
        "control.comp" => dispatch.groups = [2, 1, 1],
        "threads.comp" => {
            dispatch.groups = [2, 2, 1];
            dispatch.resources.push(buffer(2, &[0]));
        }
        "images.comp" => {
            dispatch.resources[1] = image(1, 0, [4, 1, 1], Component::U32, 3);
            dispatch.resources.extend([
                image(2, 0, [4, 3, 1], Component::I32, 2),
                image(3, 0, [2, 3, 4], Component::F32, 1),
                image(4, 0, [4, 1, 1], Component::U32, 1),
                image(4, 1, [4, 1, 1], Component::U32, 1),
                image(5, 0, [4, 1, 1], Component::U32, 2),
                image(6, 0, [4, 2, 1], Component::U32, 1),
            ]);
        }
        "addresses.comp" => {
            let node = |next: u64, value: u64| [next.to_le_bytes(), value.to_le_bytes()].concat();
            dispatch.push_constants = (device_address(0) + 16).to_le_bytes().to_vec();
            dispatch.device_memory =
                vec![[node(0, 5), node(device_address(1), 7)].concat(), node(device_address(0), 11)];
            let sites =
                [(Region::PushConstants, 0), (Region::Device(0), 0), (Region::Device(0), 16), (Region::Device(1), 0)];
            dispatch.addresses = sites.map(|(region, offset)| AddressSite { region, offset }).to_vec();
        }
        _ => {}
    }
    dispatch
}
