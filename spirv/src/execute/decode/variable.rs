//! Gives each variable its memory: registers, a part of group memory, or bindings to the dispatch's resources.

use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionModel, StorageClass};

use super::{Decoded, Decoder, Meaning, Value, View, unsupported};
use crate::execute::cell::Cell;
use crate::execute::code::{Binding, Pure};
use crate::execute::pure::span;
use crate::execute::race::History;
use crate::execute::stage;
use crate::module::{Id, Instruction, StagePart, Type};
use crate::reflect::descriptor_kind;
use crate::{DescriptorKind, Shape, Slot, StageSlot};

impl Decoder<'_> {
    pub(super) fn global_variable(&mut self, variable: Instruction) -> Decoded {
        let Some((class, pointee)) = self.module.pointer(variable.ty) else {
            return self.malformed("a variable needs a pointer type");
        };
        match (class, descriptor_kind(variable)) {
            (_, Some(kind)) => self.descriptor(variable, pointee, kind),
            (StorageClass::Private, _) => self.local_variable(variable).map(drop),
            (StorageClass::Workgroup, _) => self.shared_variable(variable, pointee),
            (StorageClass::Input, _) => self.input(variable, pointee),
            (StorageClass::Output, _) => {
                let contents = self.local_variable(variable)?;
                if self.interface.contains(&variable.id) {
                    let parts = self.stage_parts(variable)?;
                    self.program.outputs.push((contents.first, parts));
                }
                Ok(())
            }
            _ => unsupported(format!("the {class:?} storage class")),
        }
    }

    fn point_to(&mut self, variable: Instruction, pointer: Cell, view: View) -> Decoded {
        let pointer = self.allocate_constant(pointer)?;
        self.define(variable, Value { view, ..pointer })
    }

    /// A variable in registers, which starts afresh whenever the instruction runs. Returns its contents.
    pub(super) fn local_variable(&mut self, variable: Instruction) -> Decoded<Value> {
        let pointee = self.module.pointer(variable.ty).map_or(0, |pointer| pointer.1);
        let contents = self.allocate_value(pointee)?;
        match variable.args.get(1) {
            Some(&initialiser) => {
                let from = self.operand(initialiser, contents.count)?;
                self.copy(contents.first, from, contents.count);
            }
            None => self.emit_pure(Pure::Undefine { to: contents.first, count: contents.count }),
        }
        let read_only = self.module.is_decorated(variable.id, Decoration::NonWritable);
        self.point_to(variable, Cell::pointer(0, contents.first), View { read_only, ..View::default() })?;
        Ok(contents)
    }

    fn shared_variable(&mut self, variable: Instruction, pointee: Id) -> Decoded {
        if self.module.has(Capability::WorkgroupMemoryExplicitLayoutKHR) && self.module.is_block(pointee) {
            return unsupported("group memory with an explicit layout");
        }
        let count = self.cells(pointee)?;
        self.charge(count, 2 * size_of::<Cell>() + size_of::<History>())?;
        let start = self.program.shared.len();
        let initial = if variable.args.len() > 1 { Cell::ZERO } else { Cell::UNDEFINED };
        self.program.shared.resize(start + count as usize, initial);
        self.program.shared_variables.push(start..self.program.shared.len());
        self.point_to(variable, Cell::pointer(self.program.shared_variables.len() - 1, 0), View::default())
    }

    fn stage_parts(&mut self, variable: Instruction) -> Decoded<Vec<StagePart>> {
        let parts = self.module.stage_parts(variable);
        self.charge(parts.as_ref().map_or(0, |parts| parts.len() as u64), size_of::<StagePart>())?;
        parts.map_or_else(|| unsupported("a stage variable of this size or type"), Ok)
    }

    fn input(&mut self, variable: Instruction, pointee: Id) -> Decoded {
        use BuiltIn::*;
        let contents = self.allocate_value(pointee)?;
        let number = self.module.decoration(variable.id, Decoration::BuiltIn);
        let given = self.dispatch.inputs.iter().any(|input| Some(input.slot) == number.map(StageSlot::BuiltIn));
        let compute = self.entry.model == Some(ExecutionModel::GLCompute);
        match number.and_then(BuiltIn::from_u32) {
            Some(
                builtin @ (GlobalInvocationId | LocalInvocationId | LocalInvocationIndex | WorkgroupId | NumWorkgroups
                | WorkgroupSize),
            ) if compute => self.program.builtins.push((builtin, contents.first, contents.count)),
            // What these hold is the device's choice.
            Some(
                builtin @ (SubgroupSize
                | SubgroupId
                | NumSubgroups
                | SubgroupLocalInvocationId
                | SubgroupEqMask
                | SubgroupGeMask
                | SubgroupGtMask
                | SubgroupLeMask
                | SubgroupLtMask),
            ) if !given => return unsupported(format!("the {builtin:?} builtin")),
            Some(builtin) if compute && !given && builtin != DeviceIndex => {
                return unsupported(format!("the {builtin:?} builtin"));
            }
            _ => {
                let parts = self.stage_parts(variable)?;
                let cells = &mut self.program.registers[span(contents.first, contents.count)];
                stage::fill_input(cells, &parts, &self.dispatch.inputs);
            }
        }
        self.point_to(variable, Cell::pointer(0, contents.first), View { read_only: true, ..View::default() })
    }

    /// How many descriptors a sized type takes.
    pub(super) fn descriptors_in(&self, ty: Id) -> u64 {
        match self.meaning(ty) {
            Ok(Meaning::Type { elements, .. }) => elements,
            _ => 1,
        }
    }

    fn descriptor(&mut self, variable: Instruction, pointee: Id, kind: DescriptorKind) -> Decoded {
        use DescriptorKind::*;
        let (module, resources) = (self.module, &self.dispatch.resources);
        self.cells(pointee)?;
        let decoration = |kind| module.decoration(variable.id, kind).unwrap_or(0);
        let (set, binding) = (decoration(Decoration::DescriptorSet), decoration(Decoration::Binding));
        let bound = resources.iter().enumerate().filter(|(_, each)| {
            (each.slot.set, each.slot.binding) == (set, binding)
                && (each.shape == Shape::Buffer) == matches!(kind, UniformBuffer | StorageBuffer)
        });
        let (count, length) = match module.ty(pointee) {
            Type::RuntimeArray { element } => {
                let given = bound.clone().map(|(_, each)| u64::from(each.slot.index) + 1).max().unwrap_or(1);
                let each = self.descriptors_in(element).max(1);
                (given.div_ceil(each).saturating_mul(each), given.div_ceil(each))
            }
            _ => (self.descriptors_in(pointee), 0),
        };
        let members = module.definition(module.innermost(pointee)).map_or(0, |block| block.args.len() as u64);
        self.charge(count.saturating_add(members), size_of::<Binding>())?;
        let read_only = !matches!(kind, StorageBuffer | StorageTexelBuffer | StorageImage)
            || module.is_decorated(variable.id, Decoration::NonWritable)
            || self.all_members_read_only(module.innermost(pointee));
        let first = self.program.bindings.len();
        let buffer = (kind == PushConstants).then_some(resources.len());
        let bindings = (0..count as u32).map(|index| Binding { slot: Slot { set, binding, index }, buffer, read_only });
        self.program.bindings.extend(bindings);
        for (number, resource) in bound.filter(|(_, each)| kind != PushConstants && u64::from(each.slot.index) < count)
        {
            self.program.bindings[first + resource.slot.index as usize].buffer = Some(number);
        }
        self.point_to(variable, Cell::pointer(first, 0), View { descriptors: length as u32, ..View::default() })
    }

    fn all_members_read_only(&self, block: Id) -> bool {
        let Type::Struct(members) = self.module.ty(block) else { return false };
        (0..members.len()).all(|member| self.module.member_decoration(block, member, Decoration::NonWritable).is_some())
    }
}
