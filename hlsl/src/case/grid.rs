//! The texels of an image.

use spirv::Dim;

use crate::library::ImageShape;
use crate::types::Texture;

const SIDE: u32 = 4;
const SAMPLES: u32 = 4;
const FACES: u32 = 6;

/// Texels go level by level, and in each along x first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub shape: ImageShape,
    /// Of the first level, with 1 for each dimension that it lacks. Layers and faces take the next dimension.
    pub sides: [u32; 3],
    /// Mip levels, or else samples.
    pub levels: u32,
}

impl Grid {
    /// What an image has where no `size` line speaks of it.
    pub(super) fn usual(shape: ImageShape) -> Grid {
        let mut grid = Grid { shape, sides: [1; 3], levels: if shape.is_multisampled { SAMPLES } else { 1 } };
        let rank = grid.rank();
        match shape.dim {
            Dim::DimSubpassData => {}
            Dim::DimCube => grid.sides = [SIDE, SIDE, FACES << u32::from(shape.is_arrayed)],
            _ => grid.sides[..rank].fill(SIDE),
        }
        grid
    }

    /// How many of the sides it has.
    pub fn rank(self) -> usize {
        self.shape.coordinates().min(3).into()
    }

    /// How many of those are no layers or faces.
    pub fn spatial_rank(self) -> usize {
        usize::from(self.shape.rank()) - usize::from(self.shape.is_cube())
    }

    pub fn sides_at(self, level: u32) -> [u32; 3] {
        let shrinks = |axis| axis < self.spatial_rank() && !self.shape.is_multisampled;
        [0, 1, 2]
            .map(|axis| if shrinks(axis) { self.sides[axis].unbounded_shr(level).max(1) } else { self.sides[axis] })
    }

    /// The texels before this level.
    pub fn start_of(self, level: u32) -> usize {
        let count =
            |level| self.sides_at(level).iter().fold(1usize, |count, &side| count.saturating_mul(side as usize));
        (0..level).map(count).fold(0, usize::saturating_add)
    }

    /// How many mip levels its sides allow.
    pub fn most_levels(self) -> u32 {
        self.sides[..self.spatial_rank()].iter().map(|side| side.ilog2() + 1).max().unwrap_or(1)
    }

    /// As a `size` line gives it.
    pub fn numbers(self) -> Vec<u32> {
        let levels = (self.levels != Grid::usual(self.shape).levels).then_some(self.levels);
        self.sides[..self.rank()].iter().copied().chain(levels).collect()
    }

    /// From the positive numbers of a `size` line.
    pub(super) fn sized(texture: Texture, numbers: &[u32]) -> Result<Grid, &'static str> {
        let mut grid = Grid::usual(texture.shape);
        let Some((sides, levels @ ([] | [_]))) = numbers.split_at_checked(grid.rank()) else {
            return Err("`size` takes a count for each dimension of an image, and then perhaps its levels or samples");
        };
        grid.sides[..sides.len()].copy_from_slice(sides);
        grid.levels = levels.first().copied().unwrap_or(grid.levels);
        let ([width, height, faces], shape) = (grid.sides, texture.shape);
        if shape.is_cube() && (width != height || faces % FACES != 0 || faces > FACES && !shape.is_arrayed) {
            Err("a cube has square faces, six to each layer")
        } else if shape.dim == Dim::DimSubpassData && grid.sides != [1; 3] {
            Err("an input attachment has only the pixel's own texel")
        } else if shape.is_multisampled {
            (grid.levels.is_power_of_two() && grid.levels <= 64)
                .then_some(grid)
                .ok_or("samples come in powers of two, up to 64")
        } else {
            let most = if texture.has_levels() { grid.most_levels() } else { 1 };
            (grid.levels <= most).then_some(grid).ok_or("this image cannot have so many mip levels")
        }
    }

    /// The subscripts of the texel at `index`: `[uint2(1, 0)]`.
    pub(super) fn place(self, index: usize) -> String {
        let level = (0..self.levels).rfind(|&level| self.start_of(level) <= index).unwrap_or(0);
        let ([width, height, _], at) = (self.sides_at(level), (index - self.start_of(level)) as u32);
        let slice = if self.shape.is_multisampled { "sample" } else { "mips" };
        let slice = if level > 0 { format!(".{slice}[{level}]") } else { String::new() };
        match self.rank() {
            1 => format!("{slice}[{at}]"),
            2 => format!("{slice}[uint2({}, {})]", at % width, at / width),
            _ => format!("{slice}[uint3({}, {}, {})]", at % width, at / width % height, at / width / height),
        }
    }
}
