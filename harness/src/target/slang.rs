//! Slang, which reads most HLSL as it is.

use std::path::PathBuf;
use std::sync::Arc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::flags::Flag;
use hlslsmith_hlsl::flags::Role::{NoModule, Output, Synonym, Tuning, Unmodelled, WarningsAsErrors};
use hlslsmith_hlsl::flags::Takes::*;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Vulkan};
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax;
use hlslsmith_hlsl::types::Orientation;
use hlslsmith_interpreter::Avoided;

use super::descriptor::{CommandLine, Explorer, Tracker, UNKNOWN};
use super::dialect::{Dialect, mark_mutating_methods, reverse_bounds_of_types};
use super::executable::{Executable, scratch};
use super::flags::{profile_flag, stage_name};
use super::shortcut::Shortcut;
use super::{Compilation, Descriptor, Job, Target};
use crate::diagnose::Phrases;
use crate::model::{Level, MODULE, SHADER};
use crate::system::tools::Tool;
use crate::system::worker::Library;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "slang",
    program: Some((Tool::Slang, |executable| Arc::new(Slang::new(executable)))),
    dialect: DIALECT,
    command_line: CommandLine {
        flags: FLAGS,
        module_flag: Some("-o"),
        makes_spirv: |arguments| {
            arguments.iter().flat_map(|it| &it.written).any(|word| word == "spirv" || word.ends_with(".spv"))
        },
        preprocess: |_| &[&["-E"]],
        ..CommandLine::UNKNOWN
    },
    phrases: Phrases {
        internal_errors: &[
            r"Slang compilation aborted due to an exception of \w+:? (?<gist>.+)",
            r"(?:Slang compilation aborted due to|assert failure:) .+",
        ],
        invalid_module: &["Validation of generated SPIR-V failed"],
        ..Phrases::NONE
    },
    tracker: Tracker {
        compiler: "Slang",
        tags: "",
        headings: ["Issue Description", "Reproducer Code", "Expected Behavior", "Actual Behavior", "Environment"],
        caveat: None,
    },
    explorer: Some(Explorer { language: "slang", id: "slangc_2026_14_1", supplied: &[&[SHADER], &["-o", MODULE]] }),
    ..UNKNOWN
};

const STAGES: &[(&str, &str)] = &[
    ("cs", "compute"),
    ("vs", "vertex"),
    ("ps", "fragment"),
    ("ps", "pixel"),
    ("gs", "geometry"),
    ("hs", "hull"),
    ("ds", "domain"),
    ("ms", "mesh"),
    ("as", "amplification"),
];

const FLAGS: &[Flag] = &[
    Flag::new(&["-stage"], Words(1), Synonym(|stage| profile_flag(STAGES, stage))),
    Flag::new(&["-entry"], Words(1), Synonym(|entry| Some(format!("-E {entry}")))),
    Flag::new(&["-profile"], Words(1), Synonym(meaning_of_profile)),
    Flag::new(&["-matrix-layout-row-major"], Nothing, Synonym(|_| Some("-Zpr".into()))),
    Flag::new(&["-matrix-layout-column-major"], Nothing, Synonym(|_| Some("-Zpc".into()))),
    Flag::new(&["-force-glsl-scalar-layout"], Nothing, Synonym(|_| LayoutRules::Scalar.flag().map(Into::into))),
    Flag::new(&["-fvk-use-c-layout"], Nothing, Unmodelled),
    Flag::new(&["-msvc-style-bitfield-packing"], Nothing, Unmodelled),
    Flag::new(&["-disable-short-circuit"], Nothing, Unmodelled),
    Flag::new(&["-g"], Rest, Tuning),
    Flag::new(&["-emit-spirv-"], Rest, Tuning),
    Flag::new(&["-unscoped-enum"], Nothing, Tuning),
    Flag::new(&["-zero-initialize"], Nothing, Tuning),
    Flag::new(&["-minimum-slang-optimization"], Nothing, Tuning),
    Flag::new(&["-preserve-params"], Nothing, Tuning),
    Flag::new(&["-skip-spirv-validation"], Nothing, Tuning),
    Flag::new(&["-validate-ir"], Nothing, Tuning),
    Flag::new(&["-capability"], Words(1), Tuning),
    Flag::new(&["-fp-mode"], Words(1), Tuning),
    Flag::new(&["-warnings-disable"], Words(1), Tuning),
    Flag::new(&["-warnings-as-errors"], Words(1), WarningsAsErrors),
    Flag::new(&["-depfile"], Words(1), Output),
    Flag::new(&["-reflection-json"], Words(1), Output),
    Flag::new(&["-dump-intermediate-prefix"], Words(1), Output),
    Flag::new(&["-separate-debug-info-output"], Words(1), Output),
    Flag::new(&["-coverage-manifest-output"], Words(1), Output),
    Flag::new(&["-E", "-output-preprocessor"], Nothing, NoModule),
    Flag::new(&["-no-codegen"], Nothing, NoModule),
    Flag::new(&["-h", "-version"], Nothing, NoModule),
];

fn meaning_of_profile(profile: &str) -> Option<String> {
    match profile {
        "spirv_1_3" => Some(Vulkan::V1_1.flag()),
        "spirv_1_4" => Some(Vulkan::V1_1Spirv1_4.flag()),
        _ => {
            STAGES.iter().any(|(prefix, _)| profile.split('_').next() == Some(prefix)).then(|| format!("-T {profile}"))
        }
    }
}

const DIALECT: Dialect = Dialect {
    adapt,
    ignored_attribute: Some(r"\^ unknown attribute '(vk_\w+)'"),
    differs: &[
        (
            &[Feature::SplatCast],
            "in Slang a scalar cast to a struct calls a constructor, which fills only the first member",
        ),
        (&[Feature::FlatInitializer], "in Slang braces call constructors, and are not flattened"),
        (&[Feature::BaseInitializer], "in Slang the constructor of a struct takes the members of its base one by one"),
        (&[Feature::OutAlias], "in Slang it is undefined to pass one variable twice, once as `out`"),
        (&[Feature::BufferPointer], "Slang lays out what a pointer points to in its own way"),
        (&[Feature::WaveEquality], "in Slang it gives one `bool` for all components"),
        (&[Feature::Class], "in Slang a `class` is a reference type"),
        (
            &[Feature::FunctionTemplate, Feature::StructTemplate, Feature::AliasTemplate],
            "Slang has generics, not templates",
        ),
        (
            &[Feature::Instruction, Feature::BuiltinInput, Feature::BuiltinOutput, Feature::Decorate],
            "Slang spells inline SPIR-V in its own way, and ignores these attributes",
        ),
    ],
    undefined: &[Avoided::AliasedArguments, Avoided::InArgumentWritten, Avoided::OversizedShift, Avoided::ImplicitZero],
    limits: &[
        ("conflicting Vulkan inferred binding", "under a shift, Slang derives every binding from a register"),
        ("memory qualifier mismatch", "in Slang `globallycoherent` is part of a resource's type"),
        ("matrices with 1 column or row are not supported", "Slang has no matrices of one row or column for SPIR-V"),
        (
            "opaque type in local variable is not supported|global variable cannot have opaque type",
            "Slang says that it cannot keep a resource in a variable for SPIR-V",
        ),
    ],
    rewrite,
    own_literals: true,
    own_bindings: true,
    own_library: true,
    keeps_matrices: false,
    ..Dialect::PLAIN
};

fn adapt(options: &mut Options) -> Result<(), &'static str> {
    options.reconverges = false;
    options.layout = match options.layout {
        LayoutRules::Scalar | LayoutRules::SlangScalar => LayoutRules::SlangScalar,
        LayoutRules::DirectX | LayoutRules::SlangDirectX => LayoutRules::SlangDirectX,
        _ => LayoutRules::Slang,
    };
    // Its literals have fixed types, and its `half` always has 16 bits.
    (options.language, options.enable_16bit_types) = (Language::Hlsl202x, true);
    match options {
        Options { legacy_buffer_matrix_order: true, .. } => Err("-fspv-use-legacy-buffer-matrix-order"),
        Options { vulkan: Vulkan::V1_0, .. } => Err("-fspv-target-env=vulkan1.0"),
        Options { default_set: 1.., .. } => Err("-auto-binding-space"),
        _ => Ok(()),
    }
}

fn rewrite(name: &str, text: &str, options: &Options, program: Option<&Program>) -> Option<String> {
    let file = syntax::parse(&mut Sources::new(name, text), options).ok()?;
    let reversed = reverse_bounds_of_types(&file, text);
    mark_mutating_methods(&file, reversed.as_deref().unwrap_or(text), program).or(reversed)
}

struct Slang {
    executable: Executable,
    shortcut: Shortcut,
}

impl Slang {
    fn new(executable: Executable) -> Self {
        Slang { shortcut: Shortcut::new(Library::Slang, &executable), executable }
    }
}

impl Target for Slang {
    fn name(&self) -> &str {
        &self.executable.name
    }

    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn executable(&self) -> Option<&Executable> {
        Some(&self.executable)
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let stage = stage_name(STAGES, job.stage_prefix());
        let mut words = vec!["-target", "spirv"];
        // A library's entry points name their stages.
        if !job.options.stage.is_in_library() {
            words.extend(["-entry", &job.options.entry, "-stage", stage]);
        }
        words.push(job.level.flag());
        // Without a profile Slang makes SPIR-V 1.5, and the oldest that it can make is 1.3.
        match job.options.vulkan {
            Vulkan::V1_0 | Vulkan::V1_1 => words.extend(["-profile", "spirv_1_3"]),
            Vulkan::V1_1Spirv1_4 => words.extend(["-profile", "spirv_1_4"]),
            Vulkan::V1_2 | Vulkan::V1_3 => {}
        }
        words.extend(job.source.contains("enum").then_some("-unscoped-enum"));
        words.extend(job.options.layout.flag());
        words.extend((job.options.orientation == Orientation::RowMajor).then_some("-matrix-layout-row-major"));
        let mut arguments = vec![scratch(SHADER)];
        arguments.extend(words.into_iter().map(String::from).chain(job.options.shift_flags()));
        arguments.extend(job.preprocessor_flags().into_iter().chain(job.flags.iter().cloned()));
        arguments.extend(["-o".into(), scratch(MODULE)]);
        let quick = |workers: &_| self.executable.ask(workers, job, &arguments);
        self.shortcut.compile(job, quick, || self.executable.compile(job, arguments.clone()))
    }

    /// It optimises through a library that not every package of it has.
    fn levels(&self) -> Vec<Level> {
        let is_optimiser = |file: &PathBuf| file.to_string_lossy().contains("slang-glslang");
        if self.executable.files().iter().any(is_optimiser) { vec![Level::O0, Level::O3] } else { vec![Level::O0] }
    }
}
