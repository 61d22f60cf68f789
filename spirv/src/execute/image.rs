//! Runs image instructions. The dispatch, not the module's format, says how texels are stored.

use rspirv::spirv::Dim;

use super::cell::{Cell, Lane, Widths};
use super::code::{Register, Space, Texel};
use super::machine::Machine;
use super::memory::Place;
use super::race::Touch;
use super::{Halt, float, integer, trap};
use crate::module::{Class, Image, sign_extend};
use crate::{Channel, Component, ExecutionError, Shape, Texels, TrapKind};

fn mismatch(detail: String) -> Halt {
    ExecutionError::Mismatch(detail).into()
}

/// What converts between a stored component and the module's scalar, in either direction.
fn conversion(texel: &Texel, stored: Component) -> Result<Lane, Halt> {
    let same_width = stored.size() as u32 * 8 == texel.width;
    Ok(match (stored, texel.class) {
        (Component::F16 | Component::F32 | Component::F64, Class::Float) if same_width => integer::ZERO_EXTEND,
        (Component::F16 | Component::F32 | Component::F64, Class::Float) => float::CONVERT,
        (Component::I16 | Component::I32 | Component::I64, Class::Int) => integer::SIGN_EXTEND,
        (Component::U16 | Component::U32 | Component::U64, Class::Int) => integer::ZERO_EXTEND,
        _ => return Err(mismatch(format!("the module takes {stored:?} texels for another kind of number"))),
    })
}

fn convert(lane: Lane, cell: Cell, from: u32, to: u32) -> Cell {
    lane(&[cell, Cell::ZERO, Cell::ZERO, Cell::ZERO], Widths::converting(from, to)).cut_to(to)
}

impl Machine<'_> {
    /// With the index of its buffer.
    pub fn texels(&self, handle: Cell, image: Image) -> Result<(usize, Texels), Halt> {
        let found = match self.storage.locate(handle, Space::Bindings, false)? {
            Place::Bytes { buffer, .. } => {
                self.storage.dispatch.resources.get(buffer).map(|it| (buffer, it.shape, it.bytes.len()))
            }
            Place::Shared { .. } => None,
        };
        match found {
            Some((buffer, Shape::Texels(texels), length)) if texels.fills(image.shrinking(), length) => {
                Ok((buffer, texels))
            }
            _ => Err(mismatch("the bytes of an image are not its texels".into())),
        }
    }

    /// Points to the first byte of a texel; the pointer has strayed if the texel does not exist.
    fn find_texel(&self, registers: &[Cell], texel: &Texel, instruction: u32) -> Result<(Cell, Texels), Halt> {
        let image = registers[texel.image as usize];
        let ((_, texels), shrinking) = (self.texels(image, texel.shape)?, texel.shape.shrinking());
        let within = |register: Register, extent: u32| {
            let index =
                sign_extend(registers[register as usize].defined().ok_or(Cell::UNDEFINED)?, texel.coordinate_width);
            u32::try_from(index).ok().filter(|&index| index < extent).ok_or(Cell::strayed(instruction, index))
        };
        let number = within(texel.level, texels.levels).and_then(|level| {
            let extent = texels.extent_at(shrinking, level);
            let in_level = (0..texel.shape.coordinates()).rev().try_fold(0, |number, axis| {
                let side = extent[axis as usize];
                within(texel.coordinate + axis, side).map(|index| number * u64::from(side) + u64::from(index))
            });
            Ok(texels.before(shrinking, level) + in_level?)
        });
        let number = match number {
            Ok(number) => number,
            Err(pointer) => return Ok((pointer, texels)),
        };
        let offset = number.saturating_mul(u64::from(texels.components) * texels.component.size() as u64);
        let offset = u32::try_from(offset).map_err(|_| trap(TrapKind::OutOfBounds, "the texel lies past 4 GiB"))?;
        Ok((Cell::new(image.bits | u64::from(offset)), texels))
    }

    pub fn texel_pointer(&self, registers: &[Cell], texel: &Texel, instruction: u32) -> Result<Cell, Halt> {
        let (pointer, texels) = self.find_texel(registers, texel, instruction)?;
        conversion(texel, texels.component)?;
        if texels.component.size() as u32 * 8 != texel.width {
            return Err(mismatch(format!("a pointer to {} bits cannot point into {texels:?}", texel.width)));
        }
        Ok(pointer)
    }

    pub fn read_texel(
        &mut self,
        registers: &mut [Cell],
        (to, count): (Register, u32),
        texel: &Texel,
        instruction: u32,
    ) -> Result<(), Halt> {
        let (pointer, texels) = self.find_texel(registers, texel, instruction)?;
        let start = self.storage.locate(pointer, Space::Bindings, false)?;
        let (lane, size) = (conversion(texel, texels.component)?, texels.component.size() as u32);
        let one = if texel.class == Class::Float { float::encode(1.0, texel.width) } else { 1 };
        for component in 0..count {
            registers[(to + component) as usize] = if component < texels.components {
                let stored = self.storage.read(start.advanced(component * size), size as usize, Touch::Read)?;
                convert(lane, stored, size * 8, texel.width)
            } else {
                Cell::new(if component == 3 { one } else { 0 })
            };
        }
        Ok(())
    }

    pub fn write_texel(
        &mut self,
        registers: &[Cell],
        (from, count): (Register, u32),
        texel: &Texel,
        instruction: u32,
    ) -> Result<(), Halt> {
        let (pointer, texels) = self.find_texel(registers, texel, instruction)?;
        let start = self.storage.locate(pointer, Space::Bindings, true)?;
        let (lane, size) = (conversion(texel, texels.component)?, texels.component.size() as u32);
        for component in 0..texels.components {
            let value = if component < count { registers[(from + component) as usize] } else { Cell::UNDEFINED };
            let mut stored = convert(lane, value, texel.width, size * 8);
            if texels.channel != Channel::Whole {
                stored = stored
                    .defined()
                    .map_or(Cell::UNDEFINED, |bits| Cell::new(texels.channel.widen(texels.channel.narrow(bits))));
            }
            self.storage.write(start.advanced(component * size), size as usize, stored, Touch::Write)?;
        }
        Ok(())
    }

    pub fn image_size(&self, image: Cell, shape: Image, level: Cell, size: &mut [Cell]) -> Result<(), Halt> {
        let (_, texels) = self.texels(image, shape)?;
        size.fill(Cell::UNDEFINED);
        if let Some(level) = level.defined().filter(|&level| level < texels.levels.into()) {
            let mut extent = texels.extent_at(shape.shrinking(), level as u32);
            extent[2] /= if shape.dim == Dim::DimCube { 6 } else { 1 };
            size.iter_mut().zip(extent).for_each(|(cell, length)| *cell = Cell::new(length.into()));
        }
        Ok(())
    }
}
