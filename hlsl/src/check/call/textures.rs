//! Turns each method of a texture into a [`TextureOp`].

use super::meaning::{Typed, apply};
use crate::check::{Checker, Result};
use crate::features::Feature;
use crate::library::Binding;
use crate::program::{Expr, Intrinsic, Lod, TextureAction, TextureOp};
use crate::types::{Scalar, Texture, Type};

/// The action, and how many numbers come after the coordinate and any reference, before the offset.
fn filter_named(name: &str) -> Option<(TextureAction, usize)> {
    use TextureAction::*;
    Some(match &*name.replace("Cmp", "") {
        "Sample" => (Sample(Lod::Derived), 0),
        "SampleBias" => (Sample(Lod::Biased), 1),
        "SampleLevel" | "SampleLevelZero" => (Sample(Lod::Given), 1),
        "SampleGrad" => (Sample(Lod::Gradients), 2),
        "Gather" | "GatherRed" => (Gather(0), 0),
        "GatherGreen" => (Gather(1), 0),
        "GatherBlue" => (Gather(2), 0),
        "GatherAlpha" => (Gather(3), 0),
        "CalculateLevelOfDetail" => (LevelOfDetail { is_clamped: true }, 0),
        "CalculateLevelOfDetailUnclamped" => (LevelOfDetail { is_clamped: false }, 0),
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn texture_method(&mut self, call: Typed, texture: Texture, feature: Feature) -> Result<Expr> {
        let Typed { name, ty, span, .. } = call;
        let Some((action, levels)) = filter_named(name) else {
            return match name {
                "GetDimensions" => self.texture_size(call, texture),
                "Load" | "mips" | "sample" | "SubpassLoad" => Ok(self.fetch(call, texture)),
                _ => Ok(self.unrun_call(call, feature)),
            };
        };
        let (has_sampler, compares) = (texture.binding != Binding::CombinedImage, name.contains("Cmp"));
        let (required, is_at_zero) = (2 + usize::from(has_sampler) + usize::from(compares), name.ends_with("Zero"));
        let optional = call.arguments.len() + usize::from(is_at_zero) - required - levels;
        // With four offsets, Direct3D and Vulkan take different texels of each footprint.
        let is_filtered = matches!(action, TextureAction::Sample(_)) || compares;
        if optional > 2 || is_filtered && !texture.scalar.is_float() {
            return Ok(self.unrun_call(call, feature));
        }
        let (mut operands, _) = call.split();
        if is_at_zero {
            operands.insert(required, Expr::filled(0.0, Type::FLOAT, span));
        }
        let has_offset = optional > 0 && !texture.shape.is_cube();
        let op = TextureOp { action, has_sampler, compares, has_offset, has_clamp: optional > usize::from(has_offset) };
        Ok(apply(Intrinsic::Texture(op), operands, ty, span))
    }

    fn fetch(&mut self, call: Typed, texture: Texture) -> Expr {
        let (name, ty, span, mut steps) = (call.name, call.ty, call.span, Vec::new());
        let (count, (mut operands, _)) = (texture.shape.coordinates(), call.split());
        let coordinate = Type::vector_or_scalar(Scalar::I32, count);
        match name {
            "mips" | "sample" => operands.swap(1, 2),
            "SubpassLoad" => operands.insert(1, Expr::filled(0.0, coordinate, span)),
            _ if texture.has_levels() => {
                // The level is the last of the coordinates.
                let (image, both) = (operands.remove(0), operands.remove(0));
                let [image, both] = [image, both].map(|value| self.hold(&mut steps, value));
                operands.splice(0..0, [image, both.clone(), both.component(count.into())]);
            }
            _ => {}
        }
        if operands.len() == 2 {
            operands.push(Expr::filled(0.0, Type::INT, span));
        }
        let op = TextureOp { has_offset: operands.len() > 3, ..TextureOp::plain(TextureAction::Fetch) };
        let types = [operands[0].ty, coordinate, Type::INT, operands[operands.len() - 1].ty];
        let operands = operands.into_iter().zip(types).map(|(operand, ty)| operand.converted(ty)).collect();
        apply(Intrinsic::Texture(op), operands, ty, span).after(steps)
    }

    fn texture_size(&mut self, call: Typed, texture: Texture) -> Result<Expr> {
        let (span, mut steps, (values, places)) = (call.span, Vec::new(), call.split());
        let held = Vec::from_iter(values.into_iter().map(|value| self.hold(&mut steps, value)));
        let level = held.get(1).cloned().unwrap_or(Expr::uint(0, span));
        let count = texture.shape.coordinates() - u8::from(texture.shape.is_cube());
        let query = |action, operands, ty| apply(Intrinsic::Texture(TextureOp::plain(action)), operands, ty, span);
        let size = query(TextureAction::Size, vec![held[0].clone(), level], Type::vector_or_scalar(Scalar::U32, count));
        let size = self.hold(&mut steps, size);
        let sides = (0..count.into()).map(|axis| if count == 1 { size.clone() } else { size.clone().component(axis) });
        let levels = query(TextureAction::Levels, vec![held[0].clone()], Type::UINT);
        self.store_results(places, sides.chain([levels]), steps, span)
    }
}
