//! The formats that `[[vk::image_format]]` names.

use spirv::ImageFormat::{self, *};

use crate::types::Scalar::{self, F32, I32, I64, U32, U64};

pub struct Format {
    pub name: &'static str,
    pub spirv: ImageFormat,
    /// What a shader reads from it.
    pub scalar: Scalar,
    pub components: u8,
}

const fn format(name: &'static str, spirv: ImageFormat, scalar: Scalar, components: u8) -> Format {
    Format { name, spirv, scalar, components }
}

pub const FORMATS: &[Format] = &[
    format("rgba32f", Rgba32f, F32, 4),
    format("rgba16f", Rgba16f, F32, 4),
    format("rgba16", Rgba16, F32, 4),
    format("rgba16snorm", Rgba16Snorm, F32, 4),
    format("rgba8", Rgba8, F32, 4),
    format("rgba8snorm", Rgba8Snorm, F32, 4),
    format("rgb10a2", Rgb10A2, F32, 4),
    format("r11g11b10f", R11fG11fB10f, F32, 3),
    format("rg32f", Rg32f, F32, 2),
    format("rg16f", Rg16f, F32, 2),
    format("rg16", Rg16, F32, 2),
    format("rg16snorm", Rg16Snorm, F32, 2),
    format("rg8", Rg8, F32, 2),
    format("rg8snorm", Rg8Snorm, F32, 2),
    format("r32f", R32f, F32, 1),
    format("r16f", R16f, F32, 1),
    format("r16", R16, F32, 1),
    format("r16snorm", R16Snorm, F32, 1),
    format("r8", R8, F32, 1),
    format("r8snorm", R8Snorm, F32, 1),
    format("rgba32i", Rgba32i, I32, 4),
    format("rgba16i", Rgba16i, I32, 4),
    format("rgba8i", Rgba8i, I32, 4),
    format("rg32i", Rg32i, I32, 2),
    format("rg16i", Rg16i, I32, 2),
    format("rg8i", Rg8i, I32, 2),
    format("r32i", R32i, I32, 1),
    format("r16i", R16i, I32, 1),
    format("r8i", R8i, I32, 1),
    format("rgba32ui", Rgba32ui, U32, 4),
    format("rgba16ui", Rgba16ui, U32, 4),
    format("rgba8ui", Rgba8ui, U32, 4),
    format("rgb10a2ui", Rgb10a2ui, U32, 4),
    format("rg32ui", Rg32ui, U32, 2),
    format("rg16ui", Rg16ui, U32, 2),
    format("rg8ui", Rg8ui, U32, 2),
    format("r32ui", R32ui, U32, 1),
    format("r16ui", R16ui, U32, 1),
    format("r8ui", R8ui, U32, 1),
    format("r64i", R64i, I64, 1),
    format("r64ui", R64ui, U64, 1),
];

/// How one component of a texel is kept. The numbers are bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channel {
    /// With every bit of its scalar.
    #[default]
    Whole,
    Half,
    Unorm(u8),
    Snorm(u8),
    Integer(u8),
}

impl Format {
    pub fn of(spirv: ImageFormat) -> Option<&'static Format> {
        FORMATS.iter().find(|format| format.spirv == spirv)
    }

    /// `None` where its components differ in width.
    pub fn channel(&self) -> Option<Channel> {
        let rest = self.name.trim_start_matches(['r', 'g', 'b', 'a']);
        let kind = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        Some(match (rest.strip_suffix(kind)?.parse().ok()?, kind) {
            (32 | 64, _) => Channel::Whole,
            (16, "f") => Channel::Half,
            (bits, "") => Channel::Unorm(bits),
            (bits, "snorm") => Channel::Snorm(bits),
            (bits, "i" | "ui") => Channel::Integer(bits),
            _ => return None,
        })
    }

    pub fn is_exact(&self) -> bool {
        self.channel() == Some(Channel::Whole)
    }
}
