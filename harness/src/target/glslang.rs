//! glslang's HLSL front end.

use std::path::PathBuf;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Options, Vulkan};
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::types::Orientation;
use hlslsmith_interpreter::Avoided;

use super::executable::{Executable, scratch};
use super::{Compilation, Job, Level, MODULE, SHADER, Target, Trial};
use crate::dialect::Dialect;
use crate::flags::layout_flag;
use crate::signature::pattern;
use crate::verdict::Blame;

pub(super) static DIALECT: Dialect = Dialect {
    adapt,
    differs: &[
        (
            &[Feature::BuiltinInput, Feature::BuiltinOutput, Feature::Decorate, Feature::ExplicitOffset],
            "glslang does not know this attribute, and ignores it",
        ),
        (&[Feature::ShortCircuit], "glslang evaluates every operand, as HLSL did before 2021"),
    ],
    undefined: &[Avoided::OversizedShift, Avoided::ImplicitZero],
    synonyms: &[
        ("--hlsl-enable-16bit-types", "-enable-16bit-types"),
        ("--target-env vulkan1.0", "-fspv-target-env=vulkan1.0"),
        ("--target-env vulkan1.1", "-fspv-target-env=vulkan1.1"),
        ("--target-env vulkan1.2", "-fspv-target-env=vulkan1.2"),
        ("--target-env vulkan1.3", "-fspv-target-env=vulkan1.3"),
    ],
    unmodelled: &[
        "--invert-y",
        "--iy",
        "--hlsl-dx",
        "--hlsl-iomap",
        "--shift-",
        "--resource-set-binding",
        "--target-env",
    ],
    limits: &[
        ("^'(?<name>\\w+)' : no matching overloaded function", "glslang lacks this intrinsic, or this form of it"),
        ("unimplemented: partial image updates", "glslang cannot store to part of a texel"),
        ("only simple assignment to non-simple matrix swizzle", "glslang only assigns plainly to a matrix swizzle"),
    ],
    rewrite: wrap_push_constants,
    own_literals: true,
    own_bindings: true,
    ..Dialect::PLAIN
};

fn adapt(options: &mut Options) -> Result<(), &'static str> {
    let unmatched = [
        layout_flag(options.layout),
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

pub(super) struct Glslang(pub Executable);

impl Target for Glslang {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn kind(&self) -> &str {
        "glslang"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let stage = match job.stage_prefix() {
            "vs" => "vert",
            "ps" => "frag",
            "gs" => "geom",
            "hs" => "tesc",
            "ds" => "tese",
            _ => "comp",
        };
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

    fn version(&self) -> String {
        self.0.version()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files()
    }

    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    /// `-Od` leaves out SPIRV-Tools. It is no level to test at, since glslang says that its output may be illegal.
    fn blame(&self, job: &Job<'_>, trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        let component = match trial(self.compile(&Job { level: Level::O0, ..*job })) {
            Trial::Fails => "front end",
            Trial::Passes => "SPIRV-Tools",
            Trial::Unclear => return Blame::default(),
        };
        Blame { component: Some(component.into()), pass: None }
    }
}
