//! The intrinsics that act on waves, quads and resources.

use hlslsmith_hlsl::program::{Derivative, Expr, Grain, Intrinsic, TextureOp, Wave};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Scalar, Type};

use super::Lowerer;
use super::expr::lanes_of;
use crate::code::{Collective, Op, Slot, TextureCall, Together};

impl Lowerer<'_> {
    /// `None` for an intrinsic that only computes. `slots` hold the operands.
    pub(super) fn library_call(
        &mut self,
        intrinsic: Intrinsic,
        (operands, slots): (&[Expr], &[Slot]),
        ty: Type,
        span: Span,
    ) -> Option<Slot> {
        let action = match intrinsic {
            Intrinsic::Wave(wave) => Together::Wave(wave),
            Intrinsic::Derivative(derivative) => Together::Derivative(derivative),
            Intrinsic::Texture(op) => return Some(self.texture(op, (operands[0].ty, slots), ty, span)),
            Intrinsic::Counter => {
                let dst = self.allocate(1);
                self.emit(Op::Counter { dst, resource: slots[0] }, span);
                return Some(dst);
            }
            Intrinsic::Specialized(id) => {
                let &(_, bits) = self.case.specialized.iter().find(|given| given.0 == id)?;
                return Some(self.constant(bits, span));
            }
            _ => return None,
        };
        let (scalar, count) = lanes_of(operands.first().map_or(ty, |operand| operand.ty));
        let [value, other] = [0, 1].map(|at| slots.get(at).copied().unwrap_or(0));
        let dst = self.temporary(ty);
        Some(self.collective(Collective { action, scalar, count, dst, value, other }, span))
    }

    fn collective(&mut self, collective: Collective, span: Span) -> Slot {
        self.code.has_quads |= !matches!(collective.action, Together::Wave(wave) if !wave.is_of_quad());
        if !matches!(collective.action, Together::Wave(Wave::LaneIndex | Wave::LaneCount | Wave::IsHelper)) {
            self.code.waits = true;
            self.effects.waits += 1;
        }
        self.emit(Op::Collective(collective), span);
        collective.dst
    }

    fn texture(&mut self, op: TextureOp, (image, slots): (Type, &[Slot]), ty: Type, span: Span) -> Slot {
        let Type::Resource(resource) = image else { unreachable!("the image comes first") };
        let texture = self.types.texture(resource).expect("it holds texels");
        let mut operands = op.operands(slots.iter().copied());
        if let Some(value) = operands.coordinate.filter(|_| op.takes_derivatives()) {
            let count = texture.shape.rank().into();
            operands.gradients = Some([false, true].map(|is_vertical| {
                let (action, dst) =
                    (Together::Derivative(Derivative { is_vertical, grain: Grain::Either }), self.allocate(count));
                self.collective(Collective { action, scalar: Scalar::F32, count, dst, value, other: 0 }, span)
            }));
        }
        let (dst, count) = (self.temporary(ty), self.size(ty));
        self.effects.accesses += 1;
        self.emit(Op::Texture(Box::new(TextureCall { op, texture, operands, dst, count })), span);
        dst
    }
}
