//! Calls from the library's table whose results are promised, for a case whose values are compared.
//!
//! Each stands where every thread runs it once, with operands inside its domain, and its result goes straight to a sink.
//! Lanes diverge only under maximal reconvergence. A pixel shader takes its derivatives first of all, from an input of
//! their own, since nothing that a helper lane computes later can be relied on.

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::library::{Form, Parameter, ScalarForm, ShapeForm, Signature};
use hlslsmith_hlsl::program::Direction;
use hlslsmith_hlsl::stage::{Stage, Stages};
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, StmtKind};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::Choice;
use super::call::Plan;
use super::inexact::real;
use crate::expr::{Value, constant};
use crate::range::Range;
use crate::stage::THREAD_ID;
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name};

/// Counters start at this, in buffers that hold twice as many elements.
pub const COUNTED: u32 = 4;

/// What a tame case keeps track of.
#[derive(Default)]
pub struct Tame {
    /// In a pixel shader, the input that differs across the quad, while derivatives may be taken.
    pub varying: Option<Expr>,
    /// The call under way needs one descriptor for the whole quad.
    pub is_in_quad: bool,
    pub heap_entries: u32,
    counted: u32,
}

pub fn needs_quad(signature: &Signature) -> bool {
    signature.stages != Stages::ALL && signature.stages.contains(Stage::Pixel) && signature.feature != Feature::Subpass
}

fn is_of_wave(signature: &Signature) -> bool {
    FeatureSet::of(&[signature.feature]).with_needs().contains(Feature::Wave)
}

/// Whether the reference runs it, and an inexact table does not cover it.
pub fn can_be_tame((signature, class): Choice) -> bool {
    let offsets = signature.parameters(class).iter().filter(|it| it.limit == Some(8) && !it.is_optional).count();
    (signature.feature != Feature::OtherIntrinsic || signature.name == "IsHelperLane")
        && signature.name != "GetSamplePosition"
        && offsets < 4
}

impl Generator {
    pub(super) fn tame_call(&mut self, choice @ (signature, _): Choice) -> Option<()> {
        let is_counted =
            matches!(signature.feature, Feature::Counter | Feature::AppendConsume) && signature.name != "GetDimensions";
        let fits = match self.options.stage {
            Stage::Pixel if needs_quad(signature) => self.tame.varying.is_some(),
            Stage::Pixel => self.tame.varying.is_none() && !is_of_wave(signature),
            _ => true,
        };
        // What threads store, and the order in which they count, would be a race.
        let is_orderly = !(is_counted || signature.name == "[]=") || self.grid.invocations() == 1;
        (fits && is_orderly && self.is_top_level() && !(is_counted && self.tame.counted == COUNTED)).then_some(())?;
        let plan = self.plan_call(choice, None)?;
        // Which integers a gather reads could turn on a rounding.
        (plan.instance.texel.is_float() || signature.feature != Feature::Gather).then_some(())?;
        (!Num::full(plan.instance.scalar, plan.instance.shape).is_thin()).then_some(())?;
        self.tame.counted += u32::from(is_counted);
        self.tame.is_in_quad = needs_quad(signature);
        let may_diverge = is_of_wave(signature) && !needs_quad(signature) && signature.name != "WaveReadLaneAt";
        if may_diverge
            && self.may_reconverge
            && self.grid.threads() > 1
            && self.has(Feature::Branch)
            && self.dice.chance(35)
        {
            self.options.reconverges = true;
            let (op, lane) =
                (self.dice.pick(&[BinaryOp::NotEqual, BinaryOp::Greater]), self.dice.below(self.grid.threads() / 2));
            let condition = build::binary(op, build::name(THREAD_ID), build::uint(lane));
            let then = self.block(|g| g.emit_tame(&plan));
            self.emit(StmtKind::If { condition, then, otherwise: Vec::new() });
        } else {
            self.emit_tame(&plan);
        }
        self.tame.is_in_quad = false;
        Some(())
    }

    fn emit_tame(&mut self, plan: &Plan) {
        let parameters = plan.signature.parameters(plan.instance.class);
        let (parameters, mut written) = (&parameters[..self.draw_count(&parameters, false)], Vec::new());
        let has_offset = parameters.iter().any(|it| matches!(it.form, Form::Number(_, ShapeForm::Offset)));
        let mut argument = |g: &mut Self, parameter: &Parameter| match (parameter.form, plan.ty(parameter.form)) {
            (_, Some(Ty::Num(num))) if parameter.direction != Direction::In => {
                let name = g.fresh("got");
                g.emit(build::variable(Ty::Num(num).name(), &name, None));
                written.push(Value { expr: build::name(name.as_str()), num: num.within(Range::BYTE) });
                build::name(name.as_str())
            }
            (Form::Number(..), Some(Ty::Num(num))) => g.tame_number(plan, parameter, num, has_offset),
            (Form::Element, Some(Ty::Num(num))) if plan.signature.name == "[]=" => {
                g.value(num.within(Range::BIT), 0).expr
            }
            (Form::Object(class), _) => g.object(class, None, true),
            (_, ty) => g.value_of(ty.expect("every other input has a type")),
        };
        let arguments = parameters.iter().map(|parameter| argument(self, parameter)).collect();
        let call = self.spell_call(plan, arguments, true);
        match plan.ty(plan.signature.result) {
            Some(ty) if plan.signature.name == "Consume" => {
                let place = self.declare_local(ty, Some(call), false, false);
                self.remember(place);
            }
            Some(Ty::Num(num)) => {
                let expr = if num.is_matrix() { build::index(call, build::int(1)) } else { call };
                let shape = if let Shape::Matrix(_, columns) = num.shape { Shape::Vector(columns) } else { num.shape };
                // No range speaks for it, so it is made an output's scalar as it is.
                let kept = Num::full(if num.scalar.is_float() { Scalar::F32 } else { Scalar::U32 }, shape);
                let expr =
                    if kept.scalar == num.scalar { expr } else { build::call(numeric_name(kept).as_str(), vec![expr]) };
                written.push(Value { expr, num: kept });
            }
            _ => self.emit(call),
        }
        written.into_iter().for_each(|value| self.write_number(value));
    }

    fn tame_number(&mut self, plan: &Plan, parameter: &Parameter, num: Num, has_offset: bool) -> Expr {
        let (name, count) = (plan.signature.name, num.shape.components());
        let literals = |numbers: Vec<Expr>| {
            if count == 1 { numbers[0].clone() } else { build::call(numeric_name(num).as_str(), numbers) }
        };
        let is_fetch = matches!(name, "Load" | "[]" | "[]=" | "mips" | "sample" | "GetDimensions" | "SubpassLoad");
        match parameter.form {
            Form::Number(_, ShapeForm::Offset) => {
                let (least, most) = if is_fetch { (0, 1) } else { (-3, 3) };
                literals(
                    (0..count)
                        .map(|_| build::int(i64::from(self.dice.below((most - least + 1) as u32)) + least))
                        .collect(),
                )
            }
            // The second level has no room for an offset.
            Form::Number(_, ShapeForm::WithLevel) if has_offset => {
                let first_level = literals((1..=count).map(|axis| build::int((axis < count).into())).collect());
                build::binary(BinaryOp::Multiply, self.value(num.within(Range::BIT), 0).expr, first_level)
            }
            _ if is_fetch => self.value(num.within(Range::BIT), 0).expr,
            // A lane.
            _ if parameter.limit.is_some() && !num.scalar.is_float() => {
                constant(
                    num.scalar,
                    self.dice.below(if needs_quad(plan.signature) { 4 } else { self.grid.threads().min(4) }).into(),
                )
                .expr
            }
            Form::Number(ScalarForm::Fixed(Scalar::U32), _) => {
                let side = build::binary(BinaryOp::Greater, self.thread_as(Num::uint()), build::uint(1));
                build::call("WaveMatch", vec![build::call("uint", vec![side])])
            }
            Form::Number(ScalarForm::Fixed(Scalar::F32), _) => {
                let starts =
                    literals((0..count).map(|_| real(f64::from(self.dice.between(0, 1300)) / 1000.0 - 0.25)).collect());
                let step = real(f64::from(self.dice.between(20, 160)) / 1000.0);
                build::binary(BinaryOp::Add, build::binary(BinaryOp::Multiply, self.of_lane(num), step), starts)
            }
            _ => self.of_lane(num),
        }
    }

    fn thread_as(&mut self, num: Num) -> Expr {
        let id = if self.grid.invocations() > 1 { build::name(THREAD_ID) } else { build::uint(1) };
        build::cast(Ty::Num(num).name(), id)
    }

    /// A small number that mostly differs from lane to lane.
    fn of_lane(&mut self, num: Num) -> Expr {
        if let Some(varying) = self.tame.varying.clone() {
            let count = if num.is_matrix() { 1 } else { num.shape.components() };
            let swizzle = String::from_iter((0..count).map(|_| self.dice.pick(&['x', 'y', 'z', 'w'])));
            return build::cast(Ty::Num(num).name(), build::member(varying, swizzle.as_str()));
        }
        let depth = self.dice.below(2);
        let own =
            self.value(num.within(if num.scalar == Scalar::Bool { Range::BIT } else { Range::up_to(3) }), depth).expr;
        let may_operate = !num.is_matrix() || self.has(Feature::MatrixOperator);
        match num.scalar {
            _ if !may_operate || self.dice.chance(20) => own,
            Scalar::Bool => build::binary(BinaryOp::NotEqual, own, self.thread_as(num)),

            _ => build::binary(BinaryOp::Add, own, self.thread_as(num)),
        }
    }

    /// Takes some derivatives of `varying`, before anything else in a pixel shader.
    pub fn quad_statements(&mut self, varying: Expr) {
        let choices = Vec::from_iter(self.library.iter().flatten().copied().filter(|choice| needs_quad(choice.0)));
        self.tame.varying = Some(varying);
        for _ in 0..self.dice.between(2, 5) {
            self.node(|g| {
                let feature =
                    g.dice.pick_from(g.library.iter().filter(|list| list.iter().any(|it| needs_quad(it.0))))?[0]
                        .0
                        .feature;
                let choice = g.dice.pick_from(choices.iter().copied().filter(|choice| choice.0.feature == feature))?;
                g.tame_call(choice)
            });
        }
        self.tame.varying = None;
    }

    pub fn has_quad_calls(&self) -> bool {
        self.is_tame() && self.library.iter().flatten().any(|choice| needs_quad(choice.0))
    }
}
