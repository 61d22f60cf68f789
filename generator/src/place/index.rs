//! Subscripts: constant or computed, and always in bounds.

use std::mem;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::stage::Stage;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};

use super::{Objects, Place, StepKind, Usage};
use crate::expr::bare;
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

const DEEPEST_SUBSCRIPT: u32 = 2;

impl Place {
    /// How many elements, rows or components a subscript chooses from.
    pub fn length(&self) -> u32 {
        match &self.ty {
            Ty::Array(_, length) => *length,
            Ty::Num(Num { shape: Shape::Vector(length) | Shape::Matrix(length, _), .. }) => (*length).into(),
            _ => 0,
        }
    }

    pub fn at(self, index: u32) -> Place {
        let expr = match self.window() {
            Some(start) if index == 0 => start.clone(),
            Some(start) => build::binary(BinaryOp::Add, start.clone(), build::uint(index)),
            None => build::int(index.into()),
        };
        self.step(StepKind::Index { known: Some(index), expr })
    }

    /// At an index that is in bounds and reads `through`.
    pub fn at_computed(mut self, index: Expr, through: Objects) -> Place {
        self.through |= through;
        let expr = match self.window() {
            Some(start) => build::binary(BinaryOp::Add, start.clone(), index),
            None => index,
        };
        self.step(StepKind::Index { known: None, expr })
    }

    fn window(&self) -> Option<&Expr> {
        self.view.window.as_ref().filter(|(depth, _)| *depth == self.steps.len()).map(|(_, start)| start)
    }

    fn picks_descriptor(&self) -> bool {
        self.steps.len() < self.view.table_steps() && self.view.kind().is_some_and(|kind| kind.is_resource())
    }
}

impl Generator {
    /// Any element, row or component.
    pub fn subscript(&mut self, place: Place) -> Place {
        let length = place.length();
        if length == 1 || self.frame.subscripts >= DEEPEST_SUBSCRIPT || !self.wants_computed_index(&place) {
            return place.at(self.dice.below(length));
        }
        let is_plain = place.steps.len() >= place.view.least_steps() && place.view.has_lvalues();
        let scalar = match is_plain && self.dice.chance(30) {
            true => self.draw_scalar(Shape::Scalar, Scalar::is_integer).unwrap_or(Scalar::I32),
            false => Scalar::U32,
        };
        let want = Num { scalar, shape: Shape::Scalar, range: Range::up_to(i128::from(length) - 1) };
        let reads = mem::take(&mut self.frame.reads);
        self.frame.subscripts += 1;
        let mut index = bare(self.steering(|g| g.index(want, is_plain)));
        self.frame.subscripts -= 1;
        let through = self.frame.reads;
        self.frame.reads |= reads;
        if place.picks_descriptor() && self.may_differ_between_threads() {
            index = build::call("NonUniformResourceIndex", vec![index]);
        }
        place.at_computed(index, through)
    }

    fn may_differ_between_threads(&self) -> bool {
        self.grid.invocations() > 1 || self.options.stage != Stage::Compute
    }

    fn wants_computed_index(&mut self, place: &Place) -> bool {
        let is_alone = self.grid.invocations() == 1;
        let percent = 40 >> (2 * self.frame.subscripts);
        match place.ty {
            // Vulkan wants every thread to use the same index into push constants.
            _ if place.view.space == Space::PushConstant && !is_alone => false,
            _ if place.picks_descriptor() && self.may_differ_between_threads() && !self.has(Feature::NonUniform) => {
                false
            }
            Ty::Num(_) => self.wants(Feature::ComponentIndex, percent),
            _ => self.wants(Feature::DynamicIndex, percent),
        }
    }

    /// Loop counters and builtins often need no mask, so they are tried first.
    fn index(&mut self, want: Num, takes_any_integer: bool) -> Expr {
        let is_ready = |ty: &Ty| {
            ty.num().is_some_and(|num| {
                let is_suitable = num.scalar == want.scalar || (takes_any_integer && num.scalar.is_integer());
                is_suitable && num.shape == Shape::Scalar && num.range.hi > 0 && want.range.contains(num.range)
            })
        };
        match self.dice.chance(60).then(|| self.find(Usage::Read, is_ready)).flatten() {
            Some(place) => self.load_number(&place).expr,
            None => self.value(want, 0).expr,
        }
    }
}
