//! Filters textures by Vulkan's equations, and bounds what a device may give.
//!
//! A device may round a coordinate to [`SUBTEXELS`] steps a texel and a level of detail to [`SUBLEVELS`] steps a level.
//! Filtering is linear between the centres of texels, so its extremes lie at the ends of those ranges or at a centre.

mod cube;
mod level;

use hlslsmith_hlsl::case::sampler::{Address, Filter};
use hlslsmith_hlsl::case::{Grid, Sampler};

use crate::number::Bounds;

/// Direct3D promises so many, and so does every desktop device. Vulkan's least is 16.
const SUBTEXELS: f64 = 256.0;
const SUBLEVELS: f64 = 16.0;
/// A coordinate that may lie in more texels or layers than this gives a result of which nothing is known.
const WIDEST: f64 = 6.0;
/// The roundings of a filter's own arithmetic, and those of a coordinate on its way to texels.
const ROUNDINGS: f64 = 8.0;

/// A number that a device knows only roughly.
#[derive(Clone, Copy, Debug)]
pub struct Real {
    pub likely: f64,
    pub bounds: Bounds,
}

impl Real {
    pub fn exact(number: f64) -> Real {
        Real { likely: number, bounds: Bounds::point(number) }
    }

    /// Through a function that only rises or only falls.
    fn map(self, function: impl Fn(f64) -> f64) -> Real {
        Real { likely: function(self.likely), bounds: self.bounds.map(function) }
    }

    fn with(self, other: Real, function: impl Fn(f64, f64) -> f64) -> Real {
        Real { likely: function(self.likely, other.likely), bounds: self.bounds.with(other.bounds, function) }
    }

    /// It may also be `other`.
    fn or(self, other: Real) -> Real {
        Real { bounds: self.bounds.hull(other.bounds), ..self }
    }

    /// With the error of a few operations in single precision, unless it is a short binary fraction.
    fn computed(self, scale: f64) -> Real {
        let is_short = self.bounds.is_point() && (self.likely * SUBTEXELS).fract() == 0.0;
        let error = if is_short { 0.0 } else { ROUNDINGS * f64::from(f32::EPSILON) };
        Real { bounds: self.bounds.widened(|end| error * end.abs().max(scale)), ..self }
    }
}

type Colour = [Real; 4];

fn either(one: Colour, other: Colour) -> Colour {
    [0, 1, 2, 3].map(|at| one[at].or(other[at]))
}

fn unknown(colour: Colour) -> Colour {
    colour.map(|real| Real { bounds: Bounds::ANY, ..real })
}

/// One use of a texture with a sampler.
pub struct Lookup<'a> {
    pub grid: Grid,
    pub sampler: Sampler,
    /// A component of the texel with an index.
    pub texel: &'a dyn Fn(usize, usize) -> f64,
    pub components: usize,
    /// Of the type that the texels are kept in.
    pub epsilon: f64,
    pub coordinate: [Real; 4],
    pub reference: Option<Real>,
    pub offset: [i32; 3],
}

/// A point of one level, in texels.
#[derive(Clone, Copy)]
struct Spot {
    level: u32,
    /// With the face, for a cube.
    layer: u32,
    at: [f64; 3],
}

impl Lookup<'_> {
    /// At an unclamped level of detail, which may not go below `least`.
    pub fn sample(&self, detail: Real, least: Option<Real>) -> Colour {
        let Real { likely, bounds } = self.clamped(detail, least);
        let colour = self.at_detail(likely);
        if !bounds.is_bounded() {
            return unknown(colour);
        }
        // Between levels it is linear too, but which filter applies changes at 0.
        let Bounds { low, high } =
            bounds.snapped(|_| SUBLEVELS.recip()).map(|end| end.clamp(0.0, self.grid.levels.into()));
        let turns =
            (0..2 * self.grid.levels).map(|half| f64::from(half) / 2.0).filter(|turn| (low..=high).contains(turn));
        let sides = turns.flat_map(|turn| [turn, turn.next_up()]).filter(|&side| side <= high || side.fract() > 0.25);
        let others =
            [low, high].into_iter().chain(sides).filter(|&other| other != likely.clamp(0.0, self.grid.levels.into()));
        others.fold(colour, |all, other| either(all, self.at_detail(other)))
    }

    fn at_detail(&self, detail: f64) -> Colour {
        let Sampler { magnifies, minifies, between_levels, .. } = self.sampler;
        let (filter, level) = (if detail > 0.0 { minifies } else { magnifies }, self.within_levels(detail));
        let (first, share) = (level.floor() as u32, level.fract());
        match between_levels {
            Filter::Nearest => self.in_level((level - 0.5).ceil() as u32, filter),
            Filter::Linear if share == 0.0 => self.in_level(first, filter),
            Filter::Linear => {
                self.blended(&[(1.0 - share, self.in_level(first, filter)), (share, self.in_level(first + 1, filter))])
            }
        }
    }

    fn in_level(&self, level: u32, filter: Filter) -> Colour {
        self.over_spots(level, filter, |spot| match filter {
            Filter::Nearest => self.read(spot, spot.at.map(|at| at.floor() as i64)),
            Filter::Linear => {
                let corners = 1 << self.grid.spatial_rank();
                let weighted =
                    (0..corners).map(|corner| self.corner(spot, corner)).filter(|&(weight, _)| weight != 0.0);
                self.blended(&Vec::from_iter(weighted.map(|(weight, texel)| (weight, self.read(spot, texel)))))
            }
        })
    }

    /// A texel that a linear filter reads, and its weight. `corner` has a bit for each axis.
    fn corner(&self, spot: Spot, corner: u32) -> (f64, [i64; 3]) {
        let (mut weight, mut texel) = (1.0, [0; 3]);
        for (axis, texel) in texel.iter_mut().enumerate().take(self.grid.spatial_rank()) {
            let (is_far, from_centre) = (corner >> axis & 1 != 0, spot.at[axis] - 0.5);
            let share = from_centre - from_centre.floor();
            weight *= if is_far { share } else { 1.0 - share };
            *texel = (from_centre.floor() as i64).saturating_add(is_far.into());
        }
        (weight, texel)
    }

    pub fn gather(&self, component: usize) -> Colour {
        self.over_spots(0, Filter::Linear, |spot| {
            [2, 3, 1, 0].map(|corner| self.read(spot, self.corner(spot, corner).1)[component])
        })
    }

    /// The weights add up to 1. A device may round each of them too.
    fn blended(&self, parts: &[(f64, Colour)]) -> Colour {
        if let [(_, only)] = parts {
            return *only;
        }
        [0, 1, 2, 3].map(|at| {
            let add =
                |sum: Real, &(weight, colour): &(f64, Colour)| sum.with(colour[at], |sum, part| sum + weight * part);
            let sum = parts.iter().fold(Real::exact(0.0), add);
            let all = parts.iter().fold(sum, |all, (_, colour)| all.or(colour[at])).bounds;
            let near = sum.bounds.widened(|_| all.width() / SUBTEXELS).map(|end| end.max(all.low).min(all.high));
            Real { bounds: near.widened(|_| ROUNDINGS * self.epsilon * all.magnitude()), ..sum }
        })
    }

    /// What `read` gives at the likely spot of a level, bounded by what it gives wherever a device may take the spot to be.
    fn over_spots(&self, level: u32, filter: Filter, read: impl Fn(Spot) -> Colour) -> Colour {
        let (rank, sides, shape) = (self.grid.spatial_rank(), self.grid.sides_at(level), self.grid.shape);
        let (face, coordinate) = if shape.is_cube() { cube::project(self.coordinate) } else { (0, self.coordinate) };
        let (faces, layer) = (if shape.is_cube() { 6 } else { 1 }, self.coordinate[usize::from(shape.rank())]);
        let last = if shape.is_arrayed { f64::from(sides[rank] / faces - 1) } else { 0.0 };
        let layers = layer
            .map(f64::round_ties_even)
            .or(layer.map(|layer| (layer + 0.5).floor()))
            .map(|layer| layer.clamp(0.0, last));
        let axes = [0, 1, 2].map(|axis| match axis < rank {
            true => {
                let side = f64::from(sides[axis]);
                coordinate[axis].map(|at| at * side + f64::from(self.offset[axis])).computed(side)
            }
            false => Real::exact(0.5),
        });
        let spot = |layer: f64, at| Spot { level, layer: layer as u32 * faces + face, at };
        let mut colour = read(spot(layers.likely, axes.map(|axis| axis.likely)));
        if !axes.iter().chain([&layers]).all(|real| real.bounds.is_bounded() && real.bounds.width() <= WIDEST) {
            return unknown(colour);
        }
        let [xs, ys, zs] = axes.map(|axis| turning_points(axis.bounds, filter));
        if xs.len() * ys.len() * zs.len() > 1 || !layers.bounds.is_point() {
            for layer in layers.bounds.low as u32..=layers.bounds.high as u32 {
                let points = zs.iter().flat_map(|&z| ys.iter().map(move |&y| (y, z)));
                for at in points.flat_map(|(y, z)| xs.iter().map(move |&x| [x, y, z])) {
                    colour = either(colour, read(spot(layer.into(), at)));
                }
            }
        }
        colour
    }

    /// The texel at these coordinates, which may lie outside the level. It is compared, if there is a reference.
    fn read(&self, spot: Spot, texel: [i64; 3]) -> Colour {
        let (rank, sides) = (self.grid.spatial_rank(), self.grid.sides_at(spot.level));
        if self.grid.shape.is_cube() {
            let (face, first) = (spot.layer % 6, spot.layer - spot.layer % 6);
            let texels = cube::texels(face, [texel[0], texel[1]], sides[0]);
            let colours = Vec::from_iter(
                texels.into_iter().map(|[x, y, face]| self.stored(spot.level, Some([x, y, first + face]))),
            );
            return [0, 1, 2, 3].map(|at| {
                let mean = colours.iter().map(|colour| colour[at].likely).sum::<f64>() / colours.len() as f64;
                Real { likely: mean, ..colours.iter().fold(colours[0][at], |all, colour| all.or(colour[at])) }
            });
        }
        let mut at = [0; 3];
        if let Some(layer) = at.get_mut(rank) {
            *layer = spot.layer;
        }
        let is_inside = (0..rank)
            .all(|axis| wrapped(self.sampler.address, texel[axis], sides[axis]).map(|it| at[axis] = it).is_some());
        self.stored(spot.level, is_inside.then_some(at))
    }

    /// `None` is the border.
    fn stored(&self, level: u32, at: Option<[u32; 3]>) -> Colour {
        let [width, height, _] = self.grid.sides_at(level);
        let index = at.map(|[x, y, z]| self.grid.start_of(level) + ((z * height + y) * width + x) as usize);
        let colour = [0, 1, 2, 3].map(|component| match index {
            // Devices keep three components in a format of four, whose border has an alpha of its own.
            None if self.components == 3 => Real::exact(0.0),
            _ if component >= self.components => Real::exact((component == 3).into()),
            Some(index) => Real::exact((self.texel)(index, component)),
            None => Real::exact(0.0),
        });
        let Some(reference) = self.reference else { return colour };
        let (depth, comparison) = (colour[0].likely, self.sampler.comparison);
        let passes = |reference: f64| {
            let orders = [
                (comparison.less, reference < depth),
                (comparison.equal, reference == depth),
                (comparison.greater, reference > depth),
            ];
            f64::from(orders.contains(&(true, true)))
        };
        let at_depth = reference.bounds.contains(depth).then(|| Real::exact(passes(depth)));
        [at_depth.into_iter().fold(reference.map(passes), Real::or); 4]
    }
}

/// The coordinates at which a filter's result may be extreme.
fn turning_points(bounds: Bounds, filter: Filter) -> Vec<f64> {
    let Bounds { low, high } = bounds.snapped(|_| SUBTEXELS.recip());
    let centres = (low.floor() as i64..=high.floor() as i64).map(|texel| texel as f64 + 0.5);
    match filter {
        Filter::Nearest => centres.collect(),
        Filter::Linear if low == high => vec![low],
        Filter::Linear => centres.filter(|centre| low < *centre && *centre < high).chain([low, high]).collect(),
    }
}

/// `None` for the border.
fn wrapped(address: Address, texel: i64, side: u32) -> Option<u32> {
    let (side, mirrored) = (i64::from(side), |texel: i64| if texel < 0 { !texel } else { texel });
    let texel = match address {
        Address::Clamp => texel.clamp(0, side - 1),
        Address::Repeat => texel.rem_euclid(side),
        Address::Mirror => side - 1 - mirrored(texel.rem_euclid(2 * side) - side),
        Address::MirrorOnce => mirrored(texel).min(side - 1),
        Address::Border => texel,
    };
    (0..side).contains(&texel).then_some(texel as u32)
}
