//! Images and samplers, as a dispatch describes them.

use half::f16;
use serde::{Deserialize, Serialize};

/// A texel buffer or an image. Texels are dense: component first, then x, y and z, then the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texels {
    /// Width, height and depth; 1 for a dimension that it lacks. Layers and the faces of a cube take the next one.
    pub extent: [u32; 3],
    /// Mip levels, or the samples of a multisampled image.
    pub levels: u32,
    pub component: Component,
    /// 1 to 4.
    pub components: u32,
    /// What a device keeps of a component. The bytes hold what a shader reads.
    pub channel: Channel,
    pub compared: Compared,
}

/// How often a sampler compares an image's texels. For that a device wants a depth format, and a sampler that does nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compared {
    Never,
    Sometimes,
    Always,
}

impl Texels {
    /// One level, with every bit of each component.
    pub const fn plain(extent: [u32; 3], component: Component, components: u32) -> Self {
        Self { extent, levels: 1, component, components, channel: Channel::Whole, compared: Compared::Never }
    }

    /// The first `shrinking` dimensions halve from level to level.
    pub(crate) fn extent_at(&self, shrinking: usize, level: u32) -> [u32; 3] {
        let mut extent = self.extent;
        extent[..shrinking].iter_mut().for_each(|side| *side = side.unbounded_shr(level).max(1));
        extent
    }

    /// How many texels come before a level.
    pub(crate) fn before(&self, shrinking: usize, level: u32) -> u64 {
        let count = |level| self.extent_at(shrinking, level).into_iter().map(u64::from).fold(1, u64::saturating_mul);
        (0..level.min(MAX_LEVELS)).map(count).fold(0, u64::saturating_add)
    }

    /// Whether so many bytes are its texels.
    pub(crate) fn fills(&self, shrinking: usize, length: usize) -> bool {
        let bytes = u64::from(self.components) * self.component.size() as u64;
        (1..=4).contains(&self.components)
            && (1..=MAX_LEVELS).contains(&self.levels)
            && !self.extent.contains(&0)
            && self.before(shrinking, self.levels).saturating_mul(bytes) == length as u64
    }
}

const MAX_LEVELS: u32 = 64;

/// The type in which one component of a texel is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Component {
    I16,
    U16,
    F16,
    I32,
    U32,
    F32,
    I64,
    U64,
    F64,
}

impl Component {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// How a 32-bit component is narrowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    Whole,
    Half,
    Unorm(Narrow),
    Snorm(Narrow),
    Signed(Narrow),
    Unsigned(Narrow),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Narrow {
    Byte = 8,
    Short = 16,
}

impl Narrow {
    fn most(self) -> u32 {
        (1 << self as u32) - 1
    }

    fn signed(self, bits: u32) -> i32 {
        (bits << (32 - self as u32)) as i32 >> (32 - self as u32)
    }
}

impl Channel {
    /// In bytes, unless it is whole.
    pub(crate) fn size(self) -> Option<usize> {
        match self {
            Self::Whole => None,
            Self::Half => Some(2),
            Self::Unorm(bits) | Self::Snorm(bits) | Self::Signed(bits) | Self::Unsigned(bits) => {
                Some(bits as usize / 8)
            }
        }
    }

    /// The bits that a device keeps of a component.
    pub(crate) fn narrow(self, bits: u64) -> u64 {
        let number = f32::from_bits(bits as u32);
        let scaled = |least: f32, one: u32| (f64::from(number.clamp(least, 1.0)) * f64::from(one)).round_ties_even();
        match self {
            Self::Whole => bits,
            Self::Half => f16::from_f32(number).to_bits().into(),
            Self::Unorm(width) => scaled(0.0, width.most()) as u64,
            Self::Snorm(width) => (scaled(-1.0, width.most() / 2) as i32 as u32 & width.most()).into(),
            Self::Signed(width) | Self::Unsigned(width) => bits & u64::from(width.most()),
        }
    }

    /// What a shader reads from such bits.
    pub(crate) fn widen(self, kept: u64) -> u64 {
        u64::from(match self {
            Self::Whole | Self::Unsigned(_) => return kept,
            Self::Half => f16::from_bits(kept as u16).to_f32().to_bits(),
            Self::Unorm(width) => (kept as f32 / width.most() as f32).to_bits(),
            Self::Snorm(width) => (width.signed(kept as u32) as f32 / (width.most() / 2) as f32).max(-1.0).to_bits(),
            Self::Signed(width) => width.signed(kept as u32) as u32,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sampler {
    pub magnifies_linearly: bool,
    pub minifies_linearly: bool,
    pub blends_levels: bool,
    /// Along every axis.
    pub address: AddressMode,
    /// A `VkCompareOp`.
    pub comparison: u8,
    /// Whether a device is to compare. The executor does as the instruction says.
    pub compares: bool,
    pub bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
}

/// Numbered as Vulkan does. The border is transparent black.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum AddressMode {
    Repeat,
    Mirror,
    #[default]
    Clamp,
    Border,
    MirrorOnce,
}
