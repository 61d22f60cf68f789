//! The intrinsics that put several numbers in a word, or one number in two words.

use hlslsmith_hlsl::syntax::ast::BinaryOp;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::intrinsic::call;
use super::{Value, Want};
use crate::function::Call;
use crate::place::{Objects, Usage, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

/// The high word of the double 256, and what must be added to it for each further 1.
const HIGH_WORD_OF_256: u32 = 0x4070_0000;
const HIGH_WORD_STEP: u32 = 1 << 12;

impl Generator {
    pub(super) fn packed(&mut self, want: &Want) -> Option<Value> {
        let word = |g: &mut Self| g.any(Num::uint(), want.depth);
        match (want.num.scalar, want.num.shape) {
            (Scalar::U32, Shape::Scalar) if self.dice.chance(40) => {
                call("dot4add_u8packed", [(); 3].map(|()| word(self)), Num::uint())
            }
            (Scalar::U32, Shape::Scalar) => {
                let forms =
                    [("pack_u8", "uint4"), ("pack_s8", "int4"), ("pack_clamp_u8", "int4"), ("pack_clamp_s8", "int4")];
                let (name, ty) = self.dice.pick(&forms);
                let packed = call(name, [self.any(Num::named(ty), want.depth)], Num::uint())?;
                Some(Value { expr: build::cast(build::ty("uint"), packed.expr), ..packed })
            }
            (Scalar::U32, Shape::Vector(4)) => call("unpack_u8u32", [word(self)], want.num.within(Range::BYTE)),
            (Scalar::I32, Shape::Vector(4)) => call("unpack_s8s32", [word(self)], want.num.within(Range::signed(8))),
            (Scalar::F64, shape @ (Shape::Scalar | Shape::Vector(2..))) => {
                let words = Num::uint().shaped(shape);
                let steps = self.value(words.within(Range::up_to(15)), want.depth).expr;
                let steps = build::binary(BinaryOp::Multiply, steps, build::uint(HIGH_WORD_STEP));
                let high = build::binary(BinaryOp::Add, steps, build::uint(HIGH_WORD_OF_256));
                let low = build::cast(Ty::Num(words).name(), build::uint(0));
                Some(Value { expr: build::call("asdouble", vec![low, high]), num: want.num.within(Range::up_to(271)) })
            }
            _ => None,
        }
    }

    /// `asuint(value, low, high)`, of a double that is not zero.
    pub fn split_double(&mut self) -> Option<()> {
        let is_words = |ty: &Ty| {
            ty.num().is_some_and(|num| num == Num::uint().shaped(num.shape) && !num.is_matrix() && !num.is_thin())
        };
        let low = self.find_in(Usage::Argument, View::has_lvalues, is_words)?;
        let high =
            self.hiding(low.view.object, |g| g.find_in(Usage::Argument, View::has_lvalues, |ty| *ty == low.ty))?;
        (!low.through.meets(high.view.object)).then_some(())?;
        let shape = low.ty.num()?.shape;
        let value = self.hiding(low.view.object | high.view.object, |g| g.positive_float(Scalar::F64, shape, 1));
        let expr = build::call("asuint", vec![value.expr, self.target(&low), self.target(&high)]);
        self.deliver(Call { expr, result: None, writes: Objects::NONE, written: vec![low, high] });
        Some(())
    }
}
