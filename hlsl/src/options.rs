//! The settings that change what a source file means, and the DXC flags that spell them.

use std::path::PathBuf;

use crate::flags::{self, Argument, FlagError, Role};
use crate::layout::LayoutRules;
pub use crate::stage::Stage;
use crate::types::Orientation;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Language {
    #[default]
    Hlsl2021,
    /// Literals have the types that C gives them.
    Hlsl202x,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vulkan {
    V1_0,
    V1_1,
    /// Vulkan 1.1 with SPIR-V 1.4.
    V1_1Spirv1_4,
    V1_2,
    #[default]
    V1_3,
}

impl Vulkan {
    /// Oldest first.
    pub const ALL: [Vulkan; 5] = [Vulkan::V1_0, Vulkan::V1_1, Vulkan::V1_1Spirv1_4, Vulkan::V1_2, Vulkan::V1_3];

    /// How the flag starts that names a version.
    pub const FLAG: &str = "-fspv-target-env=";

    pub fn named(name: &str) -> Option<Vulkan> {
        Self::ALL.into_iter().find(|version| version.name() == name)
    }

    /// The flag that selects it.
    pub fn flag(self) -> String {
        format!("{}{}", Self::FLAG, self.name())
    }

    /// As `-fspv-target-env` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Vulkan::V1_0 => "vulkan1.0",
            Vulkan::V1_1 => "vulkan1.1",
            Vulkan::V1_1Spirv1_4 => "vulkan1.1spirv1.4",
            Vulkan::V1_2 => "vulkan1.2",
            Vulkan::V1_3 => "vulkan1.3",
        }
    }
}

/// `-fvk-u-shift 10 0`: registers with this letter, in this space or in all, get bindings this much higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingShift {
    pub letter: char,
    pub amount: u32,
    pub space: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub stage: Stage,
    /// The minor version of shader model 6.
    pub model: u8,
    pub entry: String,
    pub language: Language,
    pub vulkan: Vulkan,
    pub enable_16bit_types: bool,
    pub layout: LayoutRules,
    /// Of a matrix that names none.
    pub orientation: Orientation,
    /// A bare matrix in a byte-address buffer lies row by row.
    pub legacy_buffer_matrix_order: bool,
    pub binding_shifts: Vec<BindingShift>,
    /// The set of resources that name none.
    pub default_set: u32,
    /// Names and replacement texts.
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    pub warn_deprecated: bool,
    /// It changes no meaning, but counts as a feature of the case.
    pub has_debug_info: bool,
    /// Lanes that have diverged must come together again as the source's structure says.
    pub reconverges: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            stage: Stage::default(),
            model: 6,
            entry: "main".into(),
            language: Language::default(),
            vulkan: Vulkan::default(),
            enable_16bit_types: false,
            layout: LayoutRules::default(),
            orientation: Orientation::default(),
            legacy_buffer_matrix_order: false,
            binding_shifts: Vec::new(),
            default_set: 0,
            defines: Vec::new(),
            include_dirs: Vec::new(),
            warn_deprecated: false,
            has_debug_info: false,
            reconverges: false,
        }
    }
}

impl Options {
    pub const RECONVERGE: &str = "-fspv-enable-maximal-reconvergence";

    /// Applies the DXC flags among `words` that these options model, and returns the other words, in order.
    pub fn apply_flags<S: AsRef<str>>(&mut self, words: &[S]) -> Result<Vec<String>, FlagError> {
        let mut others = Vec::new();
        for argument in flags::parse(words, &[flags::DXC])? {
            if !self.apply(&argument)? {
                others.extend(argument.written);
            }
        }
        Ok(others)
    }

    /// The words that ask for [`Options::binding_shifts`].
    pub fn shift_flags(&self) -> impl Iterator<Item = String> {
        self.binding_shifts.iter().flat_map(|shift| {
            let space = shift.space.map_or("all".into(), |space| space.to_string());
            [format!("-fvk-{}-shift", shift.letter), shift.amount.to_string(), space]
        })
    }

    /// Applies one of DXC's flags, and says whether these options model it.
    pub fn apply(&mut self, argument: &Argument) -> Result<bool, FlagError> {
        let (name, value) = (argument.name.as_str(), argument.value());
        self.has_debug_info |= ["-fspv-debug=", "-Zi"].contains(&name);
        self.reconverges |= name == Self::RECONVERGE;
        if !matches!(argument.role(), Some(Role::Modelled)) {
            return Ok(false);
        }
        let bad = |value: &str, expected| FlagError::BadValue {
            flag: name.trim_end_matches('=').into(),
            value: value.into(),
            expected,
        };
        let number = |value: &str| value.parse::<u32>().map_err(|_| bad(value, "a number"));
        match name {
            "-enable-16bit-types" => self.enable_16bit_types = true,
            "-fvk-use-gl-layout" => self.layout = LayoutRules::Gl,
            "-fvk-use-dx-layout" => self.layout = LayoutRules::DirectX,
            "-fvk-use-scalar-layout" => self.layout = LayoutRules::Scalar,
            "-Zpr" => self.orientation = Orientation::RowMajor,
            "-Zpc" => self.orientation = Orientation::ColumnMajor,
            "-fspv-use-legacy-buffer-matrix-order" => self.legacy_buffer_matrix_order = true,
            "-Wdeprecated" => self.warn_deprecated = true,
            "-Wno-deprecated" => self.warn_deprecated = false,
            // DXC takes these values, which the options cannot hold.
            Vulkan::FLAG if value == "vulkan1.4" || value.starts_with("universal") => return Ok(false),
            "-HV" if ["2016", "2017", "2018"].contains(&value) => return Ok(false),
            Vulkan::FLAG => self.vulkan = Vulkan::named(value).ok_or_else(|| bad(value, "vulkan1.0 to vulkan1.3"))?,
            "-fvk-b-shift" | "-fvk-s-shift" | "-fvk-t-shift" | "-fvk-u-shift" => {
                let (letter, amount, space) =
                    (name.as_bytes()["-fvk-".len()].into(), number(value)?, &argument.values[1]);
                let space = (space != "all").then(|| number(space)).transpose()?;
                let shift = BindingShift { letter, amount, space };
                self.binding_shifts.retain(|&earlier| earlier != shift);
                self.binding_shifts.push(shift);
            }
            "-auto-binding-space" => self.default_set = number(value)?,
            "-HV" => {
                self.language = match value {
                    "2021" => Language::Hlsl2021,
                    "202x" => Language::Hlsl202x,
                    _ => return Err(bad(value, "2021 or 202x")),
                }
            }
            "-T" => {
                let (prefix, model) = value.split_once('_').unwrap_or_default();
                let model = match model.split_once('_') {
                    Some(("4" | "5", _)) => Some(0),
                    Some(("6", "x")) => Some(u8::MAX),
                    Some(("6", minor)) => minor.parse().ok(),
                    _ => None,
                };
                let known = Stage::all().find(|stage| stage.prefix() == prefix).zip(model);
                (self.stage, self.model) = known.ok_or_else(|| bad(value, "a profile such as cs_6_6"))?;
            }
            "-E" => self.entry = value.into(),
            "-D" => {
                let (name, text) = value.split_once('=').unwrap_or((value, "1"));
                self.defines.push((name.into(), text.into()));
            }
            "-I" => self.include_dirs.push(value.into()),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
