//! Packs a case's objects into bytes as an application would: from their HLSL types, by the target's layout rule.
//! Nothing about a buffer's shape is ever read off the module.

mod bindings;
mod compare;
mod reflected;

pub(super) use bindings::{in_member_array, lacks_heap, may_move};
pub(crate) use compare::Difference;
use hlslsmith_hlsl::case::{Case, Home, Object};
use hlslsmith_hlsl::layout::{Layout, Memory, Slot};
use hlslsmith_hlsl::library::{self, ClassId};
use hlslsmith_hlsl::program::{DescriptorId, Interface, Source};
use hlslsmith_hlsl::types::{Resource, Space};
use hlslsmith_interpreter::Use;
use hlslsmith_spirv::{self as spirv, AddressSite, Binary, Dispatch, Reflection, Region, StageSlot, StageValue};

/// Bytes in all the buffers of a case. Explicit offsets can ask for far more than its scalars need.
const MAX_BYTES: usize = 256 << 20;

/// A case as the executor and the Vulkan runner take it.
pub(crate) struct Packed<'a> {
    case: &'a Case,
    pub dispatch: Dispatch,
    /// For each of the case's objects.
    placements: Vec<Placement>,
    /// For each resource of the dispatch.
    owners: Vec<DescriptorId>,
}

enum Placement {
    Bytes(Region, Shape),
    /// Nothing of it comes back.
    Input,
    /// Each slot with its number of scalars.
    Output(Vec<(StageSlot, usize)>),
}

/// Where an object's scalars lie.
struct Shape {
    /// Of one element.
    slots: Vec<Slot>,
    stride: usize,
}

impl Shape {
    fn of(case: &Case, object: &Object) -> Shape {
        let (types, options) = (&case.program.types, &case.program.options);
        let resource = match object.home {
            Home::Descriptor(id, _) => Some(case.program.descriptors[id].resource.as_stored()),
            _ => None,
        };
        // A block may be read a whole row at a time.
        let block = |layout: Layout| {
            let size = layout.size.max(1).next_multiple_of(16);
            (layout, size)
        };
        let (layout, stride) = match (resource, object.home) {
            (Some(Resource::Constant(_)), _) => block(Layout::of(types, object.ty, Memory::Constant, options)),
            (Some(Resource::ByteAddress { .. } | Resource::Image(_) | Resource::Object { .. }), _) => {
                let layout = Layout::of(types, object.ty, Memory::ByteAddress, options);
                let size = layout.size;
                (layout, size)
            }
            (_, Home::Global(_)) => block(Layout::of(types, object.ty, options.layout.of_push_constants(), options)),
            _ => Layout::of_element(types, object.ty, options),
        };
        Shape { slots: layout.slots(types, object.ty), stride: stride as usize }
    }

    /// The bytes of each scalar, element after element, without end.
    fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..).take_while(|_| !self.slots.is_empty()).flat_map(move |element| {
            self.slots.iter().map(move |slot| {
                let start = element * self.stride + slot.offset as usize;
                start..start + slot.scalar.bytes() as usize
            })
        })
    }

    fn size(&self, object: &Object) -> usize {
        let end = self.slots.iter().map(|slot| slot.offset as usize + slot.scalar.bytes() as usize).max();
        self.stride.saturating_mul(object.extent.count().saturating_sub(1)) + self.stride.max(end.unwrap_or(0))
    }

    fn pack(&self, object: &Object) -> Vec<u8> {
        let mut bytes = vec![0; self.size(object).max(1)];
        for (bits, range) in object.initial.iter().zip(self.ranges()).filter(|(bits, _)| **bits != 0) {
            let size = range.len();
            bytes[range].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        bytes
    }
}

impl<'a> Packed<'a> {
    /// `by_name` is for a target that numbers bindings in its own way. The error says why no application could do this.
    pub fn new(case: &'a Case, uses: &[Use], by_name: Option<&Reflection>) -> Result<Packed<'a>, String> {
        let (groups, wave_size, specializations) = (case.header.groups(), case.wave_size(), case.specialized.clone());
        let dispatch = Dispatch { groups, wave_size, specializations, ..Dispatch::default() };
        let (mut packed, mut total) = (Packed { case, dispatch, placements: Vec::new(), owners: Vec::new() }, 0);
        for (object, used) in case.objects.iter().zip(uses) {
            let is_bound = match object.home {
                Home::Descriptor(id, index) => packed.add_sampler(object, (id, index), used, by_name),
                _ => true,
            };
            let placement = match object.home {
                _ if !is_bound => Placement::Input,
                Home::Global(id) if case.program.globals[id].space != Space::PushConstant => {
                    packed.add_stage_variable(object, case.program.globals[id].interface)
                }
                _ => {
                    let shape = Shape::of(case, object);
                    total += shape.size(object);
                    if total > MAX_BYTES {
                        return Err(format!("the case's buffers are past the limit of {MAX_BYTES} bytes"));
                    }
                    Placement::Bytes(packed.add_memory(object, &shape, used, by_name), shape)
                }
            };
            packed.placements.push(placement);
        }
        Ok(packed)
    }

    /// Binds the sampler that a descriptor is or has. Says whether there is memory to bind too.
    fn add_sampler(
        &mut self,
        object: &Object,
        at: (DescriptorId, u32),
        used: &Use,
        by_name: Option<&Reflection>,
    ) -> bool {
        let descriptor = &self.case.program.descriptors[at.0];
        // An entry of a heap has the one type that it is read as.
        if matches!(descriptor.source, Source::Heap(_)) && !used.is_picked {
            return false;
        }
        if let Some(sampler) = object.sampler {
            let compares = used.is_compared || ClassId::of(descriptor.resource).name == "SamplerComparisonState";
            self.add_resource(at, bindings::sampler(sampler, compares), Vec::new(), by_name);
        }
        !descriptor.resource.is_sampler()
    }

    fn add_resource(
        &mut self,
        at: (DescriptorId, u32),
        shape: spirv::Shape,
        bytes: Vec<u8>,
        by_name: Option<&Reflection>,
    ) -> Region {
        let (slot, usage) =
            (bindings::slot(&self.case.program, at, by_name), bindings::usage(&self.case.program.descriptors[at.0]));
        self.dispatch.resources.push(spirv::Resource { slot, shape, usage, bytes });
        self.owners.push(at.0);
        Region::Resource(self.owners.len() - 1)
    }

    fn add_stage_variable(&mut self, object: &Object, interface: Option<Interface>) -> Placement {
        let slots: Vec<(StageSlot, usize)> = match interface {
            Some(Interface::BuiltIn(builtin)) => vec![(StageSlot::BuiltIn(builtin as u32), object.initial.len())],
            Some(Interface::Location { location, .. }) => {
                let (scalar, shape) = self.case.program.types.innermost(object.ty).numeric().expect("it holds numbers");
                let (length, locations) = library::stage_vector(scalar, shape);
                let starts = (location..).step_by(locations as usize).take(object.initial.len() / usize::from(length));
                starts.map(|start| (StageSlot::Location(start), length.into())).collect()
            }
            None => return Placement::Input,
        };
        if object.writable {
            return Placement::Output(slots);
        }
        let lanes = [&mut self.dispatch.inputs].into_iter().chain(&mut self.dispatch.neighbours);
        for (inputs, bits) in lanes.zip([&object.initial].into_iter().chain(&object.neighbours)) {
            let mut scalars = bits.iter().copied();
            inputs.extend(
                slots.iter().map(|&(slot, count)| StageValue { slot, scalars: scalars.by_ref().take(count).collect() }),
            );
        }
        Placement::Input
    }

    fn add_memory(&mut self, object: &Object, shape: &Shape, used: &Use, by_name: Option<&Reflection>) -> Region {
        let (bytes, program, dispatch) = (shape.pack(object), &self.case.program, &mut self.dispatch);
        let region = match object.home {
            Home::Descriptor(id, index) => self.add_resource(
                (id, index),
                bindings::shape(program, &program.descriptors[id], object, used),
                bytes,
                by_name,
            ),
            Home::Global(_) => {
                dispatch.push_constants = bytes;
                Region::PushConstants
            }
            Home::Region(_) => {
                dispatch.device_memory.push(bytes);
                Region::Device(dispatch.device_memory.len() - 1)
            }
        };
        let ranges = shape.ranges().take(object.addresses.last().map_or(0, |last| last + 1)).enumerate();
        let sites = ranges.filter(|(index, _)| object.addresses.binary_search(index).is_ok());
        self.dispatch.addresses.extend(sites.map(|(_, range)| AddressSite { region, offset: range.start }));
        region
    }

    /// Fails if two resources of one shape share a slot, unless `module` tells them apart by what it may do with each.
    pub fn check_slots(&self, module: &Binary) -> Result<(), String> {
        let (program, resources) = (&self.case.program, &self.dispatch.resources);
        let class = |shape| match shape {
            spirv::Shape::Buffer => 0,
            spirv::Shape::Texels(_) => 1,
            spirv::Shape::Sampler(_) => 2,
        };
        let mut all = Vec::from_iter(
            resources.iter().zip(&self.owners).map(|(it, &id)| ((it.slot, class(it.shape)), it.usage, id)),
        );
        all.sort();
        let reflection = std::cell::LazyCell::new(|| spirv::reflect(module.bytes()).unwrap_or_default());
        for pair in all.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let is_misread = |&(_, usage, id): &(_, _, DescriptorId)| {
                let has_names = reflection.descriptors.iter().any(|found| !found.name.is_empty());
                bindings::named(&reflection, program, &program.descriptors[id])
                    .map_or(!has_names, |found| found.usage != usage)
            };
            if pair[0].1 == pair[1].1 || pair.iter().any(is_misread) {
                let ([first, second], (slot, _)) = ([0, 1].map(|at| &program.descriptors[pair[at].2].name), pair[0].0);
                return Err(format!("`{first}` and `{second}` share binding {} of set {}", slot.binding, slot.set));
            }
        }
        Ok(())
    }
}
