//! Slang, which reads most HLSL as it is.

use std::path::PathBuf;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Vulkan};
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::types::Orientation;
use hlslsmith_interpreter::Avoided;

use super::executable::{Executable, scratch};
use super::shortcut::Shortcut;
use super::{Compilation, Job, Level, MODULE, SHADER, Target, level_flag};
use crate::dialect::{Dialect, mark_mutating_methods, reverse_bounds_of_types};
use crate::flags::{layout_flag, shift_flags};
use crate::worker::Library;

pub(super) static DIALECT: Dialect = Dialect {
    adapt,
    differs: &[
        (
            &[Feature::SplatCast],
            "in Slang a scalar cast to a struct calls a constructor, which fills only the first member",
        ),
        (&[Feature::FlatInitializer], "in Slang braces call constructors, and are not flattened"),
        (&[Feature::BaseInitializer], "in Slang the constructor of a struct takes the members of its base one by one"),
        (&[Feature::OutAlias], "in Slang it is undefined to pass one variable twice, once as `out`"),
        (&[Feature::BufferPointer], "Slang lays out what a pointer points to in its own way"),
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
        ("matrices with 1 column or row are not supported", "Slang has no matrices of one row or column for SPIR-V"),
        (
            "opaque type in local variable is not supported|global variable cannot have opaque type",
            "Slang says that it cannot keep a resource in a variable for SPIR-V",
        ),
    ],
    may_differ,
    rewrite,
    synonyms: &[
        ("-matrix-layout-row-major", "-Zpr"),
        ("-matrix-layout-column-major", "-Zpc"),
        ("-force-glsl-scalar-layout", "-fvk-use-scalar-layout"),
    ],
    unmodelled: &["-fvk-use-c-layout", "-msvc-style-bitfield-packing", "-disable-short-circuit", "-profile"],
    own_literals: true,
    own_bindings: true,
    keeps_matrices: false,
    ..Dialect::PLAIN
};

fn adapt(options: &mut Options) -> Result<(), &'static str> {
    if matches!(options.layout, LayoutRules::Relaxed | LayoutRules::Gl) {
        options.layout = LayoutRules::Slang;
    }
    // Its literals have fixed types.
    options.language = Language::Hlsl202x;
    match options {
        Options { legacy_buffer_matrix_order: true, .. } => Err("-fspv-use-legacy-buffer-matrix-order"),
        Options { vulkan: Vulkan::V1_0, .. } => Err("-fspv-target-env=vulkan1.0"),
        _ => Ok(()),
    }
}

fn rewrite(name: &str, text: &str, options: &Options, program: Option<&Program>) -> Option<String> {
    let reversed = reverse_bounds_of_types(name, text, options);
    mark_mutating_methods(name, reversed.as_deref().unwrap_or(text), options, program).or(reversed)
}

fn may_differ(features: FeatureSet, options: &Options) -> Option<&'static str> {
    let has = |list: &[Feature]| list.iter().any(|&feature| features.contains(feature));
    let is_dense = has(&[Feature::TemplatedLoad]) || options.layout != LayoutRules::Slang;
    let mixes_widths = has(&[Feature::Int16, Feature::Float16, Feature::Int64, Feature::Float64]);
    if options.layout == LayoutRules::DirectX && has(&[Feature::PushConstant]) {
        Some("under -fvk-use-dx-layout Slang packs push constants as a cbuffer")
    } else {
        (is_dense && mixes_widths && has(&[Feature::NestedStruct, Feature::Inheritance]))
            .then_some("in its dense layouts Slang does not pad the end of a struct")
    }
}

pub(super) struct Slang {
    executable: Executable,
    shortcut: Shortcut,
}

impl Slang {
    pub fn new(executable: Executable) -> Self {
        Slang { shortcut: Shortcut::new(Library::Slang, &executable), executable }
    }
}

impl Target for Slang {
    fn name(&self) -> &str {
        &self.executable.name
    }

    fn kind(&self) -> &str {
        "slang"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let stage = match job.stage_prefix() {
            "vs" => "vertex",
            "ps" => "fragment",
            "gs" => "geometry",
            "hs" => "hull",
            "ds" => "domain",
            "ms" => "mesh",
            "as" => "amplification",
            _ => "compute",
        };
        let mut words = vec!["-target", "spirv", "-entry", &job.options.entry, "-stage", stage, level_flag(job.level)];
        // Without a profile Slang makes SPIR-V 1.5, and the oldest that it can make is 1.3.
        match job.options.vulkan {
            Vulkan::V1_0 | Vulkan::V1_1 => words.extend(["-profile", "spirv_1_3"]),
            Vulkan::V1_1Spirv1_4 => words.extend(["-profile", "spirv_1_4"]),
            Vulkan::V1_2 | Vulkan::V1_3 => {}
        }
        words.extend(job.source.contains("enum").then_some("-unscoped-enum"));
        words.extend(layout_flag(job.options.layout));
        words.extend((job.options.orientation == Orientation::RowMajor).then_some("-matrix-layout-row-major"));
        let mut arguments = vec![scratch(SHADER)];
        arguments.extend(words.into_iter().map(String::from).chain(shift_flags(job.options)));
        arguments.extend(job.preprocessor_flags().into_iter().chain(job.flags.iter().cloned()));
        arguments.extend(["-o".into(), scratch(MODULE)]);
        let quick = |workers: &_| self.executable.ask(workers, job, &arguments);
        self.shortcut.compile(job, quick, || self.executable.compile(job, arguments.clone()))
    }

    /// It optimises through a library that not every package of it has.
    fn levels(&self) -> Vec<Level> {
        let is_optimiser = |file: &PathBuf| file.to_string_lossy().contains("slang-glslang");
        if self.files().iter().any(is_optimiser) { vec![Level::O0, Level::O3] } else { vec![Level::O0] }
    }

    fn version(&self) -> String {
        self.executable.version()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.executable.files()
    }

    fn dialect(&self) -> &Dialect {
        &DIALECT
    }
}
