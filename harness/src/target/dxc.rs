//! The DirectX Shader Compiler, and anything that takes its flags.

use std::sync::Arc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::program::Program;
use hlslsmith_spirv::Rule;

use super::descriptor::{CommandLine, Explorer, Lit, Tracker, UNKNOWN};
use super::dialect::{Dialect, FormerLayout, Needs, Repair};
use super::executable::{Executable, scratch};
use super::flags::{dxc_flags, for_artifact};
use super::shortcut::{self, Shortcut};
use super::{Compilation, Descriptor, Ending, Job, Target, Trial};
use crate::diagnose::Phrases;
use crate::model::{Artifact, Blame, Breach, Level, MODULE, SHADER};
use crate::system::tools::Tool;
use crate::system::worker::{Library, Question, Workers};

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "dxc",
    program: Some((Tool::Dxc, |executable| Arc::new(Dxc::new(executable, &DESCRIPTOR)))),
    dialect: DIALECT,
    command_line: CommandLine {
        module_flag: Some("-Fo"),
        makes_spirv: |arguments| arguments.iter().any(|argument| argument.name == "-spirv"),
        // Before 1.7, DXC took the file straight after `-P`.
        preprocess: |_| &[&["-P", "-Fi", CommandLine::TEXT], &["-P", CommandLine::TEXT]],
        ..CommandLine::UNKNOWN
    },
    phrases: Phrases {
        assertions: &[
            r"Error:\s+(?:assert\()?(?<condition>(?s:.*?))\)?\s*\nFile:\s*(?<file>[^\n]+?)\((?<line>\d+)\)\s*Func:\s*(?<function>[^\s.]+)",
        ],
        caught: &["(?i)terminal error|LLVM Assert"],
        invalid_module: &["generated SPIR-V is invalid|failed to (?:legalize|optimize) SPIR-V"],
        unusable: &[
            (
                r"SPIR-V CodeGen not available",
                "this DXC has no SPIR-V back end, like the one in the Windows SDK; use the Vulkan SDK's, or `--target dxil`",
            ),
            (
                r"(?m)^(?:\S*dxcompiler\.\w+ failed to load|Internal compiler error: cannot not load )",
                "the compiler cannot start",
            ),
        ],
        // On Windows its exception filter speaks first. There `DXASSERT` gives its condition and not only its message, and
        // functions are qualified.
        synonyms: &[
            (
                r"(Internal compiler error: (?s:.*?)\n)Error: \t!\(.*\)(\nFile:\n.+\nFunc:\t.+)\.\n\t(.+)",
                r#"${1}Error: assert(false && "$3")$2"#,
            ),
            (r"(Internal compiler error: (?s:.*?)\n)Error: \t!(\(.*\)\nFile:)", "${1}Error: assert$2"),
            (r"(Internal compiler error: (?s:.*?)\nError: .*\nFile:\n.+\nFunc:\t).*::", "$1"),
        ],
        ..Phrases::NONE
    },
    tracker: Tracker::usual("DXC", "[SPIR-V] "),
    explorer: Some(Explorer { language: "hlsl", id: "dxc_trunk", supplied: &[&[SHADER], &["-Fo", MODULE]] }),
    lit: Some(Lit { program: "%dxc", supplied: &[], names_ids: true }),
    unvalidated: Some("-Vd"),
    ..UNKNOWN
};

const CHOICES: &[Feature] = &[Feature::ResourceChoice, Feature::PointerChoice];

const DIALECT: Dialect = Dialect {
    differs: &[(CHOICES, "DXC's SPIR-V cookbook says that it cannot legalise a choice made at run time")],
    limits: &[
        ("Multi-dimensional arrays of RW/append/consume", "DXC has no arrays of arrays of writable structured buffers"),
        (
            "cannot handle associated counter variable assignment",
            "DXC documents limits to copying buffers that may have counters",
        ),
        ("input semantic '\\w+' used more than once", "DXC lets a vertex or pixel shader name each input only once"),
        (
            "global structures containing buffers are not supported",
            "DXC documents that a global struct holds no buffer",
        ),
        (
            "^semantic \\w+ unimplemented|undeclared identifier '(?<name>isnormal)'",
            "this version of DXC lacks it for SPIR-V",
        ),
        ("^arrays of RW/append/consume structured buffers unsupported", "DXC has such arrays only as globals"),
        ("failed to optimize SPIR-V: Unknown flag", "`-Oconfig` names a pass that this DXC lacks"),
        ("The sampled type for textures cannot be", "Vulkan has no texels of fewer than 32 bits"),
        ("intrinsic (function|'\\w+' method) unimplemented", "DXC lacks this intrinsic for SPIR-V"),
        (
            "externally initialized non-floating-point column-major matrices not supported",
            "DXC documents that it has no column-major matrices of integers or bools in buffers",
        ),
    ],
    narrow_limits: &[
        (
            Needs::Flag("-fspv-max-id"),
            ("larger than the max id bound|ID overflow", "the module needs more ids than `-fspv-max-id` allows"),
        ),
        (
            Needs::Feature(Feature::Export),
            ("Capability Linkage is not allowed", "an exported function needs Linkage, which Vulkan lacks"),
        ),
        (
            Needs::Flag("-fspv-flatten-resource-arrays"),
            (
                "Variable cannot be replaced: invalid index",
                "DXC documents that a flattened array of resources takes only constant indices",
            ),
        ),
    ],
    cannot_legalise: CHOICES,
    repair: name_variable_pointers,
    former_layout: Some(FormerLayout {
        now: LayoutRules::Scalar,
        then: LayoutRules::UnpaddedScalar,
        may_be_older: may_be_before_2602,
        case: "// hlslsmith: flags -fvk-use-scalar-layout
            // hlslsmith: input source = [1, 2, 3]
            struct Inner { uint64_t wide; uint narrow; };
            struct Outer { Inner inner; uint after; };
            StructuredBuffer<Outer> source;
            RWStructuredBuffer<uint> result;
            [numthreads(1, 1, 1)] void main() { result[0] = source[0].after; }",
    }),
    takes_dxc_flags: true,
    counter_prefix: Some("counter.var."),
    ..Dialect::PLAIN
};

/// Only release builds give the year and month. A build from source says no more than `1.9`.
fn may_be_before_2602(version: &str) -> bool {
    let numbers =
        |found: regex::Captures| [1, 2, 3].map(|at| found.get(at).and_then(|number| number.as_str().parse().ok()));
    let mut named = pattern!(r"\b(\d+)\.(\d+)(?:\.(2\d{3}))?").captures_iter(version).map(numbers);
    named.all(|number| number < [Some(1), Some(9), Some(2602u32)])
}

/// With inline SPIR-V it is for the shader to name the capabilities that its own pointers need.
fn name_variable_pointers(text: &str, program: &Program, breach: &Breach) -> Option<Repair> {
    const VARIABLE_POINTERS: u32 = 4442;
    let is_held =
        [Feature::PointerVariable, Feature::PointerParameter].iter().any(|&one| program.features.contains(one));
    let is_named = program.requirements.capabilities.contains(&VARIABLE_POINTERS);
    (is_held && !is_named && matches!(breach.rule, Rule::LogicalPointer | Rule::Capability)).then_some(())?;
    let entry = program.functions[program.entry.function].span.start as usize;
    // Attributes may stand in any order, so the new ones go first.
    let is_code = |token: &hlslsmith_hlsl::syntax::Token| !token.is_trivia() && (token.span.start as usize) < entry;
    let before: Vec<_> = hlslsmith_hlsl::syntax::lex(text).filter(is_code).collect();
    let start = before.iter().rposition(|token| matches!(token.text, ";" | "}")).map_or(0, |end| end + 1);
    let (head, tail) = text.split_at(before.get(start)?.span.start as usize);
    let needs =
        format!(r#"[[vk::ext_capability({VARIABLE_POINTERS})]] [[vk::ext_extension("SPV_KHR_variable_pointers")]]"#);
    Some(Repair {
        text: format!("{head}{needs} {tail}"),
        reason: "DXC leaves it to a shader that keeps a spelled pointer to name the capability VariablePointers",
    })
}

pub(super) struct Dxc {
    descriptor: &'static Descriptor,
    executable: Executable,
    shortcut: Shortcut,
}

impl Dxc {
    pub(super) fn new(executable: Executable, descriptor: &'static Descriptor) -> Self {
        Dxc { descriptor, shortcut: Shortcut::new(Library::Dxcompiler, &executable), executable }
    }

    /// `passes` takes the place of the optimisation level.
    fn run(&self, job: &Job<'_>, passes: &[&str]) -> Compilation {
        let mut arguments = Vec::from(["-T", job.profile, "-E", &job.options.entry, "-spirv"].map(String::from));
        arguments.extend(dxc_flags(job.options).into_iter().chain(job.preprocessor_flags()));
        // DXC refuses a list of passes together with a level.
        let has_own_passes = job.flags.iter().any(|flag| flag.starts_with("-Oconfig"));
        let passes = passes.iter().filter(|flag| !(has_own_passes && flag.starts_with("-O")));
        arguments.extend(job.flags.iter().cloned().chain(passes.map(|&flag| flag.into())));
        let mut arguments = for_artifact(arguments, self.descriptor.artifact);
        let with_files =
            [&arguments[..], &[scratch(SHADER), "-Fo".into(), scratch(self.descriptor.artifact.file())]].concat();
        let quick = |workers: &Workers| {
            arguments.push(SHADER.into());
            let (response, edges) = shortcut::ask(workers, &Question { arguments, input: job.source.into() }, job)?;
            shortcut::compilation(response, edges, job, self.executable.shown(&with_files))
        };
        self.shortcut.compile(job, quick, || self.executable.compile(job, with_files.clone()))
    }
}

impl Target for Dxc {
    fn name(&self) -> &str {
        &self.executable.name
    }

    fn descriptor(&self) -> &'static Descriptor {
        self.descriptor
    }

    fn executable(&self) -> Option<&Executable> {
        Some(&self.executable)
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let level = job.level.flag();
        let is_spirv = self.descriptor.artifact == Artifact::SpirV;
        if is_spirv && job.skips_validator {
            return self.run(job, &[level, "-Vd"]);
        }
        let mut compilation = self.run(job, &[level]);
        if compilation.ending == Ending::SelfInvalid(None)
            && is_spirv
            && let Ending::Module(bytes) = self.run(job, &[level, "-Vd"]).ending
        {
            compilation.ending = Ending::SelfInvalid(Some(bytes));
        }
        compilation
    }

    /// `-O1` to `-O3` are alike, and optimisation removes many invalid instructions before anything sees them.
    fn levels(&self) -> Vec<Level> {
        vec![Level::O0, Level::O3]
    }

    /// `-fcgl` stops before any pass runs.
    fn blame(&self, job: &Job<'_>, trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        match self.descriptor.artifact {
            Artifact::SpirV => trial(self.run(job, &["-fcgl", "-Vd"])).blame_before_spirv_tools(),
            Artifact::Dxil => {
                let is_early = trial(self.run(job, &["-fcgl", "-Vd"])) == Trial::Fails;
                Blame { component: is_early.then(|| Blame::FRONT_END.into()), ..Blame::default() }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_that_stops_flattening_is_a_limit_only_where_the_user_asked_for_that() {
        let limit = |flags: &[String]| DIALECT.limit_in("Variable cannot be replaced: invalid index", None, flags);
        assert!(limit(&[]).is_none() && limit(&["-fspv-flatten-resource-arrays".into()]).is_some());
    }

    #[test]
    fn only_a_version_that_names_a_later_release_rules_out_the_former_layout() {
        let versions =
            ["", "libdxcompiler.so: 1.8(dev;4662-416fab6b)", "1.9(dev;1-abc)", "1.8 - 1.8.2505.32 (b106a961d)"];
        assert!(versions.into_iter().all(may_be_before_2602));
        assert!(
            !["1.9 - 1.9.2602.17 (21d28f727)", "libdxcompiler.so: 1.10(dev;1-abc)"].into_iter().any(may_be_before_2602)
        );
    }
}
