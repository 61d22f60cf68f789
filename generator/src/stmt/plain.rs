//! Statements that change no value: attributes, discarded values and empty types. Also precise values.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, ConstantBlock, Modifier, Stmt, StmtKind, Struct, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use crate::module::MACRO;
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

impl Generator {
    /// Gives some branches and loops a hint, and puts some expressions in a macro.
    pub fn add_hint(&mut self, statement: &mut Stmt) {
        if let StmtKind::Expr(expr) = &mut statement.kind
            && self.has(Feature::Macro)
            && !self.is_to_have_error()
            && self.wants(Feature::Macro, 30)
        {
            self.module.has_macro = true;
            *expr = build::call(MACRO, vec![expr.clone()]);
        }
        let hints: &[&str] = match statement.kind {
            _ if !self.has(Feature::StatementAttribute) || !statement.attributes.is_empty() => return,
            StmtKind::If { .. } => &["branch", "flatten"],
            StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. } => &["loop", "fastopt"],
            StmtKind::Switch { .. } => &["branch", "flatten", "forcecase", "call"],
            _ => return,
        };
        if self.wants(Feature::StatementAttribute, 50) {
            statement.attributes.push(build::attribute(self.dice.pick(hints), Vec::new()));
        }
    }

    pub(super) fn void_cast(&mut self) -> Option<()> {
        let (ty, depth) = (self.draw_local_type(), self.draw_depth());
        let value = self.steering(|g| g.expression(&ty, depth))?;
        self.emit(build::cast(build::ty("void"), value));
        Some(())
    }

    /// Copies a value of an empty struct, or declares an empty cbuffer.
    pub(super) fn use_empty_type(&mut self) -> Option<()> {
        if self.wants(Feature::CBuffer, 20) {
            let (name, attributes) = (self.fresh("Nothing"), vec![self.explicit_binding()]);
            self.module
                .globals
                .push(ConstantBlock { attributes, name: name.as_str().into(), ..Default::default() }.into());
            return Some(());
        }
        let declare = |name: &str| Struct { name: name.into(), members: Some(Vec::new()), ..Struct::default() }.into();
        let ty = build::ty(&self.helper("Empty", "empty".into(), 0, declare));
        let (first, second) = (self.fresh("none"), self.fresh("none"));
        let value = self.wants(Feature::SplatCast, 50).then(|| build::cast(ty.clone(), build::int(0)));
        self.emit(build::variable(ty.clone(), &first, value));
        if self.has(Feature::AggregateCopy) {
            self.emit(build::variable(ty, &second, Some(build::name(first.as_str()))));
        }
        Some(())
    }

    /// Computes a precise value, and stores it in a buffer that holds only such values.
    pub(super) fn compute_precisely(&mut self) -> Option<()> {
        let shape = if self.wants(Feature::Vector, 40) { Shape::Vector(4) } else { Shape::Scalar };
        let num = self.has_sinks().then(|| Num::full(Scalar::F32, shape))?;
        let [left, right] = [(); 2].map(|()| self.value(num.within(Range::modest(Scalar::F32)), 1));
        let op = self.dice.pick(&[BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply]);
        let (value, name) = (self.calculate(op, left, right), self.fresh("exact"));
        let variable = build::variable(Ty::Num(num).name(), &name, Some(value.expr));
        self.emit(Variable { modifiers: vec![Modifier::Precise], ..variable });
        let slot = self.next_slot_in(&num.into(), true);
        self.emit(build::assign(slot, build::name(name.as_str())));
        Some(())
    }
}
