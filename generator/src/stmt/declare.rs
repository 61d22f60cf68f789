//! Declarations. A variable comes into scope only when all of it has been initialised.

use std::mem;
use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Expr, Modifier, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Shape, Space};

use crate::expr::Value;
use crate::place::{Constness, HandleKind, Objects, Place, StepKind, Usage, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Contents, Num, Ty};

impl Generator {
    pub(super) fn declare(&mut self) -> Option<()> {
        let depth = self.draw_depth().max(1);
        let flattens = self.wants(Feature::FlatCast, 12) && self.has_all(&[Feature::Array, Feature::AggregateCopy]);
        let (ty, initializer) = match flattens.then(|| self.flatten_somehow()).flatten() {
            Some((ty, cast)) => (ty, Some(cast)),
            None => {
                let ty = self.draw_local_type();
                let is_piecewise = ty.facts().scalars <= 6 && self.dice.chance(12);
                let initializer = (!is_piecewise).then(|| self.initializer(&ty, depth)).flatten();
                (ty, initializer)
            }
        };
        let is_const = initializer.is_some() && self.dice.chance(8);
        let place = self.declare_local(ty, initializer, is_const, false);
        self.remember(place);
        Some(())
    }

    /// The type of something in scope, so that it can be copied, or any other.
    pub fn draw_local_type(&mut self) -> Ty {
        let (level, most) =
            (self.frame.level, if self.has(Feature::LongArray) { u32::MAX } else { self.most_scalars() });
        let is_usable = |ty: &Ty| ty.is_aggregate() && ty.facts().level <= level && ty.facts().scalars <= most;
        let found = self.dice.chance(45).then(|| self.find(Usage::Read, is_usable)).flatten();
        let ty = found.map(|place| place.ty).or_else(|| self.draw_type(25, Generator::sees));
        ty.unwrap_or(Num::uint().into())
    }

    /// Declares a local and brings it into scope. With no initialiser it is filled part by part.
    pub fn declare_local(&mut self, ty: Ty, initializer: Option<Expr>, is_const: bool, is_output: bool) -> Place {
        let (name, needs_filling) = (self.fresh("v"), initializer.is_none());
        let mut variable = self.variable(&ty, &name, initializer);
        let mut view = View { is_output, ..self.local(&name, ty) };
        if is_const {
            variable.modifiers.push(Modifier::Const);
            view = view.read_only(Constness::Const);
        }
        self.emit(variable);
        let view = Rc::new(view);
        if needs_filling {
            self.fill(Place::whole(&view));
        }
        self.bring_into_scope(view)
    }

    /// Declares a local that holds `value`, to be observed in due course.
    pub fn keep(&mut self, value: Value) {
        let place = self.declare_local(value.num.into(), Some(value.expr), true, false);
        self.remember(place);
    }

    /// Stores to every scalar of a place that is not in scope, and so cannot be read too early.
    pub fn fill(&mut self, place: Place) {
        let is_whole = place.steps.len() >= place.view.least_steps();
        let is_vector = place.ty.num().is_some_and(|num| matches!(num.shape, Shape::Vector(2)));
        let depth = self.dice.below(2);
        let value = match &place.ty {
            _ if !is_whole || (is_vector && self.dice.chance(15)) => None,
            ty if ty.is_aggregate() && ty.facts().scalars < 5 && self.dice.chance(50) && !has_bit_fields(ty) => None,
            ty => self.assignable(ty, depth.max(ty.is_aggregate().into())).or_else(|| self.temporary(ty)),
        };
        if let Some(value) = value {
            let store = self.store(&place, value);
            return self.emit(store);
        }
        match &place.ty {
            Ty::Record(record) => {
                (0..record.fields.len()).for_each(|at| self.fill(place.clone().step(StepKind::Field(at))))
            }
            Ty::Array(_, length @ 2..) if self.has_all(&[Feature::Loop, Feature::DynamicIndex]) => {
                self.counted_loop(*length, |g, counter, through| g.fill(place.clone().at_computed(counter, through)));
            }
            _ => (0..place.length()).for_each(|at| self.fill(place.clone().at(at))),
        }
    }

    /// A new local with a list as its initialiser, for a struct that is too large, or unfit, to fill in parts.
    fn temporary(&mut self, ty: &Ty) -> Option<Expr> {
        let is_worthwhile = ty.facts().scalars > 4 || has_bit_fields(ty);
        if !is_worthwhile || !self.has_all(&[Feature::InitializerList, Feature::AggregateCopy]) {
            return None;
        }
        let list = self.list(ty);
        let place = self.declare_local(ty.clone(), Some(list), false, false);
        Some(self.lvalue(&place))
    }

    /// An initialiser that reads no variable.
    pub fn constant_initializer(&mut self, ty: &Ty) -> Option<Expr> {
        self.without_variables(|g| g.initializer(ty, 0))
    }

    pub fn without_variables<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let (views, recent) = (mem::take(&mut self.frame.views), mem::take(&mut self.frame.recent));
        let built = build(self);
        (self.frame.views, self.frame.recent) = (views, recent);
        built
    }

    /// It keeps its value from call to call, so the function has an effect.
    pub(super) fn declare_static(&mut self) -> Option<()> {
        let ty = self.has_sinks().then(|| self.draw_local_type())?;
        let initializer = match self.wants(Feature::ImplicitZero, 30) {
            true => None,
            false => Some(self.constant_initializer(&ty)?),
        };
        let name = self.fresh("kept");
        let variable = Variable { modifiers: vec![Modifier::Static], ..self.variable(&ty, &name, initializer) };
        self.emit(variable);
        self.frame.writes |= Objects::SINKS;
        let view = View { space: Space::Private, ..self.local(&name, ty) };
        let place = self.bring_into_scope(view);
        self.remember(place.clone());
        self.exercise(&place.view);
        Some(())
    }

    /// `GetDimensions`, whose results are at most what a header gives.
    pub(super) fn dimensions(&mut self) -> Option<()> {
        use HandleKind::*;
        let borrow = self.borrow_handle(|view| matches!(view.kind(), Some(Structured | Bytes | Typed | Texture(_))))?;
        let (outputs, is_stride_last) = match borrow.view.kind()? {
            Structured => (2, true),
            Texture(rank) => (rank, false),
            _ => (1, false),
        };
        let names: Vec<String> = (0..outputs).map(|_| self.fresh("size")).collect();
        names.iter().for_each(|name| self.emit(build::variable(build::ty("uint"), name, None)));
        let arguments = names.iter().map(|name| build::name(name.as_str())).collect();
        self.emit(build::method_call(borrow.expr, "GetDimensions", arguments));
        // The stride depends on the target's layout rule.
        for name in &names[..outputs - usize::from(is_stride_last)] {
            let view = self.local(name, Num::uint().within(Range::unsigned(20)).into());
            let place = self.bring_into_scope(view);
            self.remember(place);
        }
        Some(())
    }
}

fn has_bit_fields(ty: &Ty) -> bool {
    ty.facts().has(Contents::BIT_FIELD)
}
