//! Samples, gathers and levels of detail, by Vulkan's equations and without a device's rounding.

use rspirv::spirv::Dim;

use super::cell::Cell;
use super::code::{Filtering, Lookup, Register};
use super::machine::Machine;
use super::{Halt, float};
use crate::module::{Class, Image, sign_extend};
use crate::{AddressMode, Component, Sampler, Texels};

type Vector = [f64; 4];

/// An image with a sampler, and what one instruction says of every texel that it reads.
struct View<'a> {
    image: Image,
    texels: Texels,
    bytes: &'a [u8],
    sampler: Sampler,
    reference: Option<f64>,
    offset: [i64; 3],
}

/// Where to look, with sides from 0 to 1. `layer` counts a cube's faces too.
#[derive(Clone, Copy)]
struct Point {
    at: [f64; 3],
    layer: u32,
}

impl Machine<'_> {
    pub fn look_up(&self, registers: &mut [Cell], lookup: &Lookup) -> Result<(), Halt> {
        let handle = registers[lookup.image as usize];
        let (buffer, texels) = self.texels(handle, lookup.shape)?;
        let sampler = self.storage.sampler(handle)?;

        let bytes = &self.storage.buffers[buffer].bytes;
        let view = View { image: lookup.shape, texels, bytes, sampler, reference: None, offset: [0; 3] };
        let results = view.answer(registers, lookup);
        for component in 0..lookup.result.count {
            registers[(lookup.to + component) as usize] = results.map_or(Cell::UNDEFINED, |results| {
                let (number, width) = (results[component as usize], lookup.result.width);
                let is_float = lookup.result.class == Class::Float;
                Cell::new(if is_float { float::encode(number, width) } else { number as i64 as u64 }).cut_to(width)
            });
        }
        Ok(())
    }
}

fn floats(registers: &[Cell], first: Register, count: u32) -> Option<Vector> {
    let mut vector = [0.0; 4];
    for (number, cell) in vector.iter_mut().zip(&registers[first as usize..][..count as usize]) {
        *number = float::decode(cell.defined()?, 32);
    }
    Some(vector)
}

/// The face that a direction points at. Gives what turns a vector into that face's `s`, `t` and outward axes.
fn face_axes([x, y, z, _]: Vector) -> (u32, fn(Vector) -> [f64; 3]) {
    match (z.abs() >= x.abs().max(y.abs()), y.abs() >= x.abs()) {
        (true, _) if z >= 0.0 => (4, |[x, y, z, _]| [x, -y, z]),
        (true, _) => (5, |[x, y, z, _]| [-x, -y, -z]),
        (_, true) if y >= 0.0 => (2, |[x, y, z, _]| [x, z, y]),
        (_, true) => (3, |[x, y, z, _]| [x, -z, -y]),
        _ if x >= 0.0 => (0, |[x, y, z, _]| [-z, -y, x]),
        _ => (1, |[x, y, z, _]| [z, -y, -x]),
    }
}

fn on_cube(direction: Vector) -> Point {
    let (layer, turn) = face_axes(direction);
    let [s, t, out] = turn(direction);
    Point { at: [0.5 * s / out + 0.5, 0.5 * t / out + 0.5, 0.0], layer }
}

/// The direction of a point in a face's plane, whose sides run from -1 to 1.
fn direction_of(face: u32, s: f64, t: f64) -> Vector {
    match face {
        0 => [1.0, -t, -s, 0.0],
        1 => [-1.0, -t, s, 0.0],
        2 => [s, 1.0, t, 0.0],
        3 => [s, -1.0, -t, 0.0],
        4 => [s, -t, 1.0, 0.0],
        _ => [-s, -t, -1.0, 0.0],
    }
}

fn mix(near: Vector, far: Vector, share: f64) -> Vector {
    if share == 0.0 { near } else { std::array::from_fn(|at| near[at] * (1.0 - share) + far[at] * share) }
}

impl View<'_> {
    /// `None` if an operand is undefined.
    fn answer(mut self, registers: &[Cell], lookup: &Lookup) -> Option<Vector> {
        let scalar = |operand: Option<Register>| match operand {
            Some(first) => floats(registers, first, 1).map(|vector| Some(vector[0])),
            None => Some(None),
        };
        let (rank, coordinate) = (self.image.directions(), floats(registers, lookup.coordinate, lookup.coordinates)?);
        self.reference = scalar(lookup.reference)?;
        if let Some(first) = lookup.offset {
            for axis in 0..self.image.shrinking() {
                self.offset[axis] = sign_extend(registers[first as usize + axis].defined()?, 32);
            }
        }
        let mut detail = scalar(lookup.level)?.unwrap_or(0.0);
        if let Some([across, down]) = lookup.gradients {
            let scale = |first| Some(self.footprint(coordinate, floats(registers, first, rank)?));
            detail = scale(across)?.max(scale(down)?).log2().max(f32::MIN.into());
        }
        detail += scalar(lookup.bias)?.unwrap_or(0.0) + f64::from(self.sampler.bias);
        let least = scalar(lookup.least)?.unwrap_or(f64::MIN).max(self.sampler.min_lod.into());
        let clamped = detail.min(self.sampler.max_lod.into()).max(least);
        let (level, point) = (clamped.max(0.0).min((self.texels.levels - 1).into()), self.point(coordinate));
        let is_linear = if clamped > 0.0 { self.sampler.minifies_linearly } else { self.sampler.magnifies_linearly };
        let level = if self.sampler.blends_levels { level } else { (level + 0.5).ceil() - 1.0 };
        Some(match lookup.filtering {
            Filtering::Detail => [level, detail, 0.0, 0.0],
            Filtering::Gather(component) => {
                let component = registers[component as usize].defined().filter(|&component| component < 4)?;
                let [x, y, _] = self.scaled(point, 0).map(|at| (at - 0.5).floor() as i32 as i64);
                let corners = [[x, y + 1, 0], [x + 1, y + 1, 0], [x + 1, y, 0], [x, y, 0]];
                corners.map(|corner| self.texel(corner, point.layer, 0)[component as usize])
            }
            Filtering::Sample => {
                let [near, far] =
                    [level.floor(), level.ceil()].map(|level| self.filter(point, level as u32, is_linear));
                mix(near, far, level.fract())
            }
        })
    }

    fn point(&self, coordinate: Vector) -> Point {
        let (is_cube, [x, y, z, _]) = (self.image.dim == Dim::DimCube, coordinate);
        let mut point = if is_cube { on_cube(coordinate) } else { Point { at: [x, y, z], layer: 0 } };
        if self.image.arrayed {
            let faces = if is_cube { 6 } else { 1 };
            let last = (self.texels.extent[self.image.shrinking()] / faces).saturating_sub(1);
            point.layer += faces * (coordinate[self.image.directions() as usize].round_ties_even() as u32).min(last);
        }
        point
    }

    /// In texels of the first level, the length of a step of the coordinate.
    fn footprint(&self, coordinate: Vector, mut step: Vector) -> f64 {
        if self.image.dim == Dim::DimCube {
            let turn = face_axes(coordinate).1;
            let ([s, t, out], [ds, dt, outward]) = (turn(coordinate), turn(step));
            let change = |at: f64, by: f64| 0.5 * (by * out - at * outward) / (out * out);
            step = [change(s, ds), change(t, dt), 0.0, 0.0];
        }
        let sides = self.texels.extent.into_iter().take(self.image.shrinking());
        sides.zip(step).map(|(side, step)| (f64::from(side) * step).powi(2)).sum::<f64>().sqrt()
    }

    /// In texels of a level.
    fn scaled(&self, point: Point, level: u32) -> [f64; 3] {
        let extent = self.texels.extent_at(self.image.shrinking(), level);
        std::array::from_fn(|axis| point.at[axis] * f64::from(extent[axis]) + self.offset[axis] as f64)
    }

    fn filter(&self, point: Point, level: u32, is_linear: bool) -> Vector {
        let at = self.scaled(point, level).map(|at| if is_linear { at - 0.5 } else { at });
        let (first, shares) = (at.map(|at| at.floor() as i32 as i64), at.map(|at| at - at.floor()));
        self.blend(first, &shares[..if is_linear { self.image.shrinking() } else { 0 }], point.layer, level)
    }

    /// Interpolates along as many axes as there are `shares`.
    fn blend(&self, first: [i64; 3], shares: &[f64], layer: u32, level: u32) -> Vector {
        let Some((&share, rest)) = shares.split_last() else { return self.texel(first, layer, level) };
        let mut next = first;
        next[rest.len()] += 1;
        mix(self.blend(first, rest, layer, level), self.blend(next, rest, layer, level), share)
    }

    fn texel(&self, at: [i64; 3], layer: u32, level: u32) -> Vector {
        let (rank, Texels { component, components, .. }) = (self.image.shrinking(), self.texels);
        let extent = self.texels.extent_at(rank, level).map(i64::from);
        let place = self.wrap(at, layer, extent).filter(|place| (0..3).all(|axis| place[axis] < extent[axis]));
        let number = place
            .map(|[x, y, z]| self.texels.before(rank, level) as usize + ((z * extent[1] + y) * extent[0] + x) as usize);
        // Three components stand for a format of four, so the border is transparent.
        let mut vector = [0.0, 0.0, 0.0, if number.is_none() && components == 3 { 0.0 } else { 1.0 }];
        for (index, value) in vector.iter_mut().enumerate().take(components as usize) {
            let start = |number| (number * components as usize + index) * component.size();
            *value = number.map_or(0.0, |number| stored(component, &self.bytes[start(number)..][..component.size()]));
        }
        let Some(reference) = self.reference else { return vector };
        let bit = reference.partial_cmp(&vector[0]).map_or(0, |order| 1 << (order as i8 + 1));
        [(self.sampler.comparison & bit != 0).into(); 4]
    }

    /// The texel that stands for `at`, with its layer as the next coordinate. `None` for the border.
    fn wrap(&self, at: [i64; 3], layer: u32, extent: [i64; 3]) -> Option<[i64; 3]> {
        if self.image.dim == Dim::DimCube {
            let centre = |at: i64| (2 * at.clamp(-1, extent[0]) + 1) as f64 / extent[0] as f64 - 1.0;
            let point = on_cube(direction_of(layer % 6, centre(at[0]), centre(at[1])));
            let [x, y, _] = point.at.map(|at| ((at * extent[0] as f64) as i64).clamp(0, extent[0] - 1));
            return Some([x, y, (layer / 6 * 6 + point.layer).into()]);
        }
        let (rank, mut place) = (self.image.shrinking(), [0; 3]);
        place.iter_mut().skip(rank).take(1).for_each(|next| *next = layer.into());
        for axis in 0..rank {
            let (at, side) = (at[axis], extent[axis]);
            place[axis] = match self.sampler.address {
                AddressMode::Repeat => at.rem_euclid(side),
                AddressMode::Mirror => at.rem_euclid(2 * side).min((-1 - at).rem_euclid(2 * side)),
                AddressMode::Clamp => at.clamp(0, side - 1),
                AddressMode::MirrorOnce => at.max(-1 - at).min(side - 1),
                AddressMode::Border => Some(at).filter(|at| (0..side).contains(at))?,
            };
        }
        Some(place)
    }
}

fn stored(component: Component, bytes: &[u8]) -> f64 {
    let (bits, width) = (crate::dispatch::number(bytes), 8 * bytes.len() as u32);
    match component {
        Component::F16 | Component::F32 | Component::F64 => float::decode(bits, width),
        Component::I16 | Component::I32 | Component::I64 => sign_extend(bits, width) as f64,
        Component::U16 | Component::U32 | Component::U64 => bits as f64,
    }
}
