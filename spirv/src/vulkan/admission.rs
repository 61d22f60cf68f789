//! Whether a device can run a module. This is decided from a description of the device, before anything is given to it.

use std::collections::BTreeMap;

use ash::vk::{self, DescriptorType as Kind};
use rspirv::spirv::{Capability, Dim, ExecutionModel, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Ran;
use super::descriptors::{Declared, declared};
use super::features::{Features, vulkan_name};
use crate::module::{Id, Module, Type};
use crate::{AddressMode, Dispatch, Shape, VulkanError};

#[derive(Clone, Default)]
pub(super) struct Abilities {
    pub name: String,
    pub features: Features,
    pub limits: vk::PhysicalDeviceLimits,
    pub wave_sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    pub draws: bool,
}

/// A module and its inputs, which the device has all that it takes to run. Only this makes a pipeline.
pub(super) struct Admitted<'a>(Plan<'a>);

pub(super) struct Plan<'a> {
    pub module: &'a Module,
    pub entry: String,
    pub stage: vk::ShaderStageFlags,
    /// By set and binding.
    pub declared: BTreeMap<(u32, u32), Declared>,
    /// If the pipeline must ask for the dispatch's size of subgroup, its flags.
    pub sized_waves: Option<vk::PipelineShaderStageCreateFlags>,
}

impl<'a> Admitted<'a> {
    pub fn into_plan(self) -> Plan<'a> {
        self.0
    }
}

/// Fails with the name of the limit.
type Within = Result<(), String>;

macro_rules! within {
    ($amount:expr, $limits:ident.$field:ident $([$axis:expr])?) => {
        within($amount as u64, stringify!($field), $limits.$field$([$axis])?)
    };
}

fn within(amount: u64, field: &str, most: u32) -> Within {
    if amount <= most.into() { Ok(()) } else { Err(format!("{amount} where {} is {most}", vulkan_name(field))) }
}

impl Abilities {
    pub fn admit<'a>(&self, module: &'a Module, dispatch: &Dispatch) -> Ran<Admitted<'a>> {
        let entry = super::entry_of(module, dispatch)?;
        let stage = match entry.model {
            Some(ExecutionModel::GLCompute) => vk::ShaderStageFlags::COMPUTE,
            Some(ExecutionModel::Vertex) if self.draws => vk::ShaderStageFlags::VERTEX,
            Some(ExecutionModel::Fragment) if self.draws => vk::ShaderStageFlags::FRAGMENT,
            _ => return Err(VulkanError::Unsupported(format!("this stage on {}", self.name))),
        };
        let mut reflected = crate::reflect::reflect(module).entry_points.into_iter();
        let size = reflected.find(|it| it.name == entry.name).map_or([1; 3], |it| it.local_size);
        let declared = declared(module, dispatch)?;
        let check = || {
            self.features.suffice_for(module)?;
            self.features.for_stage(module, stage)?;
            dispatch.device_memory.first().map_or(Ok(()), |_| self.features.for_addresses())?;
            self.has_room_for_work(module, dispatch, size)?;
            self.has_room_for_descriptors(&declared)?;
            self.has_room_for_resources(module, dispatch, &declared)
        };
        check().map_err(|lack| VulkanError::Unsupported(format!("{lack} on {}", self.name)))?;
        let sized_waves = self.sized_waves(module, stage, size, dispatch.wave_size)?;
        Ok(Admitted(Plan { module, entry: entry.name, stage, declared, sized_waves }))
    }

    fn sized_waves(
        &self,
        module: &Module,
        stage: vk::ShaderStageFlags,
        group: [u32; 3],
        lanes: u32,
    ) -> Ran<Option<vk::PipelineShaderStageCreateFlags>> {
        let (sizes, Features { v13, waves, .. }) = (&self.wave_sizes, &self.features);
        let can_choose = v13.subgroup_size_control != vk::FALSE
            && sizes.required_subgroup_size_stages.contains(stage)
            && lanes.is_power_of_two()
            && (sizes.min_subgroup_size..=sizes.max_subgroup_size).contains(&lanes)
            && group.iter().product::<u32>() <= lanes.saturating_mul(sizes.max_compute_workgroup_subgroups);
        let are_full = v13.compute_full_subgroups != vk::FALSE && group[0].is_multiple_of(lanes);
        let flags =
            if are_full { vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS } else { Default::default() };
        match module.has(Capability::GroupNonUniform) {
            true if can_choose => Ok(Some(flags)),
            true if lanes != waves.subgroup_size => Err(VulkanError::WaveSize(waves.subgroup_size)),
            _ => Ok(None),
        }
    }

    fn has_room_for_work(&self, module: &Module, dispatch: &Dispatch, size: [u32; 3]) -> Within {
        let limits = &self.limits;
        for (axis, (groups, side)) in dispatch.groups.into_iter().zip(size).enumerate() {
            within!(groups, limits.max_compute_work_group_count[axis])?;
            within!(side, limits.max_compute_work_group_size[axis])?;
        }
        within!(
            size.into_iter().map(u64::from).fold(1, u64::saturating_mul),
            limits.max_compute_work_group_invocations
        )?;
        within!(shared_bytes(module), limits.max_compute_shared_memory_size)?;
        within!(dispatch.push_constants.len(), limits.max_push_constants_size)
    }

    fn has_room_for_descriptors(&self, declared: &BTreeMap<(u32, u32), Declared>) -> Within {
        let limits = &self.limits;
        let count = |kinds: &[Kind]| {
            declared.values().filter(|it| kinds.contains(&it.kind)).map(|it| u64::from(it.count)).sum::<u64>()
        };
        let (uniform, storage) = (count(&[Kind::UNIFORM_BUFFER]), count(&[Kind::STORAGE_BUFFER]));
        let sampled = count(&[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_TEXEL_BUFFER]);
        let samplers = count(&[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER]);
        let images = count(&[Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER]);
        within!(
            declared.keys().next_back().map_or(1, |place| u64::from(place.0) + 1),
            limits.max_bound_descriptor_sets
        )?;
        within!(uniform, limits.max_per_stage_descriptor_uniform_buffers)?;
        within!(uniform, limits.max_descriptor_set_uniform_buffers)?;
        within!(storage, limits.max_per_stage_descriptor_storage_buffers)?;
        within!(storage, limits.max_descriptor_set_storage_buffers)?;
        within!(sampled, limits.max_per_stage_descriptor_sampled_images)?;
        within!(sampled, limits.max_descriptor_set_sampled_images)?;
        within!(samplers, limits.max_per_stage_descriptor_samplers)?;
        within!(samplers, limits.max_descriptor_set_samplers)?;
        within!(images, limits.max_per_stage_descriptor_storage_images)?;
        within!(images, limits.max_descriptor_set_storage_images)?;
        within!(uniform + storage + sampled + images, limits.max_per_stage_resources)
    }

    fn has_room_for_resources(
        &self,
        module: &Module,
        dispatch: &Dispatch,
        declared: &BTreeMap<(u32, u32), Declared>,
    ) -> Within {
        let (limits, mut allocations) = (&self.limits, dispatch.device_memory.len());
        let held = declared.values().flat_map(|place| {
            place.held.values().flat_map(|held| [held.memory, held.sampler]).flatten().map(move |index| (place, index))
        });
        for (place, resource) in held.map(|(place, index)| (place, &dispatch.resources[index])) {
            allocations += 1;
            match (place.kind, resource.shape, module.ty(place.element)) {
                (Kind::UNIFORM_BUFFER, ..) => within!(resource.bytes.len(), limits.max_uniform_buffer_range)?,
                (Kind::STORAGE_BUFFER, ..) => within!(resource.bytes.len(), limits.max_storage_buffer_range)?,
                (_, Shape::Sampler(sampler), _) => {
                    if sampler.address == AddressMode::MirrorOnce {
                        self.features.for_mirroring_once()?;
                    }
                    if !(sampler.bias.abs() <= limits.max_sampler_lod_bias && sampler.min_lod <= sampler.max_lod) {
                        return Err("a sampler with such a bias or range of levels".into());
                    }
                }
                (_, Shape::Texels(texels), Type::Image(image)) if image.shrinking() > 0 => {
                    allocations += 1;
                    let rank = image.shrinking();
                    let (sides, layers) = texels.extent.split_at(rank);
                    let side = sides.iter().copied().max().unwrap_or(1);
                    match rank {
                        _ if image.dim == Dim::DimCube => within!(side, limits.max_image_dimension_cube),
                        1 => within!(side, limits.max_image_dimension1_d),
                        2 => within!(side, limits.max_image_dimension2_d),
                        _ => within!(side, limits.max_image_dimension3_d),
                    }?;
                    layers.iter().try_for_each(|&layers| within!(layers, limits.max_image_array_layers))?;
                }
                (_, Shape::Texels(texels), _) => within!(texels.extent[0], limits.max_texel_buffer_elements)?,
                _ => {}
            }
        }
        within!(allocations, limits.max_memory_allocation_count)
    }
}

/// The most that Vulkan lets a device take for them: as in a storage buffer, with a word for a bool.
fn shared_bytes(module: &Module) -> u64 {
    // The size and the alignment of each type. A type comes after its parts.
    let mut known = FxHashMap::<Id, (u64, u64)>::default();
    let padded = |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
    let after =
        |(end, most): (u64, u64), (size, alignment)| (padded(end, alignment).saturating_add(size), most.max(alignment));
    let mut total = (0, 1);
    for at in module.globals() {
        let of = |ty| known.get(&ty).copied().unwrap_or((0, 1));
        let repeated = |(size, alignment), count: u64| (padded(size, alignment).saturating_mul(count), alignment);
        let extent = match module.ty(at.id) {
            Type::Bool => (4, 4),
            Type::Int { width, .. } | Type::Float { width } => (u64::from(width / 8), u64::from(width / 8).max(1)),
            Type::Pointer { .. } => (8, 8),
            Type::Vector { component, count } => {
                (of(component).0 * u64::from(count), of(component).1 * u64::from(count.next_power_of_two()))
            }
            Type::Matrix { column, count } => repeated(of(column), count.into()),
            Type::Array { element, length } => repeated(of(element), module.default_value(length).unwrap_or(1)),
            Type::Struct(members) => repeated(members.iter().map(|&member| of(member)).fold((0, 1), after), 1),
            _ => {
                if let (Op::Variable, Some((StorageClass::Workgroup, pointee))) = (at.op, module.pointer(at.ty)) {
                    total = after(total, of(pointee));
                }
                continue;
            }
        };
        known.insert(at.id, extent);
    }
    total.0
}
