//! The body of a new function, built in a frame of its own.

use std::mem;
use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, Function, Modifier, Stmt, StmtKind, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Callable, Form, Parameter, Plan, Receiver};
use crate::expr::{Value, bare};
use crate::place::{Borrow, Constness, Objects, Place, Rights, Root, Usage, View};
use crate::stage::THREAD_ID;
use crate::state::{Frame, Generator};
use crate::types::{Num, Ty};

/// How a function hands back its result.
#[derive(Clone, Default)]
pub enum Returning {
    #[default]
    Nothing,
    /// A scalar that is made on the spot.
    Number(Num),
    /// A local that has been worked on.
    Variable(Place),
}

impl Generator {
    /// Declares the function, and gives the global places that it stores to.
    pub(super) fn define(&mut self, plan: &Plan) -> (Rc<Callable>, Vec<Place>) {
        let frame = self.frame_for(plan);
        let caller = mem::replace(&mut self.frame, frame);
        let this =
            plan.receiver.as_ref().map(|(place, record)| self.this_view(plan, place, Ty::Record(record.clone())));
        let (mut parameters, views): (Vec<Variable>, Vec<Rc<View>>) =
            plan.parameters.iter().map(|parameter| self.parameter(parameter)).unzip();
        let mut body = self.block(|g| g.function_body(plan, this.as_ref(), &views));
        let callee = mem::replace(&mut self.frame, caller);
        if let Some(digest) = &callee.digest {
            body.insert(0, build::variable(build::ty("uint"), digest, Some(build::uint(0))).into());
        }
        let mut callable = self.summarize(plan, &callee, this.as_ref(), &views);
        callable.defaults = self.add_defaults(&callable, plan, &mut parameters);
        if callable.reads.meets(Objects::THREAD) {
            parameters.insert(0, build::variable(build::ty("uint"), THREAD_ID, None));
        }
        let result = plan.result.as_ref().map_or(build::ty("void"), |ty| self.result_name(ty));
        let is_const = callable.receiver.as_ref().is_some_and(|receiver| receiver.is_const);
        self.name_and_declare(
            plan,
            &mut callable,
            Function { is_const, ..build::function(result, "", parameters, body) },
        );
        let callable = Rc::new(callable);
        self.callables.push(callable.clone());
        let is_global = |place: &Place| place.view.is_global && Objects::GLOBALS.contains(place.objects());
        let stored = callee.recent.into_iter().filter(|recent| recent.is_unread).map(|recent| recent.place);
        (callable, stored.filter(is_global).collect())
    }

    fn frame_for(&mut self, plan: &Plan) -> Frame {
        let receiver = plan.receiver.as_ref().map_or(Objects::NONE, |(place, _)| place.view.object);
        let lent = plan.arguments.iter().fold(receiver, |lent, argument| lent | argument.object());
        let limit = match () {
            () if plan.is_operator => Objects::NONE,
            () if plan.level < self.module.records.len() => Objects::THREAD,
            () => Objects::GLOBALS,
        };
        let reachable = (self.frame.reachable & limit).without(self.frame.hidden | lent);
        let has_effects = plan.may_write && self.frame.has_effects;
        let inherit = |view: &Rc<View>| match view.rights {
            _ if !view.is_global || !reachable.contains(view.object | view.through) => None,
            Rights::Own if !has_effects => Some(Rc::new(View { rights: Rights::Read, ..View::clone(view) })),
            Rights::Tally(_) if !has_effects => None,
            _ => Some(view.clone()),
        };
        let views = self.frame.views.iter().filter_map(inherit).collect();
        Frame {
            views,
            reachable,
            has_effects,
            level: plan.level,
            depth: self.frame.depth + 1,
            trips: 1,
            ..Frame::default()
        }
    }

    fn this_view(&mut self, plan: &Plan, place: &Place, ty: Ty) -> Rc<View> {
        let may_write = plan.may_write && self.has(Feature::MutatingMethod);
        let rights = if may_write { place.view.rights } else { Rights::Read };
        let must_be_const = match place.view.constness {
            Constness::Mutable => false,
            Constness::ReadOnly => !self.has(Feature::ReadOnlyMethod),
            Constness::Const => true,
        };
        let is_const = must_be_const || (rights == Rights::Read && self.wants(Feature::ConstMethod, 40));
        let constness = if is_const { Constness::Const } else { place.view.constness };
        let (space, local) = (place.view.space, self.local("this", ty));
        self.bring_into_scope(View { root: Root::This, space, rights, constness, is_output: true, weight: 14, ..local })
            .view
    }

    /// An `out` parameter is not in scope until it has been filled.
    fn parameter(&mut self, parameter: &Parameter) -> (Variable, Rc<View>) {
        let name = self.fresh("p");
        let (ty, modifier) = match parameter {
            Parameter::In(ty) => (ty, self.dice.chance(10).then_some(Modifier::In)),
            Parameter::Out(ty) => (ty, Some(Modifier::Out)),
            Parameter::InOut(ty) | Parameter::Twin(ty) => (ty, Some(Modifier::InOut)),
            Parameter::Handle(view) => {
                let object = self.local_object();
                let borrow = Borrow {
                    expr: build::name(name.as_str()),
                    view: View { object, is_output: true, ..View::clone(view) },
                };
                let view = View { weight: 10, ..borrow.held_in(borrow.expr.clone(), object, &name) };
                return (build::variable(borrow.type_name(), &name, None), self.bring_into_scope(view).view);
            }
        };
        let aliased = || build::attribute("vk::ext_decorate", vec![build::int(spirv::Decoration::Aliased as i64)]);
        let attributes =
            Vec::from_iter((modifier == Some(Modifier::InOut) && self.wants(Feature::Decorate, 20)).then(aliased));
        let variable =
            Variable { attributes, modifiers: modifier.into_iter().collect(), ..self.variable(ty, &name, None) };
        let is_output = !matches!(parameter, Parameter::In(_));
        let view = Rc::new(View { is_output, weight: 8, ..self.local(&name, ty.clone()) });
        if !matches!(parameter, Parameter::Out(_)) {
            self.bring_into_scope(view.clone());
        }
        (variable, view)
    }

    fn function_body(&mut self, plan: &Plan, this: Option<&Rc<View>>, views: &[Rc<View>]) {
        let twins = plan.parameters.iter().position(|parameter| matches!(parameter, Parameter::Twin(_)));
        for (parameter, view) in plan.parameters.iter().zip(views) {
            match parameter {
                Parameter::In(_) => self.remember(Place::whole(view)),
                Parameter::Out(_) => {
                    self.fill(Place::whole(view));
                    self.bring_into_scope(view.clone());
                }
                Parameter::InOut(_) | Parameter::Handle(_) => self.exercise(view),
                Parameter::Twin(_) => self.observe(Place::whole(view)),
            }
        }
        if let Some(this) = this.filter(|this| this.rights != Rights::Read) {
            self.exercise(this);
        }
        let returning = self.draw_returning(plan.result.as_ref());
        if twins.is_none() {
            self.frame.exits.can_return = Some(returning.clone());
        }
        let count = self.dice.between(0, if self.frame.depth == 1 { 3 } else { 1 });
        self.statements(count);
        // The result is made first, so that what it reads need not be observed.
        let number = if let Returning::Number(num) = returning { Some(self.any(num, 2)) } else { None };
        self.settle(|recent| !recent.place.view.is_output && !Objects::GLOBALS.contains(recent.place.objects()));
        if number.is_none() {
            self.store_digest();
        }
        if let Some(at) = twins {
            let [first, second] = [at - 1, at].map(|at| self.lvalue(&Place::whole(&views[at])));
            self.emit(build::assign(second, first));
        }
        let Some(value) = self.returned(&returning, number) else { return };
        let mut last = Stmt::from(StmtKind::Return(Some(value)));
        // Then no path reaches the end of the function.
        if twins.is_none() && self.has(Feature::Branch) && self.wants(Feature::Jump, 12) {
            let (condition, other) = (self.condition(), self.returned_value());
            last = StmtKind::If { condition, then: vec![StmtKind::Return(other).into()], otherwise: vec![last] }.into();
        }
        self.emit(last);
    }

    fn draw_returning(&mut self, result: Option<&Ty>) -> Returning {
        match result {
            None => Returning::Nothing,
            Some(Ty::Num(num)) if num.shape == Shape::Scalar && num.scalar != Scalar::Bool => Returning::Number(*num),
            Some(ty) => {
                let initializer = self.initializer(ty, 1);
                Returning::Variable(self.declare_local(ty.clone(), initializer, false, true))
            }
        }
    }

    /// What a `return` gives here.
    pub fn returned_value(&mut self) -> Option<Expr> {
        let returning = self.frame.exits.can_return.clone()?;
        self.returned(&returning, None)
    }

    fn returned(&mut self, returning: &Returning, number: Option<Value>) -> Option<Expr> {
        match returning {
            Returning::Nothing => None,
            Returning::Variable(place) => Some(self.lvalue(place)),
            Returning::Number(num) => {
                let value = number.unwrap_or_else(|| self.any(*num, 1));
                Some(bare(self.with_digest(value, *num)))
            }
        }
    }

    /// `value` as a `num`, with the digest added if there is one.
    fn with_digest(&mut self, value: Value, num: Num) -> Expr {
        let Some(name) = self.frame.digest.clone() else { return self.fit(value, num.range).expr };
        let (digest, bits) = (Value { expr: build::name(name.as_str()), num: Num::uint() }, self.bits_of(value));
        let sum = self.calculate(BinaryOp::Add, digest, bits);
        let sum = if num.scalar == Scalar::Bool { self.fit(sum, num.range) } else { sum };
        let converted = self.convert(sum, num);
        self.fit(converted, num.range).expr
    }

    /// Adds the digest to some scalar that the caller will see.
    fn store_digest(&mut self) -> Option<()> {
        self.frame.digest.as_ref()?;
        let is_scalar = |ty: &Ty| ty.num().is_some_and(|num| num.shape == Shape::Scalar);
        let place = self.find_in(Usage::Write, |view| view.is_output, is_scalar)?;
        let value = self.load_number(&place);
        let value = self.with_digest(value, place.ty.num()?);
        let store = self.store(&place, value);
        self.emit(store);
        self.remember(place);
        Some(())
    }

    fn summarize(&self, plan: &Plan, callee: &Frame, this: Option<&Rc<View>>, views: &[Rc<View>]) -> Callable {
        let mut stores = Vec::new();
        for place in callee.recent.iter().map(|recent| recent.place.clone().fixed_prefix()) {
            let parameter = views.iter().position(|view| Rc::ptr_eq(view, &place.view));
            if parameter.is_some() || this.is_some_and(|this| Rc::ptr_eq(this, &place.view)) {
                stores.push((parameter, place.steps));
            }
        }
        let receiver = this.zip(plan.receiver.as_ref()).map(|(this, (_, record))| Receiver {
            record: record.clone(),
            rights: if callee.writes.meets(this.object) || this.rights != Rights::Own {
                this.rights
            } else {
                Rights::Read
            },
            is_const: this.constness == Constness::Const,
            pin: callee.pin,
            space: this.space,
        });
        Callable {
            form: Form::Operator(""),
            parameters: plan.parameters.clone(),
            result: plan.result.clone(),
            receiver,
            defaults: 0,
            is_exact: false,
            is_deduced: false,
            reads: callee.reads & Objects::GLOBALS,
            writes: callee.writes & Objects::GLOBALS,
            epoch: self.memory.epoch,
            level: plan.level + usize::from(plan.owner.is_some()),
            cost: callee.cost,
            stores,
        }
    }

    fn add_defaults(&mut self, callable: &Callable, plan: &Plan, variables: &mut [Variable]) -> usize {
        let mut count = 0;
        for (parameter, variable) in callable.parameters.iter().zip(variables).rev() {
            match parameter {
                Parameter::In(ty @ Ty::Num(_)) if !plan.is_operator && self.wants(Feature::DefaultArgument, 45) => {
                    variable.initializer = self.without_variables(|g| g.expression(ty, 0)).map(bare);
                    count += 1;
                }
                _ => break,
            }
        }
        count
    }
}
