//! Making what was stored reach an output.
//!
//! Every store is remembered. One that no later value has read is copied to a slot of its own in an output buffer, a
//! *sink*, before it is overwritten or goes out of scope. A function that may write no buffer adds such stores to a
//! digest, which it hands back with its result.

use std::mem;

use hlslsmith_hlsl::case::{Line, Value as Given};
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, Stmt, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use crate::expr::{Value, constant};
use crate::place::{Objects, Place, Rights, StepKind, Usage};
use crate::stage::THREAD_ID;
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name};

/// How many parts of a large place are observed, where it cannot be copied whole.
const SAMPLES: usize = 3;
const MOST_STRUCT_SINKS: usize = 3;

/// A store that was made of late.
pub struct Recent {
    pub place: Place,
    /// Nothing has carried its value on.
    pub is_unread: bool,
    /// Of the innermost open block that holds it.
    nesting: u32,
}

/// A buffer of which each slot has an element for every thread.
pub struct Sink {
    name: String,
    element: Ty,
    slots: u32,
    /// Only precise values are stored in it.
    is_precise: bool,
}

impl Generator {
    /// Emits `statement`, which stores to `place`.
    pub fn commit(&mut self, place: Place, statement: impl Into<Stmt>) {
        self.before_overwriting(&place);
        self.emit(statement);
        self.remember(place);
    }

    pub fn remember(&mut self, place: Place) {
        self.frame.recent.push(Recent { place, is_unread: true, nesting: self.frame.nesting });
    }

    pub fn note_read(&mut self, place: &Place) {
        let nesting = self.frame.nesting;
        if !self.frame.is_steering {
            let is_consumed = |recent: &&mut Recent| recent.nesting == nesting && place.covers(&recent.place);
            self.frame.recent.iter_mut().filter(is_consumed).for_each(|recent| recent.is_unread = false);
        }
    }

    /// Observes the stores of this block that a store to `place` would wipe out.
    pub fn before_overwriting(&mut self, place: &Place) {
        let nesting = self.frame.nesting;
        let lost: Vec<Recent> = (self.frame.recent)
            .extract_if(.., |recent| {
                let is_larger = recent.place.steps.len() < place.steps.len() && recent.place.covers(place);
                recent.nesting == nesting && recent.place.may_overlap(place) && !is_larger
            })
            .collect();
        let is_readable = |recent: &Recent| recent.is_unread && !matches!(recent.place.view.rights, Rights::Tally(_));
        lost.into_iter().filter(is_readable).for_each(|recent| self.observe(recent.place));
    }

    /// Stores that can still be named with only the objects `outside` are left to the enclosing block.
    pub fn leave_scope(&mut self, outside: Objects) {
        let nesting = self.frame.nesting;
        for recent in self.frame.recent.iter_mut().filter(|recent| recent.nesting == nesting) {
            let view = &recent.place.view;
            if !outside.contains(recent.place.objects()) && (view.is_output || view.rights != Rights::Own) {
                recent.place = recent.place.clone().fixed_prefix();
            }
        }
        self.settle(|recent| recent.nesting == nesting && !outside.contains(recent.place.objects()));
        self.frame.recent.iter_mut().for_each(|recent| recent.nesting = recent.nesting.min(nesting - 1));
    }

    /// Forgets the stores that pass `test`, after observing those that would otherwise go unseen.
    pub fn settle(&mut self, test: impl Fn(&Recent) -> bool) {
        let mut due: Vec<Recent> = self.frame.recent.extract_if(.., |recent| test(recent)).collect();
        due.retain(|Recent { place, is_unread, .. }| {
            *is_unread && !place.view.is_output && !matches!(place.view.rights, Rights::Tally(_))
        });
        // A whole that is copied shows the parts that were stored after it.
        while !due.is_empty() {
            let place = due.remove(0).place;
            let is_complete = place.ty.num().is_some() || self.has_sink_for(&place.ty);
            due.retain(|later| !(is_complete && self.has_sinks() && place.covers(&later.place)));
            self.observe(place);
        }
    }

    pub fn has_sinks(&self) -> bool {
        self.frame.has_effects && self.frame.reachable.contains(Objects::SINKS)
    }

    fn has_sink_for(&self, ty: &Ty) -> bool {
        let structs = self.sinks.iter().filter(|sink| sink.element.record().is_some());
        ty.record().is_some()
            && self.has_all(&[Feature::BufferStruct, Feature::AggregateCopy])
            && self.can_lay_out(ty)
            && (structs.clone().count() < MOST_STRUCT_SINKS || structs.clone().any(|sink| sink.element == *ty))
    }

    pub fn observe(&mut self, place: Place) {
        let steering = mem::replace(&mut self.frame.is_steering, true);
        if self.has_sinks() {
            self.copy_out(place, SAMPLES);
        } else {
            self.add_to_digest(place);
        }
        self.frame.is_steering = steering;
    }

    fn copy_out(&mut self, place: Place, samples: usize) {
        let is_loadable = place.steps.len() >= place.view.least_steps();
        match place.ty.leaf() {
            Some(num) if !num.is_matrix() && !num.is_thin() => {
                let value = self.load_number(&place);
                self.write_number(value);
            }
            _ if is_loadable && self.has_sink_for(&place.ty) => {
                let (value, slot) = (self.load(&place), self.next_slot(&place.ty));
                self.emit(build::assign(slot, value));
            }
            _ => {
                let mut parts = self.parts(&place);
                while parts.len() > samples {
                    parts.remove(self.dice.below(parts.len() as u32) as usize);
                }
                let each = (samples / parts.len().max(1)).max(1);
                parts.into_iter().for_each(|part| self.copy_out(part, each));
            }
        }
    }

    /// The fields, elements, rows or components that can be read.
    fn parts(&self, place: &Place) -> Vec<Place> {
        match &place.ty {
            Ty::Record(record) => {
                let is_readable = |&at: &usize| place.view.has_lvalues() || record.fields[at].bits.is_none();
                (0..record.fields.len()).filter(is_readable).map(|at| place.clone().step(StepKind::Field(at))).collect()
            }
            _ if place.is_swizzle() && !self.has(Feature::SwizzleIndex) => Vec::new(),
            _ if self.is_indivisible(place) => Vec::new(),
            _ => (0..place.length()).map(|at| place.clone().at(at)).collect(),
        }
    }

    /// Vectors are padded to four components, and most scalars widened, so that a few sinks serve all numbers.
    pub fn write_number(&mut self, mut value: Value) {
        let repeats = self.frame.trips > 1 || self.frame.depth > 0;
        let scalar = match value.num.scalar {
            scalar if scalar.is_float() && !repeats => Scalar::F32,
            Scalar::I64 | Scalar::U64 => Scalar::U64,
            _ => Scalar::U32,
        };
        let (shape, padding) = (value.num.shape, 4 - value.num.shape.components());
        value = if scalar == Scalar::U32 { self.bits_of(value) } else { self.convert(value, Num::full(scalar, shape)) };
        let element = Num::full(scalar, if shape == Shape::Scalar { shape } else { Shape::Vector(4) });
        if element.shape != shape {
            let zeros = (0..padding).map(|_| constant(scalar, 0).expr);
            value.expr = build::call(numeric_name(element).as_str(), [value.expr].into_iter().chain(zeros).collect());
        }
        let slot = self.next_slot(&element.into());
        let value = if repeats { accumulate(slot.clone(), value.expr, scalar) } else { value.expr };
        self.emit(build::assign(slot, value));
    }

    fn next_slot(&mut self, element: &Ty) -> Expr {
        self.next_slot_in(element, false)
    }

    pub fn next_slot_in(&mut self, element: &Ty, is_precise: bool) -> Expr {
        let known = self.sinks.iter().position(|sink| sink.element == *element && sink.is_precise == is_precise);
        let position = known.unwrap_or_else(|| self.declare_sink(element, is_precise));
        let (sink, threads) = (&mut self.sinks[position], self.grid.invocations());
        let first = sink.slots * threads;
        sink.slots += 1;
        self.frame.writes |= Objects::SINKS;
        let index = match (threads, first) {
            (1, _) => build::int(first.into()),
            (_, 0) => build::name(THREAD_ID),
            _ => build::binary(BinaryOp::Add, build::name(THREAD_ID), build::uint(first)),
        };
        if threads > 1 {
            self.frame.reads |= Objects::THREAD;
        }
        build::index(build::name(sink.name.as_str()), index)
    }

    fn declare_sink(&mut self, element: &Ty, is_precise: bool) -> usize {
        let name = match element {
            Ty::Num(num) if is_precise => format!("precise_{}", numeric_name(*num)),
            Ty::Num(num) if *num == Num::uint() => "result".into(),
            Ty::Num(num) => format!("out_{}", numeric_name(*num)),
            _ => self.fresh("sink"),
        };
        let ty = build::template("RWStructuredBuffer", vec![element.argument()]);
        let attributes = vec![self.explicit_binding()];
        self.module.globals.push(Variable { attributes, ..build::variable(ty.into(), &name, None) }.into());
        self.sinks.push(Sink { name, element: element.clone(), slots: 0, is_precise });
        self.sinks.len() - 1
    }

    /// Gives each sink the size that its slots need.
    pub fn size_sinks(&mut self) {
        let threads = self.grid.invocations();
        let line = |sink: &Sink| Line::new(&sink.name, vec![Given::Integer((sink.slots * threads).into())]);
        self.module.header.sizes.extend(self.sinks.iter().map(line));
    }

    fn add_to_digest(&mut self, place: Place) {
        let name = self.frame.digest.take().unwrap_or_else(|| self.fresh("digest"));
        let mut sum = build::name(name.as_str());
        self.frame.digest = Some(name);
        let digest = sum.clone();
        for _ in 0..place.ty.facts().scalars.min(2) {
            let is_scalar = |ty: &Ty| ty.leaf().is_some_and(|num| num.shape == Shape::Scalar);
            if let Some(scalar) = self.find_inside(place.clone(), Usage::Read, is_scalar) {
                let value = self.load_number(&scalar);
                sum = accumulate(sum, self.bits_of(value).expr, Scalar::U32);
            }
        }
        self.emit(build::assign(digest, sum));
    }
}

/// `sum * 3 + term`, in which no term hides another.
fn accumulate(sum: Expr, term: Expr, scalar: Scalar) -> Expr {
    build::binary(BinaryOp::Add, build::binary(BinaryOp::Multiply, sum, constant(scalar, 3).expr), term)
}
