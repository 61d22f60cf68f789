//! Declaring variables, and decorating.

use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::program::{self, Count, DescriptorId, Interface, Interpolation};
use hlslsmith_hlsl::types::Resource;

use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};

use super::Emitter;
use super::section::{Words, assemble};
use crate::ir::{Role, Ty, TyId, Variable, VariableId};

impl Emitter<'_> {
    pub(super) fn declare_interface(&mut self) {
        for (id, _) in self.module.variables.iter().filter(|(_, variable)| matches!(variable.role, Role::Interface(_)))
        {
            self.variable(id);
        }
    }

    pub(super) fn variable(&mut self, variable: VariableId) -> Word {
        if let Some(&id) = self.body.variables.get(&variable).or_else(|| self.globals.get(&variable)) {
            return id;
        }
        let (ty, id, operands) = self.define(variable);
        if self.module.variables[variable].class == StorageClass::Function {
            self.body.variables.insert(variable, id);
            assemble(&mut self.body.definitions, Op::Variable, Some(ty), Some(id), &operands);
            self.body.defined += 1;
            self.limit(self.body.defined, 524_287, "variables of a function");
        } else {
            self.globals.insert(variable, id);
            self.global(Op::Variable, Some(ty), id, &operands);
            self.limit(self.globals.len(), 65_535, "global variables");
        }
        id
    }

    /// The type, the id and the operands of its `OpVariable`.
    fn define(&mut self, variable: VariableId) -> (Word, Word, Words) {
        let variable = &self.module.variables[variable];
        let ty = self.pointer(variable.class, variable.ty);
        let initializer = match (variable.role, &self.module.types[variable.ty]) {
            (Role::Specialized { id, default }, &Ty::Scalar(scalar)) => Some(self.specialized(id, scalar, default)),
            _ => variable.initializer.map(|value| self.value(value)),
        };
        let id = self.id();
        self.describe(id, variable);
        (ty, id, [variable.class as Word].into_iter().chain(initializer).collect())
    }

    /// Names and decorates a variable, or the parameter that stands for one.
    pub(super) fn describe(&mut self, id: Word, variable: &Variable) {
        self.name(id, None, &variable.name);
        if self.holds_addresses(variable.ty) {
            self.decorate(id, None, Decoration::AliasedPointer, &[]);
        }
        match variable.role {
            Role::Internal | Role::Specialized { .. } => {}
            Role::Interface(interface) => self.describe_interface(id, variable, interface),
            Role::Descriptor(descriptor) => self.describe_descriptor(id, descriptor),
        }
        variable.decorations.iter().for_each(|decoration| self.decorate_as_written(id, None, decoration));
    }

    /// SPIR-V wants such a variable or parameter to say whether its pointers alias. Saying that they may is always true.
    pub(super) fn holds_addresses(&self, ty: TyId) -> bool {
        matches!(self.module.types.innermost(ty), Ty::Address(_))
    }

    fn describe_interface(&mut self, id: Word, variable: &Variable, interface: Interface) {
        let stage = self.program.options.stage;
        let is_flat = match interface {
            Interface::BuiltIn(builtin) => {
                self.decorate(id, None, Decoration::BuiltIn, &[builtin as u32]);
                self.needs.builtin(builtin, stage);
                let ty = self.module.types.innermost(variable.ty);
                let is_integer = matches!(ty, Ty::Scalar(scalar) | Ty::Vector(scalar, _) if scalar.is_integer());
                is_integer && stage == Stage::Pixel && variable.class == StorageClass::Input
            }
            Interface::Location { location, interpolation } => {
                self.decorate(id, None, Decoration::Location, &[location]);
                let Interpolation { is_flat, no_perspective, at_centroid, at_sample } = interpolation;
                let others = [
                    (no_perspective, Decoration::NoPerspective),
                    (at_centroid, Decoration::Centroid),
                    (at_sample, Decoration::Sample),
                ];
                for (_, decoration) in others.into_iter().filter(|&(is_on, _)| is_on && !is_flat) {
                    self.needs.decoration(decoration as u32);
                    self.decorate(id, None, decoration, &[]);
                }
                is_flat
            }
        };
        if is_flat {
            self.decorate(id, None, Decoration::Flat, &[]);
        }
    }

    fn describe_descriptor(&mut self, id: Word, which: DescriptorId) {
        let descriptor = &self.program.descriptors[which];
        self.decorate(id, None, Decoration::DescriptorSet, &[descriptor.set]);
        self.decorate(id, None, Decoration::Binding, &[descriptor.binding]);
        if let Some(index) = descriptor.attachment {
            self.decorate(id, None, Decoration::InputAttachmentIndex, &[index]);
        }
        if descriptor.is_coherent {
            self.decorate(id, None, Decoration::Coherent, &[]);
        }
        if descriptor.count == Count::Unbounded {
            self.needs.add(Capability::RuntimeDescriptorArray);
        }
        let views = self.module.variables.values().filter(|variable| variable.role == Role::Descriptor(which));
        if descriptor.resource == (Resource::ByteAddress { writable: true }) && views.count() > 1 {
            self.decorate(id, None, Decoration::Aliased, &[]);
        }
    }

    pub(super) fn decorate(&mut self, id: Word, member: Option<u32>, decoration: Decoration, literals: &[u32]) {
        let words = member.into_iter().chain([decoration as u32]).chain(literals.iter().copied());
        let op = if member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        self.state(op, [id].into_iter().chain(words).collect());
    }

    pub(super) fn decorate_as_written(&mut self, id: Word, member: Option<u32>, decoration: &program::Decoration) {
        let op = match (member, decoration.strings.is_empty()) {
            (None, true) => Op::Decorate,
            (None, false) => Op::DecorateString,
            (Some(_), true) => Op::MemberDecorate,
            (Some(_), false) => Op::MemberDecorateString,
        };
        let words = member.into_iter().chain([decoration.number]).chain(decoration.literals.iter().copied());
        let mut operands: Words = [id].into_iter().chain(words).collect();
        operands.extend(decoration.strings.iter().flat_map(|text| self.text(text)));
        self.needs.decoration(decoration.number);
        self.state(op, operands);
    }

    /// What inline SPIR-V says of a struct holds for each of its forms.
    pub(super) fn decorate_other_forms(&mut self) {
        for (source, op, operands) in std::mem::take(&mut self.declarations.struct_decorations) {
            for form in self.declarations.forms[&source].clone() {
                self.state(op, [form].into_iter().chain(operands[1..].iter().copied()).collect());
            }
        }
    }
}
