//! How the scalars of an object lie in the bytes of a pipeline's buffer.

use std::ops::Range;

use hlslsmith_hlsl::case::{Extent, Grid, Home, Object};
use hlslsmith_hlsl::layout::{Layout, LayoutRules, Memory, Slot};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::types::{Scalar, Texture};

use super::Error;
use super::data::number;
use super::pipeline::Buffer;

/// Where the scalars of one element of a buffer lie, and the stride between elements.
pub fn element_slots(program: &Program, object: &Object, rules: LayoutRules) -> (Vec<Slot>, u32) {
    let (types, options) = (&program.types, &Options { layout: rules, ..program.options.clone() });
    let whole = |memory| {
        let layout = Layout::of(types, object.ty, memory, options);
        let size = layout.size.next_multiple_of(4);
        (layout, size)
    };
    let (layout, stride) = match object.home {
        Home::Descriptor(..) if object.extent == Extent::Single => whole(Memory::Constant),
        Home::Descriptor(..) => Layout::of_element(types, object.ty, options),
        _ => whole(Memory::Storage),
    };
    (layout.slots(types, object.ty), stride.max(1))
}

pub struct Shape {
    slots: Vec<Slot>,
    stride: usize,
    /// How many components of a texel the format lacks.
    pub absent: usize,
    /// For each of the object's elements, the buffer's.
    order: Vec<usize>,
    /// As a `size` line gives it; empty for constants.
    pub size: Vec<u32>,
}

impl Shape {
    pub fn single((slots, stride): (Vec<Slot>, u32)) -> Shape {
        Shape { slots, stride: stride as usize, absent: 0, order: vec![0], size: Vec::new() }
    }

    /// For `length` bytes.
    pub fn of(
        program: &Program,
        (object, texture): (&Object, Option<Texture>),
        rules: LayoutRules,
        buffer: &Buffer,
        length: usize,
    ) -> Result<Shape, Error> {
        let mut shape = match texture {
            Some(Texture { scalar, .. }) if buffer.format.bytes() != scalar.bytes() as usize => {
                return Err(Error::Unsupported(format!("the texels of `{}` are stored in another width", buffer.name)));
            }
            Some(Texture { scalar, components, .. }) => {
                let channels = buffer.channels.unwrap_or(1).clamp(1, 4);
                let slots =
                    (0..channels.min(components.into())).map(|index| Slot { offset: index * scalar.bytes(), scalar });
                Shape {
                    absent: u32::from(components).saturating_sub(channels) as usize,
                    ..Shape::single((slots.collect(), channels * scalar.bytes()))
                }
            }
            None => {
                let [given, vulkan] = [rules, LayoutRules::Relaxed].map(|rules| element_slots(program, object, rules));
                Shape::single(if buffer.stride == Some(vulkan.1) && given.1 != vulkan.1 { vulkan } else { given })
            }
        };
        let count = length.div_ceil(shape.stride).max(1);
        match (object.extent, &buffer.output_props) {
            (Extent::Single, _) => {}
            (Extent::Elements(_), _) => (shape.size, shape.order) = (vec![count as u32], (0..count).collect()),
            (Extent::Texels(_), None) => {
                return Err(Error::Malformed(format!("`{}` has no `OutputProps`", buffer.name)));
            }
            (Extent::Texels(grid), Some(given)) => {
                let mut grid = Grid {
                    sides: [given.width, given.height.unwrap_or(1), given.depth.unwrap_or(1)],
                    levels: given.mip_levels.unwrap_or(1),
                    ..grid
                };
                let layers = given.array_slices.unwrap_or(if grid.shape.is_cube() { 6 } else { 1 });
                let rank = grid.spatial_rank();
                grid.sides[rank..].iter_mut().zip([layers, 1]).for_each(|(side, count)| *side = count);
                if grid.sides.contains(&0) || !(1..=32).contains(&grid.levels) || grid.start_of(grid.levels) > count {
                    return Err(Error::Unsupported(format!(
                        "the data of `{}` is not that of all its texels",
                        buffer.name
                    )));
                }
                (shape.size, shape.order) =
                    (grid.numbers(), by_level(grid, if rank < 3 { layers as usize } else { 1 }));
            }
        }
        Ok(shape)
    }

    /// The bytes of each scalar of the object; `Err` with the number of a component that the format lacks.
    fn places(&self) -> impl Iterator<Item = Result<(Range<usize>, Scalar), usize>> {
        self.order.iter().flat_map(move |element| {
            let stored = self.slots.iter().map(move |slot| {
                let start = element * self.stride + slot.offset as usize;
                Ok((start..start + slot.scalar.bytes() as usize, slot.scalar))
            });
            stored.chain((self.slots.len()..self.slots.len() + self.absent).map(Err))
        })
    }

    /// `None` for a scalar that lies past the end.
    pub fn unpack<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Option<u64>> + 'a {
        self.places().map(|place| match place {
            Ok((range, scalar)) => {
                let bits = number(bytes.get(range.start..range.end.min(bytes.len())).filter(|it| !it.is_empty())?);
                Some(if scalar == Scalar::Bool { (bits != 0).into() } else { bits })
            }
            // A missing channel reads as 0, and a missing fourth one as 1.
            Err(3) if self.slots[0].scalar.is_float() => Some(self.slots[0].scalar.nearest(1.0)),
            Err(channel) => Some((channel == 3).into()),
        })
    }

    pub fn pack(&self, scalars: impl Iterator<Item = u64>, bytes: &mut [u8]) {
        for (range, bits) in self.places().zip(scalars).filter_map(|(place, bits)| Some((place.ok()?.0, bits))) {
            bytes
                .iter_mut()
                .take(range.end)
                .skip(range.start)
                .zip(bits.to_le_bytes())
                .for_each(|(byte, value)| *byte = value);
        }
    }
}

/// The suite lists all the levels of one layer before the next layer.
fn by_level(grid: Grid, layers: usize) -> Vec<usize> {
    let start = |level| grid.start_of(level) / layers;
    let of_layer = |level, layer| (start(level)..start(level + 1)).map(move |at| layer * start(grid.levels) + at);
    (0..grid.levels).flat_map(|level| (0..layers).flat_map(move |layer| of_layer(level, layer))).collect()
}
