//! The methods of textures, and what a format keeps of a texel.

use hlslsmith_hlsl::case::{Extent, Grid};
use hlslsmith_hlsl::library::Channel;
use hlslsmith_hlsl::program::{Lod, TextureAction};
use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use super::address::overrun_of;
use super::race::Access;
use crate::cell::Cell;
use crate::code::{Slot, TextureCall};
use crate::number::{self, Bounds, Estimate, integer_value, mask};
use crate::sampling::{Lookup, Real};
use crate::{Gap, Stop, Undefined};

/// What Direct3D allows an offset to be, and one of a gather.
const OFFSETS: [std::ops::Range<i32>; 2] = [-8..8, -32..32];
/// About what filtering costs.
const STEPS: u64 = 40;

impl Machine<'_> {
    pub(super) fn texture(&mut self, call: &TextureCall) -> Result<(), Stop> {
        let object = self.object(call.operands.image)?;
        let Extent::Texels(grid) = self.case.objects[object].extent else {
            unreachable!("a typed buffer has no such method")
        };
        let reads =
            matches!(call.op.action, TextureAction::Fetch | TextureAction::Sample(_) | TextureAction::Gather(_));
        self.uses[object].is_compared |= call.op.compares;
        self.uses[object].is_read |= reads && !call.op.compares;
        let results = match call.op.action {
            TextureAction::Levels => Ok([Cell::new(grid.levels.into()); 4]),
            TextureAction::Size => self.texture_size(call, grid)?,
            TextureAction::Fetch => self.fetch(call, object, grid)?,
            _ => {
                let sampler = call.operands.sampler.map_or(Ok(object), |sampler| self.object(sampler))?;
                self.filter(call, [object, sampler], grid)
            }
        };
        let results = results.unwrap_or_else(|unspecified| [unspecified; 4]);
        (call.dst..call.dst + call.count).zip(results).for_each(|(dst, result)| self.set(dst, result));
        Ok(())
    }

    fn integer(&self, slot: Option<Slot>) -> Result<i32, Stop> {
        slot.map_or(Ok(0), |slot| Ok(self.ledger.definite(self.get(slot), "a texel")? as i32))
    }

    /// Like the next two, fails with a value that is unspecified.
    fn texture_size(&mut self, call: &TextureCall, grid: Grid) -> Result<Result<[Cell; 4], Cell>, Stop> {
        let level = self.integer(call.operands.level)? as u32;
        if level >= grid.levels {
            return Ok(Err(self.ledger.unspecified(Undefined::OutOfBounds, "the image has no such level")));
        }
        let [width, height, depth] = grid.sides_at(level);
        Ok(Ok(
            [width, height, if grid.shape.is_cube() { depth / 6 } else { depth }, 0].map(|side| Cell::new(side.into()))
        ))
    }

    fn offset(&mut self, call: &TextureCall, grid: Grid) -> Result<[i32; 3], Cell> {
        let (mut offset, allowed) = ([0; 3], &OFFSETS[usize::from(matches!(call.op.action, TextureAction::Gather(_)))]);
        for (axis, offset) in (0..).zip(&mut offset[..grid.spatial_rank()]) {
            *offset = self.integer(call.operands.offset.map(|first| first + axis)).unwrap_or(i32::MAX);
        }
        let is_allowed = offset.iter().all(|offset| allowed.contains(offset));
        is_allowed
            .then_some(offset)
            .ok_or_else(|| self.ledger.unspecified(Undefined::BadOperand, "the offset is out of range"))
    }

    fn fetch(&mut self, call: &TextureCall, object: usize, grid: Grid) -> Result<Result<[Cell; 4], Cell>, Stop> {
        let (level, mut at) = (self.integer(call.operands.level)? as u32, [0; 3]);
        let offset = match self.offset(call, grid) {
            Ok(offset) => offset,
            Err(unspecified) => return Ok(Err(unspecified)),
        };
        let sides = grid.sides_at(level);
        for axis in 0..grid.rank() {
            at[axis] = self
                .integer(call.operands.coordinate.map(|first| first + axis as u32))?
                .wrapping_add(offset[axis]) as u32;
            let overrun = &mut self.uses[object].overrun[axis];
            *overrun = overrun_of(*overrun, at[axis].into(), grid.sides[axis]);
        }
        if level >= grid.levels || at.iter().zip(sides).any(|(&at, side)| at >= side) {
            if self.case.header.allows_undefined {
                return Ok(Err(self.out_of_bounds()));
            }
            let (name, at) = (&self.case.objects[object].name, &at.map(|at| at as i32)[..grid.rank()]);
            return Err(self
                .ledger
                .stop(Undefined::OutOfBounds, format!("`{name}` has no texel {at:?} in level or sample {level}")));
        }
        let texel = grid.start_of(level) as u32 + (at[2] * sides[1] + at[1]) * sides[0] + at[0];
        let (start, mut cells) = (self.map.blocks[object].start + texel * call.count, [Cell::new(0); 4]);
        if self.thread.is_helper && call.texture.is_writable() {
            return Ok(Err(self.no_value()));
        }
        self.touch(start, call.count, Access::Read)?;
        for (index, cell) in (start..start + call.count).zip(&mut cells) {
            *cell = self.read(index, u64::MAX)?;
        }
        Ok(Ok(cells))
    }

    /// `count` floats, and zeros after them.
    fn reals(&mut self, first: Slot, count: u8) -> Result<[Real; 4], Cell> {
        let mut reals = [Real::exact(0.0); 4];
        for (slot, real) in (first..).zip(&mut reals[..count.into()]) {
            let cell = self.get(slot);
            if !cell.mark.is_number() {
                return Err(self.ledger.derived(cell.mark));
            }
            let estimate = Estimate::settled(Scalar::F32, number::read_as(&self.ledger, Scalar::F32, cell));
            *real = Real { likely: estimate.likely, bounds: estimate.bounds() };
        }
        Ok(reals)
    }

    fn filter(&mut self, call: &TextureCall, [object, sampler]: [usize; 2], grid: Grid) -> Result<[Cell; 4], Cell> {
        let (TextureCall { op, texture, operands, .. }, shape) = (call, grid.shape);
        let is_query = matches!(op.action, TextureAction::LevelOfDetail { .. });
        let mut one = |slot: Option<Slot>| slot.map(|slot| self.reals(slot, 1).map(|reals| reals[0])).transpose();
        let (reference, level, clamp) = (one(operands.reference)?, one(operands.level)?, one(operands.clamp)?);
        let coordinates = if is_query { shape.rank() } else { shape.coordinates() };
        let coordinate = self.reals(operands.coordinate.expect("a filter has one"), coordinates)?;
        let gradients = match operands.gradients {
            Some([across, down]) => Some([self.reals(across, shape.rank())?, self.reals(down, shape.rank())?]),
            None => None,
        };
        let (offset, case) = (self.offset(call, grid)?, self.case);

        self.steps += STEPS;
        let (scalar, components, texels) =
            (texture.scalar, usize::from(texture.components), &case.objects[object].initial);
        let value =
            |bits| if scalar.is_float() { number::decode(scalar, bits) } else { integer_value(scalar, bits) as f64 };
        let lookup = Lookup {
            grid,
            sampler: case.objects[sampler].sampler.expect("it is a sampler, or has one in it"),
            texel: &|index, component| value(texels[index * components + component]),
            components,
            epsilon: number::Precision::of(scalar).epsilon,
            coordinate,
            reference,
            offset,
        };
        let (given, bias) = if op.action == TextureAction::Sample(Lod::Given) { (level, None) } else { (None, level) };
        let detail = || lookup.level_of_detail(given, gradients, bias);
        let results = match op.action {
            TextureAction::Gather(component) => lookup.gather(component.into()),
            TextureAction::LevelOfDetail { is_clamped: false } => [detail(); 4],
            TextureAction::LevelOfDetail { is_clamped: true } => [lookup.level_read(detail()); 4],
            _ => lookup.sample(detail(), clamp),
        };
        let is_single = is_query || op.compares && !matches!(op.action, TextureAction::Gather(_));
        let scalar = if is_single { Scalar::F32 } else { scalar };
        Ok(results.map(|Real { likely, bounds }| match scalar.is_float() {
            true => Estimate::new(scalar, likely, bounds).cell(),
            false => self.whole(scalar, likely, bounds),
        }))
    }

    fn whole(&self, scalar: Scalar, likely: f64, bounds: Bounds) -> Cell {
        if !bounds.is_point() {
            self.ledger.open(Gap::Rounding);
        }
        Cell::new(likely as i64 as u64 & mask(scalar))
    }

    /// The `count` cells from `start` on have just been stored to.
    pub(super) fn keep(&mut self, start: u32, count: u32) {
        let Some(object) = self.map.object_at(start).map(|at| &self.case.objects[at]) else { return };
        let (Some((scalar, _)), false) =
            (object.ty.numeric(), object.channel == Channel::Whole || self.thread.is_helper)
        else {
            return;
        };
        for cell in start as usize..(start + count) as usize {
            let value = number::read_as(&self.ledger, scalar, self.cells[cell]);
            self.cells[cell] = number::kept(&mut self.ledger, object.channel, scalar, value);
        }
    }
}
