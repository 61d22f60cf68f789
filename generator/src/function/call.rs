//! Calls: finding arguments for a function that exists, or planning a new one around what is in scope.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::Expr;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Space};

use super::name::operator_call;
use super::{Argument, Call, Callable, Form, Parameter, Pin, Receiver, Request};
use crate::expr::{Value, bare};
use crate::place::{Constness, HandleKind, Objects, Place, Rights, Root, Usage, View};
use crate::stage::THREAD_ID;
use crate::state::Generator;
use crate::types::{Num, Record, Ty};

const MOST_FUNCTIONS: usize = 5;
const DEEPEST_CALL: u32 = 3;
/// Calls inside the arguments of calls. A matrix that is fitted row by row repeats its expression, so without a bound
/// an unlucky case grows exponentially.
const DEEPEST_ARGUMENT: u32 = 2;
/// Statements that one call may run, times the trips of the loops round it.
const MOST_COST: u32 = 120;

impl Generator {
    /// A call that writes nothing and gives a number.
    pub fn call_for_number(&mut self, want: Num, is_method: bool) -> Option<Value> {
        let accepts = |result: Option<&Ty>| result.and_then(Ty::num).is_some_and(|num| num.shape == want.shape);
        let can_be_declared = want.scalar != Scalar::Bool || self.has(Feature::Bool);
        let result = if can_be_declared { self.with_stored_range(want.scalar, want.shape) } else { Num::uint() };
        let request = Request { is_method, may_write: false, accepts: &accepts, result: Some(result.into()) };
        let call = (result.shape == want.shape).then(|| self.call(&request)).flatten()?;
        Some(self.convert(Value { expr: call.expr, num: call.result?.num()? }, want))
    }

    /// A call that writes nothing and gives a `ty`.
    pub fn call_for(&mut self, ty: &Ty, is_method: bool) -> Option<Expr> {
        let accepts = |result: Option<&Ty>| result.is_some_and(|result| ty.holds(result));
        let request = Request { is_method, may_write: false, accepts: &accepts, result: Some(ty.clone()) };
        self.call(&request).map(|call| call.expr)
    }

    pub fn call_with_effects(&mut self, is_method: bool, needs_number: bool) -> Option<Call> {
        let is_number = |ty: &Ty| ty.num().is_some_and(|num| num.scalar != Scalar::Bool);
        let result = match needs_number {
            true => Some(Some(self.draw_leaf()).filter(is_number).unwrap_or(Num::uint().into())),
            false => self.dice.chance(50).then(|| self.draw_type(20, |g, ty| g.sees(ty) && g.can_return(ty))).flatten(),
        };
        let accepts = |result: Option<&Ty>| !needs_number || result.is_some_and(is_number);
        self.call(&Request { is_method, may_write: true, accepts: &accepts, result })
    }

    fn call(&mut self, request: &Request) -> Option<Call> {
        if self.frame.arguments >= DEEPEST_ARGUMENT {
            return None;
        }
        let has_room = self.callables.len() + (self.frame.depth as usize) < MOST_FUNCTIONS
            && self.frame.depth < DEEPEST_CALL
            && self.has(Feature::Function);
        let reuse_percent = if request.may_write { 45 } else { 75 };
        let reused = (!has_room || self.dice.chance(reuse_percent)).then(|| self.call_again(request)).flatten();
        if reused.is_some() || !has_room || (!request.may_write && self.dice.chance(50)) {
            return reused;
        }
        let plan = self.plan(request)?;
        let (callable, stored) = self.node(|g| g.define(&plan));
        let mut call = self.finish_call(&callable, plan.receiver.map(|(place, _)| place), plan.arguments);
        call.written.extend(stored);
        Some(call)
    }

    fn call_again(&mut self, request: &Request) -> Option<Call> {
        let available = self.frame.reachable.without(self.frame.hidden);
        let is_suitable = |callable: &&Rc<Callable>| {
            let touched = callable.reads | callable.writes;
            callable.receiver.is_some() == request.is_method
                && (request.accepts)(callable.result.as_ref())
                && (request.may_write || !callable.has_effects())
                && (self.frame.has_effects || callable.writes.is_empty())
                && available.contains(touched)
                && (callable.epoch == self.memory.epoch || !touched.meets(self.memory.phased))
                && callable.level <= self.frame.level
                && callable.cost * self.frame.trips <= MOST_COST
        };
        let callable = self.dice.pick_from(self.callables.iter().filter(is_suitable))?.clone();
        let mut taken = callable.writes | if callable.has_effects() { callable.reads } else { Objects::NONE };
        let receiver = match &callable.receiver {
            Some(receiver) => {
                Some(self.hiding(taken, |g| g.find_receiver(receiver, matches!(callable.form, Form::Operator(_))))?)
            }
            None => None,
        };
        taken |= receiver.as_ref().map_or(Objects::NONE, |place| place.view.object);
        let mut arguments: Vec<Argument> = Vec::new();
        for parameter in &callable.parameters {
            let argument =
                self.hiding(taken.without(Objects::THREAD), |g| g.find_argument(parameter, arguments.last()))?;
            taken |= if callable.has_effects() { argument.object() } else { Objects::NONE };
            arguments.push(argument);
        }
        Some(self.finish_call(&callable, receiver, arguments))
    }

    /// Whether the case has the features for a call of a method on `view`.
    fn can_call_on(&self, view: &View, is_const: bool) -> bool {
        let suits_constness = match view.constness {
            Constness::Mutable => true,
            Constness::ReadOnly => is_const || self.has(Feature::ReadOnlyMethod),
            Constness::Const => is_const,
        };
        suits_constness
            && match view.space {
                Space::Workgroup => self.has(Feature::GroupMethod),
                Space::Private if view.constness != Constness::Mutable && !matches!(view.root, Root::This) => {
                    self.has(Feature::ConstantMethod)
                }
                Space::StorageBuffer | Space::Device if view.constness == Constness::Mutable => {
                    self.has(Feature::BufferMethod)
                }
                _ => true,
            }
    }

    /// `test` is given each view that the features allow.
    pub(super) fn find_object(
        &mut self,
        is_const: bool,
        test: impl Fn(&View) -> bool,
        accepts: impl Fn(&Rc<Record>) -> bool,
    ) -> Option<Place> {
        let views = self.frame.views.iter().filter(|view| self.can_call_on(view, is_const) && test(view));
        let views: Vec<*const View> = views.map(Rc::as_ptr).collect();
        let is_object = |ty: &Ty| ty.record().is_some_and(|record| record.lineage().any(&accepts));
        self.find_in(Usage::Receiver, |view| views.contains(&(view as *const View)), is_object)
    }

    fn find_receiver(&mut self, receiver: &Receiver, is_operator: bool) -> Option<Place> {
        // Only a method that was made for push constants keeps its indices the same in all threads.
        let may_diverge = self.grid.invocations() > 1 && receiver.space != Space::PushConstant;
        let suits = |view: &View| {
            (view.rights == receiver.rights || (receiver.rights == Rights::Read && view.rights == Rights::Own))
                && !(may_diverge && view.space == Space::PushConstant)
                && !(is_operator && view.kind() == Some(HandleKind::ConstantBuffer))
                && match receiver.pin {
                    Pin::Free => true,
                    Pin::Shared => view.is_shared() && view.space != Space::Device,
                    Pin::Exact => view.space == receiver.space,
                }
        };
        self.find_object(receiver.is_const, suits, |record| *record == receiver.record)
    }

    fn find_argument(&mut self, parameter: &Parameter, previous: Option<&Argument>) -> Option<Argument> {
        Some(match (parameter, previous) {
            (Parameter::In(ty), _) if !ty.is_aggregate() => Argument::Later,
            (Parameter::In(ty), _) => Argument::Copy(self.find(Usage::Read, |found| ty.holds(found))?),
            (Parameter::Out(ty), _) => Argument::Reference(self.find(Usage::Argument, |found| found.holds(ty))?),
            (Parameter::Twin(_), Some(Argument::Reference(place))) => Argument::Reference(place.clone()),
            (Parameter::InOut(ty) | Parameter::Twin(ty), _) => {
                Argument::Reference(self.find(Usage::Argument, |found| found == ty)?)
            }
            (Parameter::Handle(model), _) if model.kind() == Some(HandleKind::Pointer) => {
                let suits = |view: &View| (view.space, view.rights) == (model.space, model.rights);
                let (borrow, origin) = self.borrow_pointer(suits, |ty| *ty == model.ty)?;
                Argument::Handle(Box::new(borrow), Some(origin))
            }
            (Parameter::Handle(model), _) => Argument::Handle(Box::new(self.borrow_like(model)?), None),
        })
    }

    fn finish_call(&mut self, callable: &Callable, receiver: Option<Place>, arguments: Vec<Argument>) -> Call {
        let (writes, written) = callable.effects(receiver.as_ref(), &arguments);
        if let (Some(Root::This), Some(needs)) = (receiver.as_ref().map(|it| &it.view.root), &callable.receiver) {
            self.frame.pin = self.frame.pin.max(needs.pin);
        }
        self.frame.reads |= callable.reads;
        self.frame.writes |= writes;
        self.frame.cost += callable.cost * self.frame.trips;
        let hidden = if self.has(Feature::OutAlias) { Objects::NONE } else { writes };
        self.frame.arguments += 1;
        let values = self.spell_arguments(callable, arguments, hidden);
        self.frame.arguments -= 1;
        let is_own_object = |place: &Place| place.steps.is_empty() && matches!(place.view.root, Root::This);
        let expr = match (&callable.form, receiver) {
            (Form::Method(name), Some(place)) if is_own_object(&place) && self.wants(Feature::ImplicitThis, 75) => {
                self.frame.reads |= place.objects();
                build::call(name.clone(), values)
            }
            (Form::Method(name), Some(place)) => build::method_call(self.lvalue(&place), name.clone(), values),
            (Form::Operator(symbol), Some(place)) => operator_call(symbol, self.lvalue(&place), values),
            (Form::Free(name) | Form::Method(name), _) => build::call(name.clone(), values),
            (Form::Operator(_), None) => unreachable!("an operator has a receiver"),
        };
        Call { expr, result: callable.result.clone(), writes, written }
    }

    /// Values are not read straight from what is `hidden`, which some compilers would pass by reference.
    fn spell_arguments(&mut self, callable: &Callable, mut arguments: Vec<Argument>, hidden: Objects) -> Vec<Expr> {
        arguments.truncate(arguments.len() - self.dice.below(callable.defaults as u32 + 1) as usize);
        let mut values = Vec::from_iter(callable.reads.meets(Objects::THREAD).then(|| build::name(THREAD_ID)));
        for (parameter, argument) in callable.parameters.iter().zip(arguments) {
            values.push(match (parameter, argument) {
                (_, Argument::Copy(place)) => self.load(&place),
                (_, Argument::Reference(place)) => self.lvalue(&place),
                (_, Argument::Handle(borrow, _)) => borrow.expr,
                (Parameter::In(ty), Argument::Later) => {
                    let depth = u32::from(self.dice.chance(25));
                    let num = ty.num().filter(|_| callable.receiver.is_some() && self.dice.chance(25));
                    let called =
                        num.and_then(|num| self.call_for_number(num, true).map(|it| self.fit(it, num.range).expr));
                    let value = called.or_else(|| self.hiding(hidden, |g| g.expression(ty, depth)));
                    let value = value.expect("numbers and enums can always be made");
                    if callable.is_exact || callable.is_deduced { value } else { bare(value) }
                }
                (_, Argument::Later) => unreachable!("only values are left for later"),
            });
        }
        values
    }
}

impl Callable {
    /// The objects that a call may write, and the parts of its receiver and arguments that it is known to.
    fn effects(&self, receiver: Option<&Place>, arguments: &[Argument]) -> (Objects, Vec<Place>) {
        let (mut writes, mut written) = (self.writes, Vec::new());
        for (slot, (parameter, argument)) in self.parameters.iter().zip(arguments).enumerate() {
            if !parameter.is_written() {
                continue;
            }
            writes |= argument.object();
            if let Argument::Reference(place) | Argument::Handle(_, Some(place)) = argument {
                match parameter {
                    Parameter::Twin(_) => {}
                    Parameter::InOut(_) | Parameter::Handle(_) if place.ty.is_aggregate() => {
                        written.extend(self.parts_stored(Some(slot), place));
                    }
                    _ => written.push(place.clone()),
                }
            }
        }
        if let Some(place) = receiver.filter(|_| self.writes_receiver()) {
            writes |= place.view.object;
            written.extend(self.parts_stored(None, place));
        }
        (writes, written)
    }

    fn parts_stored(&self, slot: Option<usize>, whole: &Place) -> impl Iterator<Item = Place> {
        let paths = self.stores.iter().filter(move |(stored, _)| *stored == slot);
        paths.map(|(_, steps)| steps.iter().fold(whole.clone(), |place, step| place.step(step.kind.clone())))
    }

    fn writes_receiver(&self) -> bool {
        self.receiver.as_ref().is_some_and(|receiver| receiver.rights != Rights::Read)
    }

    fn has_effects(&self) -> bool {
        !self.writes.is_empty() || self.parameters.iter().any(Parameter::is_written) || self.writes_receiver()
    }
}

impl Parameter {
    fn is_written(&self) -> bool {
        match self {
            Parameter::In(_) => false,
            Parameter::Handle(view) => view.rights != Rights::Read,
            _ => true,
        }
    }
}
