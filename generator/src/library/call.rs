//! One call: the types that its letters stand for, its arguments, and the use of its result.

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::library::{self, ClassId, Content, Form, Instance, Parameter, Shapes, Signature};
use hlslsmith_hlsl::program::Direction;
use hlslsmith_hlsl::syntax::ast::Expr;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::Choice;
use crate::expr::{Value, constant};
use crate::place::{Place, Usage};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name, vector_or_scalar};

/// A call that can be made. Nothing has been declared for it yet.
pub struct Plan {
    pub signature: &'static Signature,
    pub instance: Instance,
    /// What the object holds.
    element: Option<Ty>,
}

impl Plan {
    pub fn ty(&self, form: Form) -> Option<Ty> {
        let number = form.number(&self.instance).map(|(scalar, shape)| Num::full(scalar, shape).into());
        number.or_else(|| self.element.clone().filter(|_| form == Form::Element))
    }
}

impl Generator {
    /// With a `want`, only a call whose result has that shape.
    pub(super) fn plan_call(&mut self, (signature, class): Choice, want: Option<Num>) -> Option<Plan> {
        let (rows, columns) = (self.dice.between(2, 3) as u8, self.dice.between(2, 4) as u8);
        let drawn = if self.wants(Feature::MatrixIntrinsic, 20) {
            Shape::Matrix(rows, columns)
        } else {
            self.draw_number().shape
        };
        let shape = match (want.filter(|_| signature.result.has_shape_of_call()), drawn) {
            (Some(want), _) => want.shape,
            (None, Shape::Scalar | Shape::Matrix(..)) if signature.shapes == Shapes::Vectors => Shape::Vector(3),
            (None, shape) => shape,
        };
        let takes = |scalar| signature.numbers.contains(scalar) && (scalar != Scalar::Bool || self.has(Feature::Bool));
        let wanted =
            want.map(|want| want.scalar).filter(|&scalar| takes(scalar) && signature.result.has_scalar_of_call());
        let scalar = wanted.or_else(|| self.draw_scalar(shape, |scalar| signature.numbers.contains(scalar)))?;
        let element = match class.map(|class| class.content) {
            Some(Content::Texel) => Some(self.element_for(class?, |g| g.draw_any_texel(signature, want), signature)?),
            Some(Content::Data) => Some(self.element_for(class?, |g| g.draw_element(|_| true), signature)?),
            _ => None,
        };
        let texel = element.as_ref().and_then(Ty::num).map_or(Scalar::F32, |num| num.scalar);
        let plan = Plan { signature, instance: Instance { class, texel, scalar, shape }, element };
        let forms = signature.parameters(class).into_iter().map(|parameter| parameter.form).chain([signature.result]);
        let mut types = forms.filter_map(|form| plan.ty(form));
        let is_allowed = |ty: Ty| self.sees(&ty) && ty.num().is_none_or(|num| self.allows(num.scalar, num.shape));
        let has_shape =
            |want: Num| plan.ty(signature.result).and_then(|ty| ty.num()).is_some_and(|num| num.shape == want.shape);
        let is_of_wave = FeatureSet::of(&[signature.feature]).with_needs().contains(Feature::Wave);
        let takes_shape = match shape {
            _ if signature.name == "WaveActiveAllEqual"
                && shape.components() > 1
                && !self.has(Feature::WaveEquality) =>
            {
                false
            }
            Shape::Vector(_) => true,
            Shape::Matrix(..) if is_of_wave => self.has(Feature::WaveMatrix),
            _ => signature.shapes == Shapes::Any,
        };
        let fits = types.all(is_allowed) && want.is_none_or(has_shape) && takes_shape;
        drop(types);
        fits.then_some(plan)
    }

    /// Often that of an object that there is already.
    fn element_for(
        &mut self,
        class: ClassId,
        draw: impl FnOnce(&mut Self) -> Option<Ty>,
        signature: &Signature,
    ) -> Option<Ty> {
        let known =
            self.objects.iter().filter(|object| object.class == class).filter_map(|object| object.element.clone());
        let known = known.filter(|ty| ty.num().is_none_or(|num| signature.numbers.contains(num.scalar)));
        self.dice.pick_from(known).filter(|_| self.dice.chance(60)).or_else(|| draw(self))
    }

    fn draw_any_texel(&mut self, signature: &Signature, want: Option<Num>) -> Option<Ty> {
        let is_texel =
            |scalar: Scalar| scalar.bytes() == 4 && scalar != Scalar::Bool && signature.numbers.contains(scalar);
        let wanted = want.filter(|want| !want.is_matrix() && signature.result == Form::Element).map(|want| want.shape);
        let shape = wanted.unwrap_or(vector_or_scalar(self.dice.pick(&[1, 2, 3, 4, 4])));
        Some(Num::full(self.draw_scalar(shape, is_texel)?, shape).into())
    }

    pub(super) fn call_as_value(&mut self, plan: Plan, depth: u32) -> Option<Value> {
        let parameters = plan.signature.parameters(plan.instance.class);
        let count = self.draw_count(&parameters, false);
        let arguments = parameters[..count].iter().map(|parameter| self.input_argument(&plan, parameter, depth, false));
        let arguments = arguments.collect();
        Some(Value { num: plan.ty(plan.signature.result)?.num()?, expr: self.spell_call(&plan, arguments, false) })
    }

    pub(super) fn call_as_statement(&mut self, plan: Plan) {
        let parameters = plan.signature.parameters(plan.instance.class);
        let (count, mut written) = (self.draw_count(&parameters, true), Vec::new());
        let mut argument = |g: &mut Self, parameter: &Parameter| {
            let ty = match (parameter.direction, plan.ty(parameter.form)) {
                (Direction::In, _) if parameter.form != Form::Record => {
                    return g.input_argument(&plan, parameter, 1, true);
                }
                (_, Some(ty)) => ty,
                (_, None) => return g.draw_payload(),
            };
            let place = g.output_argument(ty);
            let expr = g.lvalue(&place);
            written.push(place);
            expr
        };
        let arguments = parameters[..count].iter().map(|parameter| argument(self, parameter)).collect();
        let call = self.spell_call(&plan, arguments, true);
        match plan.ty(plan.signature.result) {
            Some(ty) if self.dice.chance(95) => self.use_result(ty, call),
            _ => self.emit(call),
        }
        written.into_iter().for_each(|place| self.remember(place));
    }

    /// How many of the parameters get an argument.
    pub(super) fn draw_count(&mut self, parameters: &[Parameter], may_write: bool) -> usize {
        let may_write = may_write && self.has(Feature::Residency);
        let ends =
            |it: &Parameter| it.is_optional && (self.dice.chance(30) || it.direction != Direction::In && !may_write);
        parameters.iter().position(ends).unwrap_or(parameters.len())
    }

    fn input_argument(&mut self, plan: &Plan, parameter: &Parameter, depth: u32, may_emit: bool) -> Expr {
        let ty = match (parameter.form, plan.ty(parameter.form)) {
            (Form::Object(class), _) => return self.object(class, None, may_emit),
            (Form::Struct(name), _) => return self.built_in_struct(name),
            (_, ty) => ty.expect("every other input has a type"),
        };
        let Some(num) = ty.num() else { return self.value_of(ty) };
        let range = parameter.limit.map(|limit| Range::up_to(i128::from(limit) - 1));
        if parameter.is_constant {
            let count = num.shape.components();
            let mut parts: Vec<Expr> = (0..count)
                .map(|_| constant(num.scalar, self.dice.below(parameter.limit.unwrap_or(1)).into()).expr)
                .collect();
            return if count == 1 { parts.remove(0) } else { build::call(numeric_name(num).as_str(), parts) };
        }
        // A value straight from a buffer may never have been loaded.
        if self.is_unrun
            && self.can_name_globals()
            && self.has(Feature::StructuredBuffer)
            && self.wants(Feature::BufferLoad, 10)
            && self.can_lay_out(&ty)
            && range.is_none()
        {
            let buffer = self.object(ClassId::named("StructuredBuffer").expect("it is a class"), Some(&ty), may_emit);
            return build::method_call(buffer, "Load", vec![build::int(0)]);
        }
        let depth = self.dice.below(depth + 1);
        match range {
            Some(range) => self.value(num.within(range), depth).expr,
            None => self.any(num, depth).expr,
        }
    }

    /// An expression of any type, which may need statements before it.
    pub fn value_of(&mut self, ty: Ty) -> Expr {
        self.expression(&ty, 1).unwrap_or_else(|| {
            let place = self.declare_local(ty, None, false, false);
            self.lvalue(&place)
        })
    }

    /// Any place of just this type, or a new local.
    fn output_argument(&mut self, ty: Ty) -> Place {
        let num = ty.num().map(|num| (num.scalar, num.shape));
        let is_alike = |other: &Ty| other.num().map(|num| (num.scalar, num.shape)) == num;
        let found = (self.is_unrun && self.has(Feature::OutParameter) && self.dice.chance(50))
            .then(|| self.find(Usage::Argument, is_alike));
        found.flatten().filter(|place| place.view.has_lvalues()).unwrap_or_else(|| {
            let name = self.fresh("got");
            self.emit(build::variable(ty.name(), &name, None));
            let view = self.local(&name, ty);
            Place::whole(&view.into())
        })
    }

    /// A local of a struct that HLSL declares, with a value in each member.
    pub(super) fn built_in_struct(&mut self, name: &str) -> Expr {
        let local = self.fresh("ray");
        self.emit(build::variable(build::ty(name), &local, None));
        for (member, num) in members_of(name) {
            let value = self.any(num, 0).expr;
            self.emit(build::assign(build::member(build::name(local.as_str()), member), value));
        }
        build::name(local.as_str())
    }

    pub(super) fn spell_call(&mut self, plan: &Plan, mut arguments: Vec<Expr>, may_emit: bool) -> Expr {
        let name = plan.signature.name;
        let Some(class) = plan.instance.class else { return build::call(name, arguments) };
        let object = self.object(class, plan.element.as_ref(), may_emit);
        match name {
            "[]" => build::index(object, arguments.remove(0)),
            "[]=" => build::assign(build::index(object, arguments.remove(0)), arguments.remove(0)),
            "mips" | "sample" => arguments.into_iter().fold(build::member(object, name), build::index),
            _ => build::method_call(object, name, arguments),
        }
    }

    /// Stores it straight into a place, whose type may differ, or keeps it in a local.
    fn use_result(&mut self, ty: Ty, call: Expr) {
        let shape = ty.num().filter(|num| !num.is_matrix()).map(|num| num.shape);
        let is_alike = |other: &Ty| shape.is_some() && other.num().map(|num| num.shape) == shape;
        let found = (self.is_unrun && self.dice.chance(50)).then(|| self.find(Usage::Write, is_alike)).flatten();
        match found.filter(|place| place.view.has_lvalues()) {
            Some(place) => {
                let store = self.store(&place, call);
                self.commit(place, store);
            }
            None => {
                let place = self.declare_local(ty, Some(call), false, false);
                self.remember(place);
            }
        }
    }
}

/// The members of a struct that HLSL declares.
pub fn members_of(name: &str) -> impl Iterator<Item = (&'static str, Num)> {
    let members = library::STRUCTS.iter().filter(move |(known, _)| *known == name).flat_map(|(_, members)| *members);
    members.map(|&(ty, member)| (member, Num::named(ty)))
}
