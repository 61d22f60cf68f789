//! What the calls from the library's table do, for those that are run.

use crate::check::expr::Term;
use crate::check::{Checker, Result};
use crate::features::Feature;
use crate::layout::Layout;
use crate::program::{
    Among, Argument, Atomic, AtomicOp, BinaryOp, Combination, Derivative, Expr, ExprKind, Grain, Inexact, Intrinsic,
    Place, PlaceKind, Wave,
};
use crate::source::Span;
use crate::types::{Resource, Space, Type};

/// A call whose arguments have the types of its parameters. Any object comes first.
pub(super) struct Typed {
    pub name: &'static str,
    pub arguments: Vec<Argument>,
    pub ty: Type,
    pub span: Span,
}

impl Typed {
    pub fn split(self) -> (Vec<Expr>, Vec<Place>) {
        let (mut values, mut places) = (Vec::new(), Vec::new());
        for argument in self.arguments {
            match argument {
                Argument::Value(value) => values.push(value),
                Argument::Place(place) => places.push(place),
            }
        }
        (values, places)
    }
}

pub(super) fn apply(intrinsic: Intrinsic, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Intrinsic(intrinsic, operands), ty, span }
}

fn wave_named(name: &str) -> Option<Wave> {
    let prefixes =
        [("WaveActive", Among::All), ("WavePrefix", Among::Lower), ("WaveMultiPrefix", Among::LowerInPartition)];
    let combined = prefixes.into_iter().find_map(|(prefix, among)| {
        let combination = match name.strip_prefix(prefix)? {
            "Sum" | "CountBits" => Combination::Sum,
            "Product" => Combination::Product,
            "Min" => Combination::Min,
            "Max" => Combination::Max,
            "BitAnd" | "AllTrue" => Combination::And,
            "BitOr" | "AnyTrue" => Combination::Or,
            "BitXor" => Combination::Xor,
            _ => return None,
        };
        Some(Wave::Combine(combination, among))
    });
    Some(match name {
        "WaveGetLaneIndex" => Wave::LaneIndex,
        "WaveGetLaneCount" => Wave::LaneCount,
        "IsHelperLane" => Wave::IsHelper,
        "WaveIsFirstLane" => Wave::IsFirstLane,
        "WaveActiveBallot" => Wave::Ballot,
        "WaveActiveAllEqual" => Wave::AllEqual,
        "WaveMatch" => Wave::Match,
        "WaveReadLaneFirst" => Wave::ReadFirst,
        "WaveReadLaneAt" => Wave::ReadLane,
        "QuadReadLaneAt" => Wave::ReadQuadLane,
        "QuadReadAcrossX" => Wave::ReadAcross(1),
        "QuadReadAcrossY" => Wave::ReadAcross(2),
        "QuadReadAcrossDiagonal" => Wave::ReadAcross(3),
        _ => combined?,
    })
}

fn derivative_named(name: &str) -> Option<Derivative> {
    let (axis, grain) = name.split_once('_').unwrap_or((name, ""));
    let grain = match grain {
        "fine" => Grain::Fine,
        "coarse" => Grain::Coarse,
        _ => Grain::Either,
    };
    matches!(axis, "ddx" | "ddy").then_some(Derivative { is_vertical: axis == "ddy", grain })
}

impl Checker<'_> {
    pub(super) fn unrun_call(&mut self, call: Typed, feature: Feature) -> Expr {
        self.only_checks(feature, call.span);
        Expr { kind: ExprKind::Unrun(call.arguments), ty: call.ty, span: call.span }
    }

    pub(super) fn meaning(&mut self, call: Typed, feature: Feature) -> Result<Expr> {
        let Typed { name, ty, span, .. } = call;
        if let Some(&Argument::Value(Expr { ty: Type::Resource(resource), .. })) = call.arguments.first() {
            return match (self.types.texture(resource), resource.as_stored()) {
                (Some(texture), _) => self.texture_method(call, texture, feature),
                (_, Resource::Structured { element, .. }) => self.counter_method(call, resource, self.types[element]),
                _ => Ok(self.unrun_call(call, feature)),
            };
        }
        let intrinsic = match name {
            "refract" => Some(Intrinsic::Inexact(Inexact::Refract)),
            "faceforward" => Some(Intrinsic::Inexact(Inexact::FaceForward)),
            _ => wave_named(name).map(Intrinsic::Wave).or(derivative_named(name).map(Intrinsic::Derivative)),
        };
        if intrinsic.is_none() && !matches!(name, "fwidth" | "QuadAny" | "QuadAll" | "lit") {
            return Ok(self.unrun_call(call, feature));
        }
        let (mut operands, _) = call.split();
        if name.ends_with("CountBits") {
            operands[0] = operands[0].clone().converted(Type::UINT);
        }
        Ok(match intrinsic {
            Some(intrinsic) => apply(intrinsic, operands, ty, span),
            None => self.formula(name, operands, ty, span),
        })
    }

    /// The functions that are said in terms of others.
    fn formula(&mut self, name: &str, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let mut steps = Vec::new();
        let held = Vec::from_iter(operands.into_iter().map(|operand| self.hold(&mut steps, operand)));
        let of_first = |intrinsic| apply(intrinsic, vec![held[0].clone()], ty, span);
        let result = match name {
            "fwidth" => {
                let [across, down] = [false, true].map(|is_vertical| {
                    let change = of_first(Intrinsic::Derivative(Derivative { is_vertical, grain: Grain::Either }));
                    apply(Intrinsic::Abs, vec![change], ty, span)
                });
                Expr::binary(BinaryOp::Add, across, down)
            }
            "lit" => {
                let scalar = held[0].ty;
                let number = |number| Expr::filled(number, scalar, span);
                let [is_behind, is_turned] = [0, 1].map(|at| held[at].clone().with_number(BinaryOp::Less, 0.0));
                let shine = apply(Intrinsic::Inexact(Inexact::Pow), held[1..].to_vec(), scalar, span);
                let specular = Expr::conditional(Expr::binary(BinaryOp::Or, is_behind, is_turned), number(0.0), shine);
                let diffuse = apply(Intrinsic::Max, vec![held[0].clone(), number(0.0)], scalar, span);
                Expr::construct(vec![number(1.0), diffuse, specular, number(1.0)], ty, span)
            }
            _ => {
                let op = if name == "QuadAny" { BinaryOp::Or } else { BinaryOp::And };
                let others = (1..4).map(|bits| of_first(Intrinsic::Wave(Wave::ReadAcross(bits))));
                others.fold(held[0].clone(), |all, other| Expr::binary(op, all, other))
            }
        };
        result.after(steps)
    }

    fn counter_method(&mut self, call: Typed, resource: Resource, element: Type) -> Result<Expr> {
        let (name, span, mut steps) = (call.name, call.span, Vec::new());
        let (values, places) = call.split();
        let held = Vec::from_iter(values.into_iter().map(|value| self.hold(&mut steps, value)));
        if name == "GetDimensions" {
            let size = Expr { kind: ExprKind::Size(Box::new(held[0].clone())), ty: Type::UINT, span };
            let stride = Expr::uint(Layout::of_element(&self.types, element, self.options).1, span);
            return self.store_results(places, [size, stride], steps, span);
        }
        self.interface.counted.push(resource);
        self.body.facts.has_effects = true;
        let at = |buffer: Expr, index: Expr, ty| {
            let kind = PlaceKind::Element { buffer: Box::new(buffer), index: Box::new(index) };
            Place { kind, ty, space: Space::StorageBuffer, span }
        };
        let counter = apply(Intrinsic::Counter, vec![held[0].clone()], Type::Resource(self.counter_resource()), span);
        let goes_up = matches!(name, "IncrementCounter" | "Append");
        let atomic = Atomic {
            op: if goes_up { AtomicOp::Add } else { AtomicOp::Subtract },
            place: at(counter, Expr::uint(0, span), Type::INT),
            value: Some(Expr::filled(1.0, Type::INT, span)),
            comparand: None,
            ordering: None,
        };
        let old = Expr { kind: ExprKind::Atomic(Box::new(atomic)), ty: Type::INT, span };
        let old = old.converted(Type::UINT);
        let index = if goes_up { old } else { old.with_number(BinaryOp::Subtract, 1.0) };
        let result = match name {
            "Append" => Expr::assign(at(held[0].clone(), index, element), held[1].clone()).converted(Type::Void),
            "Consume" => Expr::load(at(held[0].clone(), index, element)),
            _ => index,
        };
        Ok(result.after(steps))
    }

    /// `steps`, and then the store of each of `results` to its `out` argument. No store moves another's place.
    pub(super) fn store_results(
        &mut self,
        mut places: Vec<Place>,
        results: impl IntoIterator<Item = Expr>,
        mut steps: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        if places.len() > 1 {
            places.iter_mut().for_each(|place| self.hold_indices(&mut steps, place));
        }
        for (place, result) in places.into_iter().zip(results) {
            let value = self.convert(Term::Value(result), place.ty)?;
            steps.push(Expr::assign(place, value));
        }
        Ok(Expr::uint(0, span).converted(Type::Void).after(steps))
    }
}
