//! Assignments. An expression has at most one operand with a side effect, and the others keep away from what that one
//! writes, so no order of evaluation matters.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, UnaryOp};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use crate::expr::{Value, bare, constant};
use crate::function::Call;
use crate::place::{Objects, Place, Rights, Root, Usage, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

const INCREMENTS: [UnaryOp; 4] =
    [UnaryOp::PreIncrement, UnaryOp::PostIncrement, UnaryOp::PreDecrement, UnaryOp::PostDecrement];

fn is_number(ty: &Ty) -> bool {
    ty.num().is_some_and(|num| num.scalar != Scalar::Bool)
}

impl Generator {
    pub(super) fn assign_number(&mut self) -> Option<()> {
        let place = self.find(Usage::Write, |ty| !ty.is_aggregate())?;
        self.assign(place)
    }

    pub(super) fn assign_aggregate(&mut self) -> Option<()> {
        let place = self.find(Usage::Write, Ty::is_aggregate)?;
        // A copy from elsewhere says more than one onto itself.
        let hidden = if self.dice.chance(85) { place.view.object } else { Objects::NONE };
        self.hiding(hidden, |g| g.assign(place))
    }

    pub fn assign(&mut self, place: Place) -> Option<()> {
        let depth = self.draw_depth().max(place.ty.is_aggregate().into());
        let truncates = place.ty.num().filter(|num| place.is_bit_field() && num.is_unsigned() && self.dice.chance(50));
        let value = match truncates {
            Some(num) => self.any(Num::full(num.scalar, num.shape), depth).expr,
            None if place.view.has_lvalues() => self.assignable(&place.ty, depth)?,
            None => self.expression(&place.ty, depth)?,
        };
        let store = self.store(&place, value);
        self.commit(place, store);
        Some(())
    }

    /// Uses a view that has just come into scope, lest nothing else does.
    pub fn exercise(&mut self, view: &Rc<View>) {
        let whole = Place::whole(view);
        let (feature, percent) =
            if matches!(view.root, Root::This) { (Feature::ThisAtomic, 60) } else { (Feature::Atomic, 20) };
        let wants_atomic = matches!(view.rights, Rights::Tally(_)) || self.wants(feature, percent);
        if wants_atomic && self.atomic_in(&|other| std::ptr::eq(other, &**view)).is_some() {
            return;
        }
        let is_leaf = |ty: &Ty| !ty.is_aggregate();
        if view.rights == Rights::Own && self.dice.chance(75) {
            let stops_early = self.dice.chance(30);
            let place = self.find_inside(whole.clone(), Usage::Write, |ty| stops_early || is_leaf(ty));
            if place.and_then(|place| self.assign(place)).is_some() {
                return;
            }
        }
        let is_readable = !matches!(view.rights, Rights::Tally(_));
        if let Some(place) = is_readable.then(|| self.find_inside(whole, Usage::Read, |_| true)).flatten() {
            self.observe(place);
        }
    }

    /// `+=`, `++` and the like. One that could leave the range is followed by a store that brings it back.
    pub(super) fn update(&mut self) -> Option<()> {
        let place = self.find_in(Usage::Write, View::has_lvalues, is_number)?;
        let num = place.ty.num().filter(|num| self.has_operators(*num))?;
        let shape = if self.dice.chance(30) { Shape::Scalar } else { num.shape };
        let depth = self.dice.below(2);
        let can_overshoot = !place.is_bit_field() && !place.through.meets(place.view.object);
        let is_wrapping = num.wraps() && num.scalar.bytes() > 2 || (place.is_bit_field() && num.is_unsigned());
        let (op, operand, reach) = self.draw_update(num, shape, depth, is_wrapping, can_overshoot)?;
        self.note_read(&place);
        let target = self.target(&place);
        let expr = match operand {
            Some(operand) => build::assign_with(op, target, bare(operand)),
            None => build::unary(self.dice.pick(&INCREMENTS), target),
        };
        self.commit(place.clone(), expr);
        self.restore_range(&place, reach);
        Some(())
    }

    /// The operator, its operand (none for `++` and `--`), and the range of the result.
    fn draw_update(
        &mut self,
        num: Num,
        shape: Shape,
        depth: u32,
        is_wrapping: bool,
        can_overshoot: bool,
    ) -> Option<(BinaryOp, Option<Expr>, Range)> {
        use BinaryOp::*;
        let (scalar, range) = (num.scalar, num.range);
        let step = if scalar.bytes() == 2 { Range::up_to(3) } else { range.meet(Range::modest(scalar)) };
        let reach = range.times(step).hull(range.plus(step)).hull(range.minus(step)).hull(range.minus(Range::BIT));
        let reach = if num.is_unsigned() && scalar.bytes() > 2 { Range::of(scalar) } else { reach };
        if (is_wrapping || (can_overshoot && reach.fits(scalar))) && (scalar.is_float() || self.dice.chance(60)) {
            let operand = num.shaped(shape).within(if is_wrapping { range } else { step });
            let operand = self.dice.chance(75).then(|| self.value(operand, depth).expr);
            return Some((
                self.dice.pick(&[Add, Add, Subtract, Multiply]),
                operand,
                if is_wrapping { range } else { reach },
            ));
        }
        if scalar.is_float() || (num.is_matrix() && !self.wants_matrix_bits()) {
            return None;
        }
        let small = constant(scalar, self.dice.between(1, 5).into()).expr;
        Some(match self.dice.below(6) {
            0 if self.has(Feature::Shift) => (ShiftRight, Some(small), range),
            1 if self.has(Feature::Division) => (Divide, Some(small), range),
            _ if range.bitwise() != range => return None,
            _ => (
                self.dice.pick(&[BitXor, BitXor, BitOr, BitAnd]),
                Some(self.value(num.shaped(shape), depth).expr),
                range,
            ),
        })
    }

    /// Masks a place whose value may have got as far as `reach`. Its indices must not depend on itself.
    pub fn restore_range(&mut self, place: &Place, reach: Range) {
        if let Some(num) = place.ty.num().filter(|num| !num.range.contains(reach)) {
            let loaded = Value { num: num.within(reach), ..self.steering(|g| g.load_number(place)) };
            let fitted = self.fit(loaded, num.range);
            let store = self.store(place, fitted.expr);
            self.emit(store);
        }
    }

    /// A number from an assignment, an increment or a call that writes.
    fn effect(&mut self) -> Option<Call> {
        let is_method = self.wants(Feature::Method, 40);
        if self.dice.chance(50)
            && self.has(Feature::Function)
            && let Some(call) = self.call_with_effects(is_method, true)
        {
            return Some(call);
        }
        let place = self.find_in(Usage::Write, View::has_lvalues, is_number)?;
        let num = place.ty.num()?;
        let expr = if place.is_bit_field() {
            // It yields what the field then holds. The cast keeps that from being promoted to an `int`.
            let value =
                if num.is_unsigned() { self.any(Num::full(num.scalar, num.shape), 0) } else { self.value(num, 0) };
            build::cast(place.ty.name(), build::assign(self.target(&place), value.expr))
        } else if num.wraps()
            && !num.is_matrix()
            && self.wants(Feature::CompoundAssignment, 50)
            && num.scalar.bytes() > 2
        {
            self.note_read(&place);
            build::unary(self.dice.pick(&INCREMENTS), self.target(&place))
        } else {
            let value = self.value(num, 0).expr;
            build::assign(self.target(&place), bare(value))
        };
        Some(Call { expr, result: Some(num.into()), writes: place.view.object, written: vec![place] })
    }

    /// `x = (y = a) + b`, `x = f(y) * b`.
    pub(super) fn assign_with_effect(&mut self) -> Option<()> {
        let effect = self.effect()?;
        let num = effect.result.as_ref().and_then(Ty::num).expect("an effect gives a number");
        self.finish_effect(effect, |g, expr| {
            let (effect, other) = (Value { expr, num }, g.any(num, 0));
            let other = g.fit(other, g.storable(num).range);
            let [left, right] = if g.dice.chance(50) { [effect, other] } else { [other, effect] };
            // Masking a matrix might repeat the effect.
            if num.is_matrix() {
                if left.num == num { left } else { right }
            } else {
                g.calculate(BinaryOp::Add, left, right)
            }
        });
        Some(())
    }

    /// `x = c ? f(y) : b`, `x = c && (y = a) > b`.
    pub(super) fn assign_with_skipped_effect(&mut self) -> Option<()> {
        let effect = self.effect()?;
        let num = effect.result.as_ref().and_then(Ty::num).expect("an effect gives a number");
        self.finish_effect(effect, |g, expr| {
            if !g.has_operators(num) {
                return Value { expr, num };
            }
            let (condition, other) = (g.condition(), g.value(num, 0).expr);
            if num.shape == Shape::Scalar && g.dice.chance(50) {
                let op = g.dice.pick(&[BinaryOp::LogicalAnd, BinaryOp::LogicalOr]);
                let test = build::binary(op, condition, build::binary(BinaryOp::Greater, expr, other));
                return Value { expr: build::cast(build::ty("uint"), test), num: Num::uint().within(Range::BIT) };
            }
            let [then, otherwise] = if g.dice.chance(50) { [expr, other] } else { [other, expr] };
            Value { expr: build::conditional(condition, then, otherwise), num }
        });
        Some(())
    }

    fn finish_effect(&mut self, effect: Call, wrap: impl FnOnce(&mut Generator, Expr) -> Value) {
        let value = self.hiding(effect.writes, |g| wrap(g, effect.expr));
        self.deliver(Call { expr: value.expr, result: Some(value.num.into()), ..effect });
    }

    pub(super) fn call_statement(&mut self, is_method: bool) -> Option<()> {
        let call = self.call_with_effects(is_method, false)?;
        self.deliver(call);
        Some(())
    }

    /// Emits an expression with effects, storing its result if it has one.
    pub fn deliver(&mut self, call: Call) {
        call.written.iter().for_each(|place| self.before_overwriting(place));
        if let Some(ty) = call.result {
            let find = |g: &mut Generator| g.find(Usage::Write, |found| found.holds(&ty));
            match self.dice.chance(60).then(|| self.hiding(call.writes, find)).flatten() {
                Some(place) => {
                    let store = self.store(&place, call.expr);
                    self.commit(place, store);
                }
                None => {
                    let is_closed =
                        ty.num().is_none_or(|num| num.range.contains(Range::BYTE) && num.range.fits(num.scalar));
                    let place = self.declare_local(ty, Some(call.expr), !is_closed, false);
                    self.remember(place);
                }
            }
        } else {
            self.emit(call.expr);
        }
        call.written.into_iter().for_each(|place| self.remember(place));
    }

    /// `swap(a, b)`: one template for places of many types, in any two spaces.
    pub(super) fn swap(&mut self) -> Option<()> {
        let first = self.find(Usage::Argument, |_| true)?;
        let second = self.hiding(first.view.object, |g| g.find(Usage::Argument, |ty| *ty == first.ty))?;
        let name = build::template(&self.swap_template(), vec![first.ty.argument()]);
        let written = vec![first, second];
        written.iter().for_each(|place| self.note_read(place));
        let expr = build::call(name, written.iter().map(|place| self.target(place)).collect());
        self.deliver(Call { expr, result: None, writes: Objects::NONE, written });
        Some(())
    }
}
