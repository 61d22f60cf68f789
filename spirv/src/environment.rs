//! The Vulkan environment that a module is judged in.

use serde::{Deserialize, Serialize};

/// A Vulkan version, which bounds the SPIR-V version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum VulkanVersion {
    V1_0,
    V1_1,
    /// Vulkan 1.1 with `VK_KHR_spirv_1_4`.
    V1_1Spirv1_4,
    V1_2,
    #[default]
    V1_3,
    V1_4,
    /// Not for Vulkan, but for a linker or another consumer. Our validator has no rules for that.
    Universal,
}

/// The rule that offsets and strides in buffers must meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BlockLayout {
    /// std140 and std430, except that a vector aligns to its component if it does not straddle 16 bytes.
    #[default]
    Relaxed,
    /// Everything aligns to its largest scalar.
    Scalar,
}

/// What a module may assume of the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Environment {
    pub vulkan: VulkanVersion,
    pub layout: BlockLayout,
}

impl VulkanVersion {
    /// The name that `spirv-val --target-env` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::V1_0 => "vulkan1.0",
            Self::V1_1 => "vulkan1.1",
            Self::V1_1Spirv1_4 => "vulkan1.1spv1.4",
            Self::V1_2 => "vulkan1.2",
            Self::V1_3 => "vulkan1.3",
            Self::V1_4 => "vulkan1.4",
            Self::Universal => "spv1.6",
        }
    }

    /// Reads a name as `spirv-val` or DXC spells it.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = if name == "vulkan1.1spirv1.4" { "vulkan1.1spv1.4" } else { name };
        let all = [Self::V1_0, Self::V1_1, Self::V1_1Spirv1_4, Self::V1_2, Self::V1_3, Self::V1_4];
        all.into_iter().find(|version| version.name() == name)
    }

    /// The oldest version that takes a module with this header; the default where the header is unreadable.
    pub fn of_module(bytes: &[u8]) -> Self {
        match bytes {
            [0x03, 0x02, 0x23, 0x07, _, minor, 1, ..] | [0x07, 0x23, 0x02, 0x03, _, 1, minor, ..] => match minor {
                0 => Self::V1_0,
                1..=3 => Self::V1_1,
                4 | 5 => Self::V1_2,
                _ => Self::V1_3,
            },
            _ => Self::default(),
        }
    }

    /// The minor number of the newest SPIR-V 1.x that this version takes.
    pub(crate) fn newest_spirv(self) -> u8 {
        match self {
            Self::V1_0 => 0,
            Self::V1_1 => 3,
            Self::V1_1Spirv1_4 => 4,
            Self::V1_2 => 5,
            Self::V1_3 | Self::V1_4 | Self::Universal => 6,
        }
    }
}

impl Environment {
    /// The arguments that put `spirv-val` in this environment.
    pub fn spirv_val_arguments(&self) -> [&'static str; 3] {
        let layout = match self.layout {
            BlockLayout::Relaxed => "--relax-block-layout",
            BlockLayout::Scalar => "--scalar-block-layout",
        };
        ["--target-env", self.vulkan.name(), layout]
    }
}
