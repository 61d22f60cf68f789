//! glslang's HLSL front end.

use std::sync::Arc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::flags::Flag;
use hlslsmith_hlsl::flags::Role::{NoModule, Output, Synonym, Tuning, Unmodelled};
use hlslsmith_hlsl::flags::Takes::*;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Options, Vulkan};
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::types::Orientation;
use hlslsmith_interpreter::Avoided;

use super::descriptor::{CommandLine, Explorer, Tracker, UNKNOWN};
use super::dialect::Dialect;
use super::executable::{Executable, scratch};
use super::flags::{binding_flag, profile_flag, stage_name};
use super::{Compilation, Descriptor, Job, Target, Trial};
use crate::model::{Blame, Level, MODULE, SHADER};
use crate::system::tools::Tool;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "glslang",
    program: Some((Tool::Glslang, |executable| Arc::new(Glslang(executable)))),
    dialect: DIALECT,
    command_line: CommandLine {
        flags: FLAGS,
        module_flag: Some("-o"),
        preprocess: |_| &[&["-E"]],
        not_with_preprocess: &["-V", "-G", "-l", "-H", "--target-env"],
        ..CommandLine::UNKNOWN
    },
    tracker: Tracker {
        caveat: Some(
            "glslang has deprecated its HLSL front end and accepts no more reports on it, so do not file this.",
        ),
        ..Tracker::usual("glslang", "HLSL: ")
    },
    explorer: Some(Explorer {
        language: "glsl",
        id: "glslang-validator-trunk",
        supplied: &[&[SHADER], &["-o", MODULE]],
    }),
    ..UNKNOWN
};

const STAGES: &[(&str, &str)] =
    &[("cs", "comp"), ("vs", "vert"), ("ps", "frag"), ("gs", "geom"), ("hs", "tesc"), ("ds", "tese")];

const FLAGS: &[Flag] = &[
    Flag::new(&["-S"], Words(1), Synonym(|stage| profile_flag(STAGES, stage))),
    Flag::new(&["-e", "--entry-point"], Words(1), Synonym(|entry| Some(format!("-E {entry}")))),
    Flag::new(&["--target-env"], Words(1), Synonym(meaning_of_environment)),
    Flag::new(&["--hlsl-enable-16bit-types"], Nothing, Synonym(|_| Some("-enable-16bit-types".into()))),
    Flag::new(&["--invert-y", "--iy"], Nothing, Unmodelled),
    Flag::new(&["--hlsl-dx"], Rest, Unmodelled),
    Flag::new(&["--hlsl-iomap"], Nothing, Unmodelled),
    Flag::new(&["--shift-"], Rest, Unmodelled),
    Flag::new(&["--resource-set-binding", "--rsb"], Nothing, Unmodelled),
    // Alone, it says that the source is HLSL.
    Flag::new(&["-D"], Nothing, Tuning),
    Flag::new(&["-H"], Nothing, Tuning),
    Flag::new(&["-Os"], Nothing, Tuning),
    Flag::new(&["-g"], Rest, Tuning),
    Flag::new(&["--auto-map-"], Rest, Tuning),
    Flag::new(&["--spirv-val"], Nothing, Tuning),
    Flag::new(&["--keep-uncalled", "--ku"], Nothing, Tuning),
    Flag::new(&["-fhlsl_functionality1"], Nothing, Tuning),
    Flag::new(&["--depfile"], Words(1), Output),
    Flag::new(&["-E"], Nothing, NoModule),
    Flag::new(&["-h"], Nothing, NoModule),
];

fn meaning_of_environment(name: &str) -> Option<String> {
    if name == "spirv1.4" { Some(Vulkan::V1_1Spirv1_4) } else { Vulkan::named(name) }.map(Vulkan::flag)
}

const DIALECT: Dialect = Dialect {
    adapt,
    differs: &[
        (
            &[
                Feature::BuiltinInput,
                Feature::BuiltinOutput,
                Feature::Decorate,
                Feature::ExplicitOffset,
                Feature::ImageFormat,
            ],
            "glslang does not know this attribute, and ignores it",
        ),
        (
            &[Feature::RayTracing, Feature::Library, Feature::Mesh, Feature::Amplification],
            "glslang has this stage only for GLSL",
        ),
        (&[Feature::ShortCircuit], "glslang evaluates every operand, as HLSL did before 2021"),
    ],
    undefined: &[Avoided::OversizedShift, Avoided::ImplicitZero],
    limits: &[
        ("^'(?<name>\\w+)' : no matching overloaded function", "glslang lacks this intrinsic, or this form of it"),
        ("unimplemented: partial image updates", "glslang cannot store to part of a texel"),
        ("only simple assignment to non-simple matrix swizzle", "glslang only assigns plainly to a matrix swizzle"),
    ],
    rewrite: wrap_push_constants,
    own_literals: true,
    own_bindings: true,
    own_library: true,
    ..Dialect::PLAIN
};

fn adapt(options: &mut Options) -> Result<(), &'static str> {
    options.reconverges = false;
    let unmatched = [
        options.layout.flag(),
        binding_flag(options),
        (options.orientation == Orientation::RowMajor).then_some("-Zpr"),
        options.legacy_buffer_matrix_order.then_some("-fspv-use-legacy-buffer-matrix-order"),
    ];
    options.layout = LayoutRules::Glslang;
    unmatched.into_iter().flatten().next().map_or(Ok(()), Err)
}

/// glslang takes the attribute only on a block, and elsewhere ignores it.
fn wrap_push_constants(_name: &str, text: &str, _options: &Options, _program: Option<&Program>) -> Option<String> {
    let variable = pattern!(
        r"(\[\[ *vk::push_constant *\]\]\s*)(?:(?:const|uniform) +)*(?:ConstantBuffer *< *([\w:]+) *> *|([\w:]+) +)(\w+) *;"
    );
    variable.is_match(text).then(|| variable.replace_all(text, "${1}cbuffer PushedBlock { $2$3 $4; };").into_owned())
}

struct Glslang(Executable);

impl Target for Glslang {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn executable(&self) -> Option<&Executable> {
        Some(&self.0)
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let stage = stage_name(STAGES, job.stage_prefix());
        let environment: &[&str] = match job.options.vulkan {
            Vulkan::V1_1Spirv1_4 => &["vulkan1.1", "--target-env", "spirv1.4"],
            version => &[version.name()],
        };
        let mut words = vec!["-D", "-V", "--target-env"];
        words.extend(environment);
        words.extend(["-S", stage, "-e", &job.options.entry, "--quiet"]);
        let is_bound = job.program.is_some_and(|program| program.descriptors.values().all(|one| one.is_explicit));
        words.extend((!is_bound).then_some("--auto-map-bindings"));
        words.extend(job.options.enable_16bit_types.then_some("--hlsl-enable-16bit-types"));
        words.extend((job.level == Level::O0).then_some("-Od"));
        let mut arguments: Vec<String> = words.into_iter().map(String::from).collect();
        arguments.extend(job.preprocessor_flags().into_iter().chain(job.flags.iter().cloned()));
        arguments.extend([scratch(SHADER), "-o".into(), scratch(MODULE)]);
        self.0.compile(job, arguments)
    }

    /// `-Od` leaves out SPIRV-Tools. It is no level to test at, since glslang says that its output may be illegal.
    fn blame(&self, job: &Job<'_>, trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        trial(self.compile(&Job { level: Level::O0, ..*job })).blame_before_spirv_tools()
    }
}
