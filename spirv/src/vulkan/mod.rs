//! Runs an entry point on a Vulkan device, through a loader that is found at run time.
//!
//! This is the crate's only foreign interface. Every call into it is `unsafe` because Vulkan trusts its caller; what
//! each relies on is stated there. Objects belong to a [`Gpu`], which destroys them in reverse order.
#![allow(unsafe_code)]

mod admission;
mod bind;
mod descriptors;
mod device;
mod features;
mod memory;
mod pipeline;
mod staging;
#[cfg(test)]
mod tests;
mod texels;

use std::path::Path;

use ash::vk;
use rspirv::spirv::ExecutionModel;

use self::bind::Bound;
use self::device::Gpu;
use self::memory::Buffer;
use self::pipeline::Pipeline;
use self::staging::Staged;
use crate::module::{Entry, Module};
use crate::{
    BlockLayout, Dispatch, Environment, Memory, Outcome, Region, Violation, VulkanError, VulkanVersion, device_address,
};

type Ran<T = ()> = Result<T, VulkanError>;

/// Names the call in the error of a Vulkan result.
fn called<T>(name: &str, result: Result<T, vk::Result>) -> Ran<T> {
    result.map_err(|error| VulkanError::Failed(format!("{name} gave {error:?}")))
}

pub(crate) fn device_name(loader: Option<&Path>) -> Ran<String> {
    Ok(Gpu::open(loader)?.abilities.name.clone())
}

/// A driver may do anything with an invalid module.
fn valid(bytes: &[u8]) -> Result<Module, Violation> {
    let module = Module::read(bytes)?;
    crate::validate::validate(&module, &Environment { vulkan: VulkanVersion::V1_3, layout: BlockLayout::Scalar })?;
    Ok(module)
}

fn entry_of<'m>(module: &'m Module, dispatch: &Dispatch) -> Ran<Entry<'m>> {
    let entry = module.entries().find(|entry| dispatch.entry.as_ref().is_none_or(|name| *name == entry.name));
    entry.ok_or_else(|| VulkanError::Failed("the module has no such entry point".into()))
}

pub(crate) fn run(bytes: &[u8], dispatch: &Dispatch, loader: Option<&Path>) -> Ran<Outcome> {
    let module =
        valid(bytes).map_err(|violation| VulkanError::Failed(format!("the module is invalid: {violation}")))?;
    let entry = entry_of(&module, dispatch)?;
    let Some(model @ (ExecutionModel::Vertex | ExecutionModel::Fragment)) = entry.model else {
        return run_as_it_is(&module, dispatch, loader);
    };
    let staged = Staged::new(&module, &entry, model, dispatch)?;
    let module = valid(&Vec::from_iter(staged.words.iter().flat_map(|word| word.to_le_bytes())));
    let module = module
        .map_err(|violation| VulkanError::Unsupported(format!("this use of a stage's variables ({violation})")))?;
    Ok(staged.finish(run_as_it_is(&module, &staged.dispatch, loader)?))
}

fn run_as_it_is(module: &Module, dispatch: &Dispatch, loader: Option<&Path>) -> Ran<Outcome> {
    let gpu = Gpu::open(loader)?;
    let admitted = gpu.abilities.admit(module, dispatch)?;
    let regions = dispatch.device_memory.iter().map(|bytes| Buffer::addressed(&gpu, bytes.len()));
    let regions = regions.collect::<Ran<Vec<_>>>()?;
    let relocated = relocate(dispatch, &regions)?;
    regions.iter().zip(&relocated.device_memory).for_each(|(buffer, bytes)| buffer.write(bytes));
    let bound = Pipeline::new(&gpu, admitted, &relocated)?.run()?;
    let resources = relocated.resources.iter().enumerate().map(|(index, resource)| {
        let written = bound
            .iter()
            .filter(|each| each.resource == Some(index))
            .map(Bound::read)
            .find(|bytes| *bytes != resource.bytes);
        written.unwrap_or_else(|| resource.bytes.clone())
    });
    let finish = |bytes: Vec<u8>| Memory { undefined: vec![0; bytes.len()], bytes: restore_addresses(bytes, &regions) };
    Ok(Outcome {
        resources: resources.map(finish).collect(),
        device_memory: regions.iter().map(Buffer::read).map(finish).collect(),
        ..Outcome::default()
    })
}

/// The dispatch with the device's addresses in place of ours.
fn relocate(dispatch: &Dispatch, regions: &[Buffer]) -> Ran<Dispatch> {
    let mut relocated = dispatch.clone();
    for site in &dispatch.addresses {
        let bytes = match site.region {
            Region::Resource(index) => relocated.resources.get_mut(index).map(|resource| &mut resource.bytes),
            Region::PushConstants => Some(&mut relocated.push_constants),
            Region::Device(index) => relocated.device_memory.get_mut(index),
        };
        let word = bytes.and_then(|bytes| bytes.get_mut(site.offset..)?.first_chunk_mut::<8>());
        let word = word.ok_or_else(|| VulkanError::Failed(format!("{site:?} lies outside the dispatch")))?;
        let ours = u64::from_le_bytes(*word);
        if let Some(region) = (ours >> 32).checked_sub(1).and_then(|index| regions.get(index as usize)) {
            *word = (region.address + u64::from(ours as u32)).to_le_bytes();
        }
    }
    Ok(relocated)
}

/// Turns the device's addresses back into ours, wherever the shader has copied them. No other data looks like one.
fn restore_addresses(mut bytes: Vec<u8>, regions: &[Buffer]) -> Vec<u8> {
    for offset in (0..bytes.len()).step_by(8) {
        let Some(word) = bytes[offset..].first_chunk_mut::<8>() else { break };
        let theirs = u64::from_le_bytes(*word);
        let inside =
            |region: &Buffer| theirs.checked_sub(region.address).filter(|&offset| offset <= region.length as u64);
        let ours = regions.iter().enumerate().find_map(|(index, region)| Some(device_address(index) + inside(region)?));
        *word = ours.unwrap_or(theirs).to_le_bytes();
    }
    bytes
}
