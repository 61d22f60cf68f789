//! Packs a case's objects into bytes as an application would: from their HLSL types, by the target's layout rule.
//! Nothing about a buffer's shape is ever read off the module.

mod compare;
mod reflected;

pub(crate) use compare::Difference;
use hlslsmith_hlsl::case::{Case, Extent, Home, Object};
use hlslsmith_hlsl::layout::{Layout, Memory, Slot};
use hlslsmith_hlsl::library;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::{Descriptor, Interface};
use hlslsmith_hlsl::types::{Resource, Scalar, Space};
use hlslsmith_spirv::{self as spirv, AddressSite, Component, Dispatch, Reflection, Region, StageSlot, StageValue};

/// Bytes in all the buffers of a case. Explicit offsets can ask for far more than its scalars need.
const MAX_BYTES: usize = 256 << 20;

/// A case as the executor and the Vulkan runner take it.
pub(crate) struct Packed<'a> {
    case: &'a Case,
    pub dispatch: Dispatch,
    /// For each of the case's objects.
    placements: Vec<Placement>,
}

enum Placement {
    Bytes(Region, Shape),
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
            Home::Descriptor(id, _) => Some(case.program.descriptors[id].resource),
            _ => None,
        };
        // A block may be read a whole row at a time.
        let block = |layout: Layout| {
            let size = layout.size.max(1).next_multiple_of(16);
            (layout, size)
        };
        let (layout, stride) = match (resource, object.home) {
            (Some(Resource::Constant(_)), _) => block(Layout::of(types, object.ty, Memory::Constant, options)),
            (Some(Resource::ByteAddress { .. } | Resource::Image(_)), _) => {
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
    pub fn new(case: &'a Case, by_name: Option<&Reflection>) -> Result<Packed<'a>, String> {
        let dispatch = Dispatch { groups: case.header.groups(), ..Dispatch::default() };
        let mut packed = Packed { case, dispatch, placements: Vec::new() };
        let mut total = 0;
        for object in &case.objects {
            let placement = match object.home {
                Home::Global(id) if case.program.globals[id].space != Space::PushConstant => {
                    packed.add_stage_variable(object, case.program.globals[id].interface)
                }
                _ => {
                    let shape = Shape::of(case, object);
                    total += shape.size(object);
                    if total > MAX_BYTES {
                        return Err(format!("the case's buffers are past the limit of {MAX_BYTES} bytes"));
                    }
                    Placement::Bytes(packed.add_memory(object, &shape, by_name), shape)
                }
            };
            packed.placements.push(placement);
        }
        packed.shared_binding().map_or(Ok(packed), Err)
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
        let mut scalars = object.initial.iter().copied();
        let inputs =
            slots.into_iter().map(|(slot, count)| StageValue { slot, scalars: scalars.by_ref().take(count).collect() });
        self.dispatch.inputs.extend(inputs);
        Placement::Input
    }

    fn add_memory(&mut self, object: &Object, shape: &Shape, by_name: Option<&Reflection>) -> Region {
        let (bytes, dispatch) = (shape.pack(object), &mut self.dispatch);
        let region = match object.home {
            Home::Descriptor(id, index) => {
                let descriptor = &self.case.program.descriptors[id];
                let unused = (u32::MAX, id.index() as u32);
                let found = by_name
                    .filter(|_| may_move(&self.case.program.options, descriptor))
                    .map(|module| binding_in(module, descriptor));
                let (set, binding) = found.map_or((descriptor.set, descriptor.binding), |at| at.unwrap_or(unused));
                let slot = spirv::Slot { set, binding, index };
                dispatch.resources.push(spirv::Resource { slot, shape: texels(descriptor, object.extent), bytes });
                Region::Resource(dispatch.resources.len() - 1)
            }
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
        dispatch.addresses.extend(sites.map(|(_, range)| AddressSite { region, offset: range.start }));
        region
    }

    /// Descriptors come first among the objects, so a resource's position is its object's.
    fn shared_binding(&self) -> Option<String> {
        let mut slots: Vec<_> =
            self.dispatch.resources.iter().map(|resource| resource.slot).zip(&self.case.objects).collect();
        slots.sort_by_key(|&(slot, _)| slot);
        let [(slot, first), (_, second)] = slots.windows(2).find(|pair| pair[0].0 == pair[1].0)? else { return None };
        Some(format!("`{}` and `{}` share binding {} of set {}", first.name, second.name, slot.binding, slot.set))
    }
}

/// Whether a target that numbers bindings in its own way may put it elsewhere than DXC does. Such a target may also
/// let a shift override `[[vk::binding]]`.
pub(super) fn may_move(options: &Options, descriptor: &Descriptor) -> bool {
    !descriptor.is_explicit || !options.binding_shifts.is_empty()
}

/// The set and binding that `module` gave a descriptor. A block may be known only by its type's name.
fn binding_in(module: &Reflection, descriptor: &Descriptor) -> Option<(u32, u32)> {
    let aliases: &[&str] = if descriptor.name == "$Globals" { &["$Global", "globalParams"] } else { &[] };
    let is_named = |name: &str| {
        let name = name.strip_suffix(".cb").unwrap_or(name);
        name == descriptor.name || aliases.contains(&name)
    };
    let by_type = || module.descriptors.iter().find(|found| found.name.is_empty() && is_named(&found.type_name));
    let found = module.descriptors.iter().find(|found| is_named(&found.name)).or_else(by_type)?;
    Some((found.set, found.binding))
}

fn texels(descriptor: &Descriptor, extent: Extent) -> spirv::Shape {
    let Resource::Image(image) = descriptor.resource else { return spirv::Shape::Buffer };
    let extent = match extent {
        Extent::Texels(_, sides) => sides,
        other => [other.count() as u32, 1, 1],
    };
    let component = match image.scalar {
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
    spirv::Shape::Texels(spirv::Texels { extent, component, components: image.components.into() })
}
