//! Atomics. On memory that the thread owns any of them may be used, old value and all. Where threads share it they
//! all apply one operation whose order does not matter.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Expr, Stmt};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};

use crate::expr::Value;
use crate::function::Pin;
use crate::place::{HandleKind, Place, Rights, Root, Usage, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
    CompareStore,
}

use Atomic::*;

impl Atomic {
    /// Those that give one result in any order.
    pub const COMMUTATIVE: [Atomic; 8] = [Add, Add, Add, Xor, Min, Max, Or, And];

    pub fn function(self) -> String {
        format!("Interlocked{self:?}")
    }

    pub fn compares(self) -> bool {
        matches!(self, CompareExchange | CompareStore)
    }
}

impl Generator {
    pub(super) fn atomic(&mut self) -> Option<()> {
        let prefers_tally = self.dice.chance(70);
        let tally = prefers_tally.then(|| self.atomic_in(&|view| matches!(view.rights, Rights::Tally(_)))).flatten();
        tally.or_else(|| self.atomic_in(&|_| true))
    }

    pub fn atomic_in(&mut self, within: &dyn Fn(&View) -> bool) -> Option<()> {
        let candidates = self.frame.views.iter().filter(|view| within(view) && self.takes_atomics(view));
        let mut candidates: Vec<Rc<View>> = candidates.cloned().collect();
        if self.wants(Feature::ImageAtomic, 40) && candidates.iter().any(|view| view.space == Space::Image) {
            candidates.retain(|view| view.space == Space::Image);
        }
        let first = self.dice.below(candidates.len() as u32) as usize;
        candidates.rotate_left(first);
        let place = candidates.iter().find_map(|view| self.find_counter(view))?;
        self.apply_atomic(place)
    }

    fn find_counter(&mut self, view: &Rc<View>) -> Option<Place> {
        let (wide, floats) = (self.has(Feature::Atomic64), self.has(Feature::FloatAtomic));
        // Floats are summed only where the sum is never read, or is masked at once.
        let is_final = view.is_global && !self.memory.phased.meets(view.object);
        let accepts = |num: Num| match (num.scalar, view.rights) {
            _ if num.shape != Shape::Scalar
                || (view.kind() == Some(HandleKind::Bytes) && num.scalar != Scalar::U32) =>
            {
                false
            }
            (Scalar::F64, rights) => floats && wide && rights == Rights::Own,
            (Scalar::F32, rights) => floats && (rights == Rights::Own || (rights == Rights::Tally(Add) && is_final)),
            (scalar, _) if !scalar.is_integer() || scalar.bytes() == 2 || (scalar.bytes() == 8 && !wide) => false,
            (_, rights) => rights != Rights::Tally(Add) || num.wraps(),
        };
        let is_unusual = |num: Num| accepts(num) && (num.scalar.is_float() || num.scalar.bytes() == 8);
        let unusual = self
            .dice
            .chance(50)
            .then(|| self.find_inside(Place::whole(view), Usage::Atomic, |ty| ty.num().is_some_and(is_unusual)));
        unusual
            .flatten()
            .or_else(|| self.find_inside(Place::whole(view), Usage::Atomic, |ty| ty.num().is_some_and(accepts)))
    }

    fn takes_atomics(&self, view: &View) -> bool {
        let has_route = match (&view.root, view.kind()) {
            (Root::This, _) => self.has(Feature::ThisAtomic),
            (_, Some(HandleKind::Address)) => false,
            _ => view.space != Space::Image || self.has(Feature::ImageAtomic),
        };
        let is_visible = view.weight > 0 && !self.frame.hidden.meets(view.object | view.through);
        self.has(Feature::Atomic) && view.is_shared() && view.rights != Rights::Read && has_route && is_visible
    }

    fn apply_atomic(&mut self, place: Place) -> Option<()> {
        let num = place.ty.num()?;
        let is_owned = place.view.rights == Rights::Own;
        if is_owned && self.wants(Feature::Instruction, 15) && self.unnamed_atomic(&place).is_some() {
            self.note_atomic(&place);
            self.remember(place);
            return Some(());
        }
        let step = if num.wraps() { num.range } else { Range::BYTE };
        let reach = if is_owned && !num.wraps() { num.range.plus(step) } else { num.range };
        let can_add = reach.fits(num.scalar) && !place.through.meets(place.view.object);
        let op = match place.view.rights {
            Rights::Tally(op) => op,
            _ if num.scalar.is_float() && can_add && self.dice.chance(55) => Add,
            _ if num.scalar.is_float() => self.dice.pick(&[Exchange, Exchange, Min, Max]),
            _ if can_add && self.dice.chance(35) => Add,
            _ => self.dice.pick(&[Min, Max, And, Or, Xor, Exchange, CompareExchange, CompareStore]),
        };
        let has_function = !num.scalar.is_float() || (num.scalar, op) == (Scalar::F32, Exchange);
        let must_spell = place.view.kind() == Some(HandleKind::Pointer) || !has_function;
        let target = (must_spell
            || self.wants(Feature::Instruction, if place.view.space == Space::Image { 70 } else { 40 }))
        .then(|| self.atomic_target(&place))
        .flatten();
        if must_spell && target.is_none() {
            return None;
        }
        self.note_atomic(&place);
        let mut operands = vec![self.value(if op == Add { num.within(step) } else { num }, 1).expr];
        if op.compares() {
            let expected = if self.dice.chance(60) { self.load_number(&place) } else { self.value(num, 0) };
            operands.insert(0, expected.expr);
        }
        let keeps_old =
            is_owned && op != CompareStore && (matches!(op, Exchange | CompareExchange) || self.dice.chance(50));
        if is_owned && !keeps_old && op != Add && op != Xor {
            self.before_overwriting(&place);
        }
        self.note_read(&place);
        match target {
            Some(target) => {
                let expr = self.atomic_instruction(op, target, &place, operands);
                if keeps_old { self.keep(Value { expr, num }) } else { self.emit(expr) }
            }
            None => self.interlocked(op, &place, operands, keeps_old),
        }
        self.restore_range(&place, if op == Add { reach } else { num.range });
        self.remember(place);
        Some(())
    }

    fn note_atomic(&mut self, place: &Place) {
        if matches!(place.view.root, Root::This) {
            self.frame.pin = self.frame.pin.max(Pin::Shared);
        }
        self.frame.writes |= place.view.object;
    }

    fn interlocked(&mut self, op: Atomic, place: &Place, mut arguments: Vec<Expr>, keeps_old: bool) {
        let old = keeps_old.then(|| self.fresh("old"));
        if let Some(name) = &old {
            self.emit(build::variable(place.ty.name(), name, None));
            arguments.push(build::name(name.as_str()));
        }
        let call: Stmt = if place.view.kind() == Some(HandleKind::Bytes) {
            self.frame.reads |= place.objects();
            arguments.insert(0, place.byte_offset(place.steps.len()));
            build::method_call(place.handle(), op.function().as_str(), arguments).into()
        } else {
            arguments.insert(0, self.target(place));
            build::call(op.function().as_str(), arguments).into()
        };
        self.emit(call);
        if let Some(name) = old {
            let view = self.local(&name, Ty::clone(&place.ty));
            let old = self.bring_into_scope(view);
            self.remember(old);
        }
    }
}
