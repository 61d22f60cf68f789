//! The level of detail.

use std::f64::consts::SQRT_2;

use hlslsmith_hlsl::case::sampler::Filter;

use super::{Lookup, Real, SUBLEVELS, cube};
use crate::number::Bounds;

/// Stands for the logarithm of 0.
const FAR_BELOW: f64 = -1000.0;
/// A device may clamp a greater bias.
const MOST_BIAS: f64 = 15.0;

impl Lookup<'_> {
    /// Before it is clamped. It is `given`, or comes from the `gradients`.
    pub fn level_of_detail(&self, given: Option<Real>, gradients: Option<[[Real; 4]; 2]>, bias: Option<Real>) -> Real {
        let base = gradients.map_or(given.unwrap_or(Real::exact(0.0)), |gradients| {
            let [across, down] = gradients.map(|gradient| self.scale(gradient));
            let logarithm = across.with(down, f64::max).map(|scale| scale.log2().max(FAR_BELOW));
            let is_vanishing = logarithm.bounds.low == FAR_BELOW;
            let low = if is_vanishing { f64::from(f32::MIN) } else { logarithm.bounds.low - SUBLEVELS.recip() };
            Real { bounds: Bounds::around([low, logarithm.bounds.high + SUBLEVELS.recip()]), ..logarithm }
        });
        let bias = bias.unwrap_or(Real::exact(0.0)).map(|bias| bias + f64::from(self.sampler.bias));
        base.with(bias.or(bias.map(|bias| bias.clamp(-MOST_BIAS, MOST_BIAS))), |base, bias| base + bias)
    }

    /// How many texels a step to the next pixel covers. Vulkan lets a device take more, and take the longest side alone.
    fn scale(&self, gradient: [Real; 4]) -> Real {
        let gradient = if self.grid.shape.is_cube() { cube::on_face(self.coordinate, gradient) } else { gradient };
        let steps = (0..self.grid.spatial_rank())
            .map(|axis| gradient[axis].map(|step| step * f64::from(self.grid.sides[axis])));
        let (squares, least, sum) = steps.fold((0.0, 0.0, 0.0), |(squares, least, sum): (f64, f64, f64), step| {
            let size = step.bounds.abs();
            (squares + step.likely * step.likely, least.max(size.low), sum + size.high)
        });
        Real { likely: squares.sqrt(), bounds: Bounds::around([least, SQRT_2 * sum]) }
    }

    pub(super) fn clamped(&self, detail: Real, least: Option<Real>) -> Real {
        let least =
            least.unwrap_or(Real::exact(f64::from(f32::MIN))).map(|least| least.max(self.sampler.min_lod.into()));
        let most = f64::from(self.sampler.max_lod);
        let clamped = detail.map(|detail| detail.min(most)).with(least, f64::max);
        if least.bounds.high > most { Real { bounds: Bounds::ANY, ..clamped } } else { clamped }
    }

    pub(super) fn within_levels(&self, detail: f64) -> f64 {
        detail.max(0.0).min((self.grid.levels - 1).into())
    }

    /// The level that a sample would read. Where only one is read, Vulkan rounds this and Direct3D does not.
    pub fn level_read(&self, detail: Real) -> Real {
        let level = self.clamped(detail, None).map(|detail| self.within_levels(detail));
        if self.sampler.between_levels == Filter::Nearest { level.or(level.map(f64::round)) } else { level }
    }
}
