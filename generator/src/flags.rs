//! DXC's flags that a case may draw beside those that change its meaning, and the words of a case's `flags` line.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::options::{Language, Options, Vulkan};
use hlslsmith_hlsl::stage::{Stage, Stages};
use hlslsmith_hlsl::types::Orientation;

use crate::state::Generator;

pub struct OtherFlag {
    pub words: &'static str,
    /// The chance of its being drawn, in a case that draws flags of its kind and has none of its family yet.
    percent: u32,
    /// A case has at most one of the flags that start so.
    family: &'static str,
    pub stages: Stages,
    pub vulkan: Vulkan,
    /// DXC documents that it does not go with these.
    without: &'static [Feature],
    /// The reference cannot follow it, so it is only for cases that are not run anyway.
    hides_values: bool,
}

impl OtherFlag {
    /// Whether it goes with these options, in a shader that `has` certain features.
    pub fn suits(&self, options: &Options, has: impl Fn(Feature) -> bool) -> bool {
        self.stages.contains(options.stage)
            && self.vulkan <= options.vulkan
            && (options.language == Language::default() || !self.words.starts_with("-HV"))
            && !self.without.iter().copied().any(has)
    }
}

const fn flag(words: &'static str, percent: u32) -> OtherFlag {
    OtherFlag {
        words,
        percent,
        family: words,
        stages: Stages::ALL,
        vulkan: Vulkan::V1_0,
        without: &[],
        hides_values: false,
    }
}

const fn debug(words: &'static str, percent: u32) -> OtherFlag {
    OtherFlag { family: DEBUG, ..flag(words, percent) }
}

const fn unfollowed(words: &'static str, percent: u32, stages: Stages) -> OtherFlag {
    OtherFlag { stages, hides_values: true, ..flag(words, percent) }
}

const DEBUG: &str = "-fspv-debug";
const VERTEX: Stages = Stages::of(&[Stage::Vertex]);

pub const OTHER_FLAGS: &[OtherFlag] = &[
    debug("-fspv-debug=vulkan-with-source", 45),
    debug("-fspv-debug=vulkan", 45),
    debug("-fspv-debug=rich-with-source", 25),
    debug("-fspv-debug=rich", 25),
    debug("-fspv-debug=line", 50),
    debug("-Zi", 100),
    flag("-fspv-reflect", 15),
    OtherFlag { vulkan: Vulkan::V1_3, without: &[Decorate, TypeId], ..flag("-fspv-use-vulkan-memory-model", 12) },
    flag("-fspv-preserve-bindings", 10),
    flag("-fspv-preserve-interface", 10),
    flag("-fspv-reduce-load-size", 12),
    OtherFlag { without: &[RayTracing], ..flag(Options::RECONVERGE, 6) },
    flag("-Gis", 5),
    OtherFlag {
        without: &[DynamicIndex, DescriptorHeap, Counter, AppendConsume],
        ..unfollowed("-fspv-flatten-resource-arrays", 40, Stages::ALL)
    },
    unfollowed(
        "-fvk-stage-io-order=alpha",
        8,
        VERTEX.and(&[Stage::Pixel, Stage::Geometry, Stage::Hull, Stage::Domain]),
    ),
    OtherFlag {
        without: &[
            FunctionTemplate,
            StructTemplate,
            AliasTemplate,
            BitField,
            Operator,
            Select,
            Using,
            Instruction,
            BufferPointer,
        ],
        ..unfollowed("-HV 2018", 60, Stages::ALL)
    },
    unfollowed("-pack-optimized", 10, VERTEX.and(&[Stage::Pixel, Stage::Geometry, Stage::Hull, Stage::Domain])),
    unfollowed("-fvk-invert-y", 15, VERTEX.and(&[Stage::Domain, Stage::Geometry, Stage::Mesh])),
    unfollowed("-fvk-use-dx-position-w", 12, Stages::of(&[Stage::Pixel])),
    unfollowed("-fvk-support-nonzero-base-instance", 15, VERTEX),
    unfollowed("-fvk-support-nonzero-base-vertex", 15, VERTEX),
    unfollowed("-fvk-bind-globals 90 3", 4, Stages::ALL),
    unfollowed("-fvk-auto-shift-bindings", 3, Stages::ALL),
];

/// How many cases in a hundred draw such flags.
const FLAGGED_PERCENT: u32 = 45;

pub(crate) fn allows(taken: u64, words: &str) -> bool {
    OTHER_FLAGS.iter().position(|flag| flag.words == words).is_some_and(|at| taken >> at & 1 == 1)
}

impl Generator {
    /// Puts the flags in the header, once the case is complete. Bit *n* of `taken` allows row *n* of [`OTHER_FLAGS`].
    pub fn write_flags(&mut self, taken: u64) {
        let mut drawn: Vec<&OtherFlag> = Vec::new();
        let draws = self.dice.chance(FLAGGED_PERCENT);
        let taken = if self.is_to_have_error() { 0 } else { taken };
        for (_, flag) in OTHER_FLAGS.iter().enumerate().filter(|(at, _)| taken >> at & 1 == 1) {
            let fits = if flag.family == DEBUG { self.has(DebugInfo) } else { draws }
                && flag.suits(&self.options, |feature| self.has(feature))
                && (self.is_unrun || !flag.hides_values)
                && drawn.iter().all(|other| other.family != flag.family);
            let is_needed = flag.words == Options::RECONVERGE && self.options.reconverges;
            drawn.extend((self.dice.chance(flag.percent) && fits || is_needed).then_some(flag));
        }
        let others = drawn.iter().flat_map(|flag| flag.words.split(' ')).map(String::from);
        let mut options = self.options.clone();
        // Vulkan takes no module that is yet to be linked.
        let for_linker = self.module.has_export.then(|| {
            options.vulkan = Vulkan::default();
            format!("{}universal1.5", Vulkan::FLAG)
        });
        self.module.header.flags = of_options(&options).into_iter().chain(others).chain(for_linker).collect();
    }
}

/// The flags that put `options` in force, as far as they change what a generated case means.
fn of_options(options: &Options) -> Vec<String> {
    let environment = options.vulkan.flag();
    let profile = format!("-T {}_6_{}", options.stage.prefix(), options.model);
    let set = format!("-auto-binding-space {}", options.default_set);
    let switches = [
        (options.orientation == Orientation::RowMajor, "-Zpr"),
        (options.language == Language::Hlsl202x, "-HV 202x"),
        (options.enable_16bit_types, "-enable-16bit-types"),
        (options.legacy_buffer_matrix_order, "-fspv-use-legacy-buffer-matrix-order"),
        (options.vulkan != Vulkan::default(), &environment),
        ((Options::default().model + 1..u8::MAX).contains(&options.model), &profile),
        (options.default_set != 0, &set),
    ];
    let switches = switches.into_iter().filter(|(is_on, _)| *is_on).flat_map(|(_, words)| words.split(' '));
    options.layout.flag().into_iter().chain(switches).map(String::from).chain(options.shift_flags()).collect()
}
