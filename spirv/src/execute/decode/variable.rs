//! Gives each variable its memory: registers, a part of group memory, or bindings to the dispatch's resources.

use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionModel, StorageClass};

use super::{Decoded, Decoder, Meaning, Value, View, unsupported};
use crate::execute::cell::Cell;
use crate::execute::code::{Binding, Pure};

use crate::bound::{self, Held};
use crate::execute::race::History;
use crate::module::{Id, Instruction, StagePart, Type};
use crate::reflect::descriptor_kind;
use crate::{DescriptorKind, Slot, StageSlot, Usage};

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
            ) if !given => self.program.builtins.push((builtin, contents.first, contents.count)),
            Some(builtin) if compute && !given && builtin != DeviceIndex => {
                return unsupported(format!("the {builtin:?} builtin"));
            }
            _ => {
                let parts = self.stage_parts(variable)?;
                let count = StagePart::scalars(&parts).count();
                self.expect(count == contents.count as usize, "the variable does not fit its slots")?;
                self.program.inputs.push((contents.first, parts));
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
        let (module, resources) = (self.module, &self.dispatch.resources);
        self.cells(pointee)?;
        let decoration = |kind| module.decoration(variable.id, kind).unwrap_or(0);
        let (set, binding) = (decoration(Decoration::DescriptorSet), decoration(Decoration::Binding));
        let held = bound::held(variable, kind, self.dispatch);
        let (count, length) = match module.ty(pointee) {
            Type::RuntimeArray { element } => {
                let given = held.keys().next_back().map_or(1, |&index| u64::from(index) + 1);
                let each = self.descriptors_in(element).max(1);
                (given.div_ceil(each).saturating_mul(each), given.div_ceil(each))
            }
            _ => (self.descriptors_in(pointee), 0),
        };
        let members = module.definition(module.innermost(pointee)).map_or(0, |block| block.args.len() as u64);
        self.charge(count.saturating_add(members), size_of::<Binding>())?;
        let (first, read_only) = (self.program.bindings.len(), bound::usage(variable, kind) != Usage::Writable);
        self.program.bindings.extend((0..count as u32).map(|index| {
            let Held { memory, sampler } = held.get(&index).copied().unwrap_or_default();
            let buffer = if kind == DescriptorKind::PushConstants { Some(resources.len()) } else { memory };
            Binding { slot: Slot { set, binding, index }, buffer, sampler, read_only }
        }));
        self.point_to(variable, Cell::pointer(first, 0), View { descriptors: length as u32, ..View::default() })
    }
}
