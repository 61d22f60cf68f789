//! Descriptor sets and bindings, by attribute, by register or left to the compiler.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::BindingShift;
use hlslsmith_hlsl::syntax::ast::{Attribute, Modifier, Register, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;

use crate::state::Generator;

impl Generator {
    /// The lowest number that, after `shift` is added, is a free binding of `set`.
    pub fn take_binding(&mut self, set: u32, shift: u32) -> u32 {
        let is_free = |number: &u32| !self.memory.bindings.contains(&(set, number.wrapping_add(shift)));
        let number = (0..).find(is_free).expect("bindings are few");
        self.memory.bindings.push((set, number.wrapping_add(shift)));
        number
    }

    pub fn explicit_binding(&mut self) -> Attribute {
        let is_in_other_set = self.dice.chance(8);
        self.binding_in_set(if is_in_other_set { 1 } else { self.options.default_set })
    }

    pub fn binding_in_set(&mut self, set: u32) -> Attribute {
        let mut arguments = vec![build::int(self.take_binding(set, 0).into())];
        if set != 0 {
            arguments.push(build::int(set.into()));
        }
        build::attribute("vk::binding", arguments)
    }

    /// For a resource whose registers have this letter.
    pub(super) fn binding(&mut self, letter: char) -> (Vec<Attribute>, Option<Register>) {
        if self.wants(Feature::ImplicitBinding, 25) {
            return (Vec::new(), None);
        }
        if !self.wants(Feature::Register, 35) {
            return (vec![self.explicit_binding()], None);
        }
        let space = if self.dice.chance(25) { 2 } else { self.options.default_set };
        let applies = |shift: &&BindingShift| shift.letter == letter && shift.space.is_none_or(|it| it == space);
        let shift = self.options.binding_shifts.iter().rfind(applies).map_or(0, |shift| shift.amount);
        (Vec::new(), Some(Register { slot: Some((letter, self.take_binding(space, shift))), space }))
    }

    /// The same, where one block of constants may be a shader record.
    pub(super) fn block_binding(&mut self, letter: char) -> (Vec<Attribute>, Option<Register>) {
        if letter != 'b' || self.memory.has_shader_record || !self.wants(Feature::ShaderRecord, 70) {
            return self.binding(letter);
        }
        self.memory.has_shader_record = true;
        (vec![build::attribute("vk::shader_record_ext", Vec::new())], None)
    }

    pub(super) fn declare_resource(&mut self, ty: TypeName, name: &str, letter: char) {
        self.declare_resource_with(Vec::new(), ty, name, letter);
    }

    pub fn declare_resource_with(&mut self, mut attributes: Vec<Attribute>, ty: TypeName, name: &str, letter: char) {
        let (binding, register) =
            if ty.dimensions.is_empty() { self.block_binding(letter) } else { self.binding(letter) };
        attributes.extend(binding);
        let is_coherent = letter == 'u' && self.wants(Feature::Coherent, 50);
        if letter == 'u' && !is_coherent {
            attributes.extend(self.memory_decoration());
        }
        let modifiers = Vec::from_iter(is_coherent.then_some(Modifier::GloballyCoherent));
        self.module
            .globals
            .push(Variable { attributes, modifiers, register, ..build::variable(ty, name, None) }.into());
    }
}
