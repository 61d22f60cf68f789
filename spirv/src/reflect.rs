//! Reads a [`Reflection`] off a module.

use rspirv::spirv::{Decoration, Dim, ExecutionModel, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::{Id, Instruction, MatrixLayout, Module, Type};
use crate::{Descriptor, DescriptorKind, EntryPoint, Layout, Reflection, Stage, StageSlot, StageVariable};

const MAX_SCALARS_EACH: usize = 1 << 16;

/// What all layouts and stage variables together may cost, in scalars.
const MAX_SCALARS_IN_ALL: usize = 1 << 22;

/// Longer debug names are cut, since one name may be reported many times.
const MAX_NAME_CHARACTERS: usize = 1024;

struct Reflector<'m> {
    module: &'m Module,
    names: FxHashMap<Id, Instruction<'m>>,
    scalars_left: usize,
}

pub(crate) fn reflect(module: &Module) -> Reflection {
    let names = module.globals().filter(|each| each.op == Op::Name).map(|each| (each.arg(0), each)).collect();
    let mut reflector = Reflector { module, names, scalars_left: MAX_SCALARS_IN_ALL };
    let descriptors = module.globals().filter_map(|each| reflector.descriptor(each)).collect();
    Reflection { descriptors, device_structs: reflector.device_structs(), entry_points: reflector.entry_points() }
}

/// What a variable binds; `None` if it is no resource.
pub(crate) fn descriptor_kind(variable: Instruction) -> Option<DescriptorKind> {
    let module = variable.module;
    let (class, pointee) = module.pointer(variable.ty).filter(|_| variable.op == Op::Variable)?;
    let inner = module.innermost(pointee);
    Some(match (class, module.ty(inner)) {
        (StorageClass::PushConstant, _) => DescriptorKind::PushConstants,
        (StorageClass::Uniform, _) if !module.is_decorated(inner, Decoration::BufferBlock) => {
            DescriptorKind::UniformBuffer
        }
        (StorageClass::Uniform | StorageClass::StorageBuffer, _) => DescriptorKind::StorageBuffer,
        (StorageClass::UniformConstant, Type::Image(image)) => match (image.dim, image.sampled) {
            (Dim::DimSubpassData, _) => DescriptorKind::InputAttachment,
            (Dim::DimBuffer, 1) => DescriptorKind::UniformTexelBuffer,
            (Dim::DimBuffer, _) => DescriptorKind::StorageTexelBuffer,
            (_, 1) => DescriptorKind::SampledImage,
            _ => DescriptorKind::StorageImage,
        },
        (StorageClass::UniformConstant, Type::Sampler) => DescriptorKind::Sampler,
        (StorageClass::UniformConstant, Type::SampledImage { .. }) => DescriptorKind::CombinedImageSampler,
        (StorageClass::UniformConstant, _) => DescriptorKind::Other,
        _ => return None,
    })
}

/// How many descriptors a variable of this type takes; `None` for a runtime array.
pub(crate) fn descriptor_count(module: &Module, ty: Id) -> Option<u32> {
    match module.ty(ty) {
        Type::Array { element, length } => {
            u32::try_from(module.default_value(length)?).ok()?.checked_mul(descriptor_count(module, element)?)
        }
        Type::RuntimeArray { .. } => None,
        _ => Some(1),
    }
}

impl Reflector<'_> {
    fn name(&self, id: Id) -> String {
        let Some(name) = self.names.get(&id) else { return String::new() };
        let kept = name.args.len().min(1 + MAX_NAME_CHARACTERS / 4);
        Instruction { args: &name.args[..kept], ..*name }.string(1).0
    }

    fn descriptor(&mut self, variable: Instruction) -> Option<Descriptor> {
        let module = self.module;
        let kind = descriptor_kind(variable)?;
        let (class, pointee) = module.pointer(variable.ty)?;
        let inner = module.innermost(pointee);
        Some(Descriptor {
            name: self.name(variable.id),
            type_name: self.name(inner),
            set: module.decoration(variable.id, Decoration::DescriptorSet).unwrap_or(0),
            binding: module.decoration(variable.id, Decoration::Binding).unwrap_or(0),
            kind,
            usage: crate::bound::usage(variable, kind),
            count: descriptor_count(module, pointee),
            layout: if class == StorageClass::UniformConstant { Layout::default() } else { self.layout(inner) },
        })
    }

    fn layout(&mut self, ty: Id) -> Layout {
        let module = self.module;
        let mut scalars = Vec::new();
        let most = MAX_SCALARS_EACH.min(self.scalars_left);
        let length_of = |length| module.default_value(length);
        let truncated =
            most == 0 || module.place_scalars((ty, MatrixLayout::default()), &length_of, most, &mut scalars).is_err();
        self.scalars_left -= if truncated { most } else { scalars.len() };
        let last = if let Type::Struct([.., last]) = module.ty(ty) { *last } else { 0 };
        let open = matches!(module.ty(last), Type::RuntimeArray { .. });
        Layout { scalars, stride: module.decoration(last, Decoration::ArrayStride).filter(|_| open), truncated }
    }

    fn device_structs(&mut self) -> Vec<(String, Layout)> {
        let module = self.module;
        let mut seen = FxHashSet::default();
        let pointers = module.globals().filter_map(|each| module.pointer(each.id));
        pointers
            .filter(|&(class, pointee)| {
                class == StorageClass::PhysicalStorageBuffer
                    && module.op_of(pointee) == Op::TypeStruct
                    && seen.insert(pointee)
            })
            .map(|(_, pointee)| (self.name(pointee), self.layout(pointee)))
            .collect()
    }

    fn entry_points(&mut self) -> Vec<EntryPoint> {
        let module = self.module;
        let value_of = |id| module.default_value(id);
        let forced = module.forced_local_size(&value_of);
        let sizes: FxHashMap<Id, [u32; 3]> = module
            .modes()
            .filter_map(|(function, mode, at)| Some((function, Module::local_size((mode, at), &value_of)?)))
            .collect();
        let entries = module.entries().map(|entry| EntryPoint {
            stage: match entry.model {
                Some(ExecutionModel::GLCompute) => Stage::Compute,
                Some(ExecutionModel::Vertex) => Stage::Vertex,
                Some(ExecutionModel::Fragment) => Stage::Fragment,
                _ => Stage::Other,
            },
            local_size: forced.or(sizes.get(&entry.function).copied()).unwrap_or([1; 3]),
            inputs: self.stage_variables(entry.interface, StorageClass::Input),
            outputs: self.stage_variables(entry.interface, StorageClass::Output),
            name: entry.name,
        });
        entries.collect()
    }

    /// One item for each variable, or for each member of a block of builtins.
    fn stage_variables(&mut self, interface: &[Id], class: StorageClass) -> Vec<StageVariable> {
        let module = self.module;
        let mut found = Vec::new();
        for &id in interface {
            let Some((_, pointee)) = module.pointer(module.type_of(id)).filter(|pointer| pointer.0 == class) else {
                continue;
            };
            let decorations = [module.decorations(id), module.decorations(pointee)];
            let cost = MAX_NAME_CHARACTERS / 16 * (decorations[0].len() + decorations[1].len());
            let Some(left) = self.scalars_left.checked_sub(cost) else {
                break;
            };
            self.scalars_left = left;
            let slots = decorations.into_iter().flatten().filter_map(|each| match each.kind {
                Decoration::BuiltIn => Some(StageSlot::BuiltIn(each.value)),
                Decoration::Location => Some(StageSlot::Location(each.value)),
                _ => None,
            });
            found.extend(slots.map(|slot| StageVariable { name: self.name(id), slot }));
        }
        found
    }
}
