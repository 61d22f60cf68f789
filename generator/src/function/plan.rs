//! Planning a new function round what is in scope: its receiver, its parameters and their first arguments.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::types::Shape;

use super::{Argument, Parameter, Plan, Request};
use crate::place::{HandleKind, Objects, Place, Rights, Usage, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Record, Ty};

impl Generator {
    pub(super) fn plan(&mut self, request: &Request) -> Option<Plan> {
        let (result, may_write) = (request.result.clone(), request.may_write);
        if result.as_ref().is_some_and(|ty| !self.can_return(ty)) {
            return None;
        }
        let receiver = if request.is_method { Some(self.plan_receiver(request)?) } else { None };
        let owner = if request.is_method { None } else { self.plan_owner(result.as_ref()) };
        let record = receiver.as_ref().map(|(_, record)| record);
        let level = record.or(owner.as_ref()).map_or(self.frame.level, |record| record.number);
        if !request.is_method && result.as_ref().is_some_and(|ty| ty.facts().level > level) {
            return None;
        }
        let own = record.filter(|record| self.can_name_itself(record)).cloned();
        // A `ConstantBuffer<T>` has the methods of its `T`, but not the operators.
        let has_operators = receiver.as_ref().is_some_and(|(it, _)| it.view.kind() != Some(HandleKind::ConstantBuffer));
        let is_operator = has_operators && result.is_some() && self.wants(Feature::Operator, 35);
        let (parameters, arguments, converts) = Default::default();
        let mut plan =
            Plan { result, may_write, receiver, owner, parameters, arguments, level, is_operator, own, converts };
        self.plan_parameters(&mut plan);
        Some(plan)
    }

    fn plan_parameters(&mut self, plan: &mut Plan) {
        if plan.is_operator {
            return self.plan_more(plan, Generator::plan_value);
        }
        let is_free = plan.receiver.is_none();
        let references = if plan.may_write { self.dice.between(is_free.into(), 2) } else { 0 };
        (0..references).for_each(|_| self.plan_more(plan, Generator::plan_reference));
        self.plan_more(plan, Generator::plan_handle);
        let least = u32::from(plan.parameters.is_empty() && (is_free || plan.may_write));
        (0..self.dice.between(least, least + 1)).for_each(|_| self.plan_more(plan, Generator::plan_value));
    }

    /// Now and then, a struct for the function to be a static method of.
    fn plan_owner(&mut self, result: Option<&Ty>) -> Option<Rc<Record>> {
        let levels = result.map_or(0, |ty| ty.facts().level)..self.frame.level;
        let owners = self.palette.records.iter().filter(|record| record.is_open && levels.contains(&record.number));
        let owner = self.dice.pick_from(owners).cloned();
        owner.filter(|_| self.has(Feature::Method) && self.wants(Feature::StaticMember, 20))
    }

    /// Whether its methods may take and return the struct itself.
    fn can_name_itself(&self, record: &Record) -> bool {
        self.has(Feature::OwnType) && !record.is_template
    }

    fn plan_receiver(&mut self, request: &Request) -> Option<(Place, Rc<Record>)> {
        let result = request.result.as_ref();
        let own = result.and_then(Ty::record).filter(|record| self.can_name_itself(record));
        let can_take = |record: &Rc<Record>| {
            record.is_open && (own == Some(record) || result.is_none_or(|ty| ty.facts().level <= record.number))
        };
        let prefers_writable = request.may_write && self.has(Feature::MutatingMethod) && self.dice.chance(75);
        let prefers_shared = prefers_writable && self.wants(Feature::ThisAtomic, 50);
        let suits = |view: &View| match view.rights {
            _ if prefers_shared && !view.is_shared() => false,
            Rights::Tally(_) => prefers_writable,
            Rights::Read => !prefers_writable,
            Rights::Own => true,
        };
        let place = self.find_object(self.has(Feature::ConstMethod), suits, can_take)?;
        let record = self.dice.pick_from(place.ty.record()?.lineage().filter(|record| can_take(record)))?.clone();
        Some((place, record))
    }

    /// Adds a parameter, whose argument is apart from those before.
    fn plan_more(&mut self, plan: &mut Plan, add: fn(&mut Generator, &mut Plan) -> Option<()>) {
        let receiver = plan.receiver.as_ref().map_or(Objects::NONE, |(place, _)| place.view.object);
        let taken = plan.arguments.iter().fold(receiver, |taken, argument| taken | argument.object());
        let level = std::mem::replace(&mut self.frame.level, plan.level);
        self.hiding(if plan.may_write { taken } else { Objects::NONE }, |g| add(g, plan));
        self.frame.level = level;
    }

    fn plan_reference(&mut self, plan: &mut Plan) -> Option<()> {
        let wants_leaf = self.dice.chance(55);
        let accepts = |ty: &Ty| plan.sees(ty) && (!wants_leaf || !ty.is_aggregate());
        let place = self.has(Feature::OutParameter).then(|| self.find(Usage::Argument, accepts)).flatten()?;
        let is_out = self.dice.chance(35);
        let other = place.ty.num().and_then(|num| self.other_type(num, is_out)).map(Ty::Num);
        let is_twin = other.is_none() && plan.parameters.is_empty() && self.wants(Feature::OutAlias, 25);
        plan.converts |= other.is_some();
        let ty = other.unwrap_or_else(|| place.ty.clone());
        plan.parameters.push(if is_out && !is_twin {
            Parameter::Out(ty.clone())
        } else {
            Parameter::InOut(ty.clone())
        });
        if is_twin {
            plan.parameters.push(Parameter::Twin(ty));
            plan.arguments.push(Argument::Reference(place.clone()));
        }
        plan.arguments.push(Argument::Reference(place));
        Some(())
    }

    /// Now and then, a type for a parameter whose `out` or `inout` argument is a `num`, such that no value is lost.
    fn other_type(&mut self, num: Num, is_out: bool) -> Option<Num> {
        // A scalar may stand for a vector. DXC takes no other change of shape.
        if num.shape == Shape::Scalar && self.wants(Feature::OutReshape, 35) {
            return Some(num.shaped(Shape::Vector(self.dice.between(2, 4) as u8)));
        }
        let range = if is_out { num.range.meet(Range::BYTE) } else { num.range };
        let can_convert = !num.is_matrix() || self.has(Feature::MatrixOperator);
        let wanted = can_convert && self.wants(Feature::OutConversion, 40);
        let scalar = self.draw_scalar(num.shape, |scalar| wanted && scalar != num.scalar && range.fits(scalar))?;
        Some(Num { scalar, shape: num.shape, range })
    }

    fn plan_handle(&mut self, plan: &mut Plan) -> Option<()> {
        let level = plan.level;
        let (mut borrow, origin) = if self.wants(Feature::PointerParameter, 35) {
            self.borrow_pointer(|_| true, |ty| ty.facts().level <= level)
                .map(|(borrow, origin)| (borrow, Some(origin)))?
        } else {
            let (resource, device) =
                (self.wants(Feature::ResourceParameter, 40), self.wants(Feature::BufferPointer, 35));
            let suits = |view: &View| {
                view.kind().is_some_and(|kind| {
                    if kind.is_resource() { resource } else { device && kind != HandleKind::Pointer }
                })
            };
            (self.borrow_handle(suits)?, None)
        };
        match borrow.view.rights {
            Rights::Tally(_) if !plan.may_write => return None,
            _ if !plan.may_write => borrow.view.rights = Rights::Read,
            _ => {}
        }
        plan.parameters.push(Parameter::Handle(Box::new(borrow.view.clone())));
        plan.arguments.push(Argument::Handle(Box::new(borrow), origin));
        Some(())
    }

    fn plan_value(&mut self, plan: &mut Plan) -> Option<()> {
        let takes_own = plan.own.is_some() && self.wants(Feature::OwnType, 20);
        let accepts = |ty: &Ty| ty.is_aggregate() && plan.sees(ty) && (!takes_own || ty.record() == plan.own.as_ref());
        let found = (takes_own || self.dice.chance(30)).then(|| self.find(Usage::Read, accepts)).flatten();
        let (ty, argument) = match found {
            Some(place) => (place.ty.clone(), Argument::Copy(place)),
            None => (self.draw_leaf(), Argument::Later),
        };
        plan.parameters.push(Parameter::In(ty));
        plan.arguments.push(argument);
        Some(())
    }
}

impl Plan {
    fn sees(&self, ty: &Ty) -> bool {
        ty.facts().level <= self.level || (self.own.is_some() && ty.record() == self.own.as_ref())
    }
}
