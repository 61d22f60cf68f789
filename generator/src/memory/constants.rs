//! Memory that the shader only reads: constant buffers of both kinds, loose uniforms and push constants.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{ConstantBlock, Modifier, PackOffset, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Shape, Space};

use crate::expr::Value;
use crate::place::{Constness, Handle, HandleKind, Root, Table, View};
use crate::state::Generator;
use crate::types::{Num, Ty};

/// What the software driver offers, and most others.
const PUSH_CONSTANT_BYTES: u32 = 256;

impl Generator {
    fn add_constant(&mut self, view: View) {
        self.bring_into_scope(View { weight: 3, ..view.read_only(Constness::ReadOnly) });
    }

    /// Variables for a block, already in scope.
    fn draw_uniforms(&mut self, most: u32) -> Vec<(Variable, Ty)> {
        let draw = |g: &mut Generator| {
            let (ty, name) = (g.draw_type(50, Generator::can_lay_out)?, g.fresh("cb"));
            let mut variable = build::variable(ty.name(), &name, None);
            if ty.innermost().num().is_some_and(|num| num.is_matrix()) && g.wants(Feature::Orientation, 50) {
                variable.modifiers.push(Modifier::RowMajor);
            }
            let view = g.global(&name, ty.clone(), Space::Uniform);
            g.add_constant(view);
            Some((variable, ty))
        };
        (0..self.dice.between(1, most)).filter_map(|_| self.node(draw)).collect()
    }

    pub(super) fn constant_block(&mut self) -> Option<()> {
        let mut uniforms = Some(self.draw_uniforms(3)).filter(|uniforms| !uniforms.is_empty())?;
        if self.wants(Feature::PackOffset, 45) {
            // Members need not lie in the order in which they are declared.
            let (mut end, turn) = (0, usize::from(self.dice.chance(10)));
            let (before, after) = uniforms.split_at_mut(turn);
            for (variable, ty) in after.iter_mut().chain(before) {
                let offset;
                (offset, end) = self.draw_offset(ty, end);
                variable.pack_offset = Some(PackOffset { row: offset / 16, component: offset % 16 / 4 });
            }
        }
        let is_texture = self.wants(Feature::TextureBuffer, 50);
        self.is_unrun |= is_texture;
        let (name, (attributes, register)) =
            (self.fresh("Block"), self.block_binding(if is_texture { 't' } else { 'b' }));
        self.give(&name, uniforms.iter().map(|(_, ty)| ty));
        let members = uniforms.into_iter().map(|(variable, _)| variable.into()).collect();
        self.module
            .globals
            .push(ConstantBlock { is_texture, attributes, name: name.as_str().into(), register, members }.into());
        Some(())
    }

    pub(super) fn loose_uniforms(&mut self) -> Option<()> {
        let uniforms = (!self.memory.has_loose_uniforms).then(|| self.draw_uniforms(2)).filter(|it| !it.is_empty())?;
        self.memory.has_loose_uniforms = true;
        self.give("$Globals", uniforms.iter().map(|(_, ty)| ty));
        self.module.globals.extend(uniforms.into_iter().map(|(variable, _)| variable.into()));
        Some(())
    }

    pub(super) fn constant_buffer(&mut self) -> Option<()> {
        let ty = self.draw_type(100, |g, ty| ty.record().is_some() && g.can_lay_out(ty))?;
        let (name, is_array) = (self.fresh("params"), self.wants(Feature::ResourceArray, 25));
        let (class, letter) =
            if self.wants(Feature::TextureBuffer, 40) { ("TextureBuffer", 't') } else { ("ConstantBuffer", 'b') };
        let type_name: TypeName = build::template(class, vec![ty.argument()]).into();
        let handle = Handle {
            kind: HandleKind::ConstantBuffer,
            ty: type_name.clone(),
            level: ty.facts().level,
            expr: build::name(name.as_str()),
            table: is_array.then_some(Table::Elements),
            layout: None,
        };
        self.declare_resource(if is_array { build::array(type_name, 2) } else { type_name }, &name, letter);
        if is_array {
            (0..2).for_each(|index| self.give(&format!("{name}[{index}]"), [&ty]));
        } else {
            self.give(&name, [&ty]);
        }
        let view = self.global(&name, if is_array { Ty::array(ty, 2) } else { ty }, Space::Uniform);
        self.add_constant(View { root: Root::Handle(handle), ..view });
        Some(())
    }

    /// DXC documents only bools and 32-bit numbers for it.
    pub(super) fn specialization_constant(&mut self) -> Option<()> {
        let num = Num::full(self.draw_scalar(Shape::Scalar, |scalar| scalar.bytes() == 4)?, Shape::Scalar);
        let (name, Value { expr: value, num }) = (self.fresh("spec"), self.draw_literal(num));
        let attributes = vec![build::attribute("vk::constant_id", vec![build::int(self.unit.into())])];
        let variable = build::variable(Ty::Num(num).name(), &name, Some(value));
        self.module.globals.push(Variable { attributes, modifiers: vec![Modifier::Const], ..variable }.into());
        let view = self.global(&name, num.into(), Space::Private);
        self.bring_into_scope(View { weight: 5, ..view.read_only(Constness::Const) });
        Some(())
    }

    pub(super) fn push_constants(&mut self) -> Option<()> {
        let suits = |g: &Generator, ty: &Ty| {
            !g.memory.has_push_constants
                && ty.record().is_some()
                && g.can_lay_out(ty)
                && ty.facts().size_bound <= PUSH_CONSTANT_BYTES
        };
        let ty = self.draw_type(100, suits)?;
        self.memory.has_push_constants = true;
        let attributes = vec![build::attribute("vk::push_constant", Vec::new())];
        self.module.globals.push(Variable { attributes, ..build::variable(ty.name(), "push", None) }.into());
        self.give("push", [&ty]);
        let view = self.global("push", ty, Space::PushConstant);
        self.add_constant(view);
        Some(())
    }
}
