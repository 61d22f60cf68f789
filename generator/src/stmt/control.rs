//! Branches, loops and jumps. Every loop counts to a small bound.

use std::mem;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Attribute, BinaryOp, Expr, ExprKind, Stmt, StmtKind, SwitchCase, UnaryOp};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use crate::expr::{bare, constant};
use crate::place::{Constness, Objects, Usage, View};
use crate::range::Range;
use crate::state::{Exits, Generator};
use crate::types::{Num, Ty};

/// At most how often a statement runs in one call of its function.
const MOST_TRIPS: u32 = 16;

impl Generator {
    pub(super) fn branch(&mut self) -> Option<()> {
        let condition = self.can_nest().then(|| self.condition())?;
        let then = self.block(Generator::body);
        let otherwise = if self.dice.chance(40) { self.block(Generator::body) } else { Vec::new() };
        let attributes = self.hint(&["branch", "flatten"]);
        self.emit(Stmt { attributes, ..StmtKind::If { condition, then, otherwise }.into() });
        Some(())
    }

    fn hint(&mut self, names: &[&str]) -> Vec<Attribute> {
        self.wants(Feature::StatementAttribute, 12)
            .then(|| build::attribute(self.dice.pick(names), Vec::new()))
            .into_iter()
            .collect()
    }

    fn increment(&mut self, counter: &str, scalar: Scalar) -> Expr {
        let counter = build::name(counter);
        match self.has(Feature::CompoundAssignment) {
            true => build::unary(self.dice.pick(&[UnaryOp::PreIncrement, UnaryOp::PostIncrement]), counter),
            false => {
                build::assign(counter.clone(), build::binary(BinaryOp::Add, counter, bare(constant(scalar, 1).expr)))
            }
        }
    }

    /// The body of a loop, in which `counter` is at most `highest` and is not stored to.
    fn loop_body(&mut self, counter: &str, num: Num, trips: u32, build: impl FnOnce(&mut Self, Objects)) -> Vec<Stmt> {
        let exits = Exits { can_break: true, can_continue: true, ..self.frame.exits.clone() };
        let outer = (mem::replace(&mut self.frame.exits, exits), self.frame.trips);
        self.frame.trips *= trips;
        let body = self.block(|g| {
            let view = View { weight: 6, ..g.local(counter, num.into()).read_only(Constness::Mutable) };
            let object = view.object;
            g.bring_into_scope(view);
            build(g, object);
        });
        (self.frame.exits, self.frame.trips) = outer;
        body
    }

    /// `for` from zero to `trips`. `build` is given the counter and its object.
    pub fn counted_loop(&mut self, trips: u32, build: impl FnOnce(&mut Self, Expr, Objects)) {
        self.for_loop(Scalar::U32, trips, build::uint(trips), None, build);
    }

    /// The counter goes up by `stride`, or else by one.
    fn for_loop(
        &mut self,
        scalar: Scalar,
        trips: u32,
        bound: Expr,
        stride: Option<Expr>,
        build: impl FnOnce(&mut Self, Expr, Objects),
    ) {
        let (name, num) =
            (self.fresh("i"), Num { scalar, shape: Shape::Scalar, range: Range::up_to(i128::from(trips) - 1) });
        let counter = build::name(name.as_str());
        let is_constant = matches!(bound.kind, ExprKind::Literal(_)) && stride.is_none();
        let body = self.loop_body(&name, num, trips, |g, object| build(g, counter.clone(), object));
        let init = vec![build::variable(build::ty(scalar.name()), &name, Some(bare(constant(scalar, 0).expr))).into()];
        let step = match stride {
            Some(stride) => build::assign(counter.clone(), build::binary(BinaryOp::Add, counter.clone(), stride)),
            None => self.increment(&name, scalar),
        };
        let condition = build::binary(BinaryOp::Less, counter, bound);
        let attributes = self.hint(if is_constant { &["unroll", "loop"] } else { &["loop"] });
        self.emit(Stmt {
            attributes,
            ..StmtKind::For { init, condition: Some(condition), step: Some(step), body }.into()
        });
    }

    pub(super) fn repeat(&mut self) -> Option<()> {
        let trips = self.dice.between(2, 4);
        if !self.can_nest() || self.frame.trips * trips > MOST_TRIPS {
            return None;
        }
        let scalar = self.dice.pick(&[Scalar::U32, Scalar::U32, Scalar::I32]);
        let mut bound = bare(constant(scalar, trips.into()).expr);
        if self.dice.chance(40) {
            // It is read on every trip, and may change, but stays within the bound.
            let extra = Num { scalar, shape: Shape::Scalar, range: Range::up_to(i128::from(trips) - 1) };
            let extra = self.steering(|g| g.value(extra, 0)).expr;
            bound = build::binary(BinaryOp::Add, extra, bare(constant(scalar, 1).expr));
        }
        if self.dice.chance(60) {
            let stride = self.dice.chance(30).then(|| self.stride(scalar));
            self.for_loop(scalar, trips, bound, stride, |g, _, _| g.body());
            return Some(());
        }
        // The counter goes up first, so that `continue` cannot skip that.
        let (name, num) = (self.fresh("i"), Num { scalar, shape: Shape::Scalar, range: Range::up_to(trips.into()) });
        self.emit(build::variable(build::ty(scalar.name()), &name, Some(bare(constant(scalar, 0).expr))));
        let step = self.increment(&name, scalar);
        let body = self.loop_body(&name, num, trips, |g, _| {
            g.emit(step);
            g.body();
        });
        let condition = build::binary(BinaryOp::Less, build::name(name.as_str()), bound);
        let tests_first = self.dice.chance(50);
        self.emit(if tests_first {
            StmtKind::While { condition, body }
        } else {
            StmtKind::DoWhile { body, condition }
        });
        Some(())
    }

    /// One or two. A call or a branch in it ends up in the loop's continue construct, where SPIR-V allows less.
    fn stride(&mut self, scalar: Scalar) -> Expr {
        let bit = Num { scalar, shape: Shape::Scalar, range: Range::BIT };
        let extra = self.steering(|g| {
            let called =
                (g.has(Feature::Function) && g.dice.chance(60)).then(|| g.call_for_number(bit, false)).flatten();
            let value = called.unwrap_or_else(|| g.any(bit, 1));
            g.fit(value, bit.range)
        });
        build::binary(BinaryOp::Add, extra.expr, bare(constant(scalar, 1).expr))
    }

    /// A loop that stores into each element of an array.
    pub(super) fn for_each_element(&mut self) -> Option<()> {
        let most = self.can_nest().then_some(MOST_TRIPS / self.frame.trips)?;
        let is_short = |ty: &Ty| matches!(ty, Ty::Array(_, length) if (2..=most.min(4)).contains(length));
        let can_index = |view: &View| view.has_lvalues();
        let array = self.find_in(Usage::Write, can_index, is_short)?;
        self.counted_loop(array.length(), |g, counter, through| {
            let element = array.at_computed(counter, through);
            let place = g.find_inside(element, Usage::Write, |ty| !ty.is_array());
            place.and_then(|place| g.assign(place));
        });
        Some(())
    }

    pub(super) fn switch(&mut self) -> Option<()> {
        let enumeration = self.can_nest().then(|| self.find(Usage::Read, |ty| matches!(ty, Ty::Enum(_))))?;
        let (selector, mut labels) = match enumeration.as_ref().map(|place| (place, &place.ty)) {
            Some((place, Ty::Enum(enumeration))) if self.dice.chance(50) => {
                (self.steering(|g| g.load(place)), enumeration.enumerators.iter().cloned().map(build::name).collect())
            }
            _ => {
                let scalar = self.dice.pick(&[Scalar::U32, Scalar::I32]);
                let range = if scalar.is_signed() { Range::signed(2) } else { Range::up_to(3) };
                let num = Num { scalar, shape: Shape::Scalar, range };
                let is_decided = self.dice.chance(if self.frame.exits.can_continue { 35 } else { 12 });
                let selector =
                    if is_decided { self.draw_literal(num) } else { self.steering(|g| g.value(num, 1)) }.expr;
                (selector, (range.lo..=range.hi).map(|value| bare(constant(scalar, value).expr)).collect::<Vec<_>>())
            }
        };
        let count = self.dice.between(2, 3).min(labels.len() as u32);
        let default = self.dice.below(count + 1);
        let exits = Exits { can_break: true, ..self.frame.exits.clone() };
        let outer = mem::replace(&mut self.frame.exits, exits);
        let cases = (0..count).map(|at| self.case(&mut labels, at == default, count - at - 1)).collect();
        self.frame.exits = outer;
        self.emit(StmtKind::Switch { selector, cases });
        Some(())
    }

    fn case(&mut self, unused: &mut Vec<Expr>, is_default: bool, cases_left: u32) -> SwitchCase {
        let mut labels = Vec::from_iter(is_default.then_some(None));
        while labels.is_empty() || (unused.len() as u32 > cases_left && self.dice.chance(20)) {
            labels.push(Some(unused.remove(self.dice.below(unused.len() as u32) as usize)));
        }
        let mut body = self.block(|g| g.statements(1));
        if body.is_empty() || body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Item(_))) {
            body = vec![StmtKind::Block(body).into()];
        }
        if cases_left == 0 || !self.wants(Feature::FallThrough, 35) {
            let exit = if self.frame.exits.can_continue && self.wants(Feature::Jump, 35) {
                StmtKind::Continue
            } else if self.frame.exits.can_return.is_some() && self.wants(Feature::Jump, 25) {
                StmtKind::Return(self.returned_value())
            } else {
                StmtKind::Break
            };
            body.push(exit.into());
        }
        SwitchCase { labels, body }
    }

    /// `if (c) { ...; break; }`, and likewise `continue` and `return`.
    pub(super) fn jump(&mut self) -> Option<()> {
        let exits = self.frame.exits.clone();
        let weights =
            [3 * u32::from(exits.can_break), 3 * u32::from(exits.can_continue), exits.can_return.is_some().into()];
        let kind = self.dice.weighted(&weights)?;
        let condition = self.condition();
        let count = u32::from(self.can_nest() && self.dice.chance(50));
        let mut then = self.block(|g| g.statements(count));
        then.push(match kind {
            0 => StmtKind::Break.into(),
            1 => StmtKind::Continue.into(),
            _ => StmtKind::Return(self.returned_value()).into(),
        });
        self.emit(StmtKind::If { condition, then, otherwise: Vec::new() });
        Some(())
    }

    /// A loop that may return, which an inliner has to turn into a way out of the loop and then of the function.
    pub(super) fn loop_with_return(&mut self) -> Option<()> {
        let trips = self.dice.between(2, 3);
        if !self.can_nest() || self.frame.exits.can_return.is_none() || self.frame.trips * trips > MOST_TRIPS {
            return None;
        }
        self.counted_loop(trips, |g, _, _| {
            g.statements(1);
            let (condition, value) = (g.condition(), g.returned_value());
            g.emit(StmtKind::If { condition, then: vec![StmtKind::Return(value).into()], otherwise: Vec::new() });
        });
        Some(())
    }

    /// In a `switch`, `continue` leaves two constructs at once, and skips what follows both.
    pub(super) fn switch_in_loop(&mut self) -> Option<()> {
        let trips = self.dice.between(2, 3);
        if self.frame.nesting + self.frame.depth > 1 || self.frame.trips * trips > MOST_TRIPS {
            return None;
        }
        self.counted_loop(trips, |g, _, _| {
            g.switch();
            g.assign_number();
        });
        Some(())
    }

    /// Rarely taken, since it hides all that follows.
    pub(super) fn discard(&mut self) -> Option<()> {
        let selector =
            self.is_top_level().then(|| self.steering(|g| g.value(Num::uint().within(Range::up_to(7)), 1)))?;
        if self.has(Feature::Branch) && self.dice.chance(60) {
            let condition = build::binary(BinaryOp::Equal, selector.expr, build::uint(self.dice.below(8)));
            self.emit(StmtKind::If { condition, then: vec![StmtKind::Discard.into()], otherwise: Vec::new() });
        } else {
            let level = self.convert(selector, Num::full(Scalar::F32, Shape::Scalar));
            let level = self.calculate(BinaryOp::Subtract, level, constant(Scalar::F32, 1));
            self.emit(build::call("clip", vec![level.expr]));
        }
        Some(())
    }
}
