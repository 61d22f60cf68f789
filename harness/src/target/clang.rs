//! Clang's HLSL front end with LLVM's SPIR-V back end.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::flags::{Flag, Role, Takes};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Vulkan};
use hlslsmith_hlsl::types::Orientation;
use hlslsmith_interpreter::Avoided;

use super::descriptor::{CommandLine, Explorer, Lit, Tracker, UNKNOWN};
use super::dialect::Dialect;
use super::executable::{Executable, scratch};
use super::flags::{binding_flag, for_artifact};
use super::{Companion, Compilation, Descriptor, Ending, Job, Target, Trial, dxc, first_failing, prelude};
use crate::diagnose::Phrases;
use crate::model::{Artifact, Blame, Frame, Level, MODULE, SHADER};
use crate::system::lock;
use crate::system::tools::Tool;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "clang",
    program: Some((Tool::Clang, |executable| Arc::new(Clang::new(executable, &DESCRIPTOR)))),
    dialect: DIALECT,
    command_line: CommandLine {
        flags: FLAGS,
        preprocess: |arguments| match arguments.iter().any(|argument| argument.name == "-T") {
            true => &[&["-Xclang", "-E", "-Vd", "-Fo", CommandLine::TEXT]],
            false => &[&["-E"]],
        },
        ..dxc::DESCRIPTOR.command_line
    },
    phrases: PHRASES,
    is_helper,
    family,
    tracker: Tracker::usual("Clang", "[HLSL][SPIR-V] "),
    explorer: Some(Explorer {
        language: "hlsl",
        id: "hlsl_clang_trunk",
        supplied: &[&[SHADER], &["-Fo", MODULE], AS_DXC, WITH_PRELUDE],
    }),
    lit: Some(Lit {
        program: "%clang_dxc",
        supplied: &[AS_DXC, WITH_PRELUDE, &["-fno-crash-diagnostics"]],
        names_ids: false,
    }),
    ..UNKNOWN
};

const AS_DXC: &[&str] = &["--no-default-config", "--driver-mode=dxc"];
const WITH_PRELUDE: &[&str] = &["-hlsl-no-stdinc", "-Xclang", "-include", "-Xclang", PRELUDE_FILE];

const FLAGS: &[Flag] = &[
    Flag::new(&["-fhlsl-strict-availability", "-fno-crash-diagnostics"], Takes::Nothing, Role::Tuning),
    Flag::new(&["-MJ"], Takes::RestOrWord, Role::Output),
    Flag::new(&["--serialize-diagnostics", "-serialize-diagnostics"], Takes::Words(1), Role::Output),
    Flag::new(&["-foptimization-record-file="], Takes::Rest, Role::Output),
    Flag::new(&["-emit-llvm", "-###"], Takes::Nothing, Role::NoModule),
];

/// LLVM's, of which DXC holds an old copy.
const PHRASES: Phrases = Phrases {
    assertions: &[
        r"(?m)(?:^(?<condition>.*)\n)?(?<unreachable>UNREACHABLE executed)(?: at (?<file>\S+?):(?<line>\d+))?",
    ],
    internal_errors: &[r"(?:LLVM ERROR|error in backend): .+"],
    // It prints a whole machine instruction that it cannot handle. Only the opcode is the same from case to case.
    noise: &[
        (
            r"(cannot select|unable to legalize instruction|unable to translate instruction): (?:[^=]+ = )?(?:(?:n[su]w|nnan|ninf|nsz|arcp|contract|afn|reassoc|exact|disjoint|nneg|samesign) )*(\w+(?: intrinsic\(@[\w.]+\))?).*",
            "$1: $2",
        ),
        (r" \(in function: .*", ""),
    ],
    handler: &["(?m)^Stack dump:"],
    last_words: &["(?m)^PLEASE submit a bug report|command failed due to signal"],
    running_pass: &[r#"Running pass ['"]([^'"<]+)"#],
    ..Phrases::NONE
};

/// A pass that follows one bad pointer lands now in one of these, now in another.
fn is_helper(Frame { function }: &Frame) -> bool {
    function.starts_with("llvm::") && !["SPIRV", "Pass"].iter().any(|word| function.contains(word))
}

/// LLVM holds a matrix as one vector, too long for SPIR-V, and its back end stops at whichever instruction has it first.
fn family(output: &str) -> Option<&'static str> {
    let long = pattern!(r"unable to legalize instruction: .*<([5-9]|\d\d+) x ");
    long.is_match(output).then_some("a long vector is not legalised")
}

const PRELUDE_FILE: &str = "prelude.hlsli";

const DIALECT: Dialect = Dialect {
    adapt,
    differs: &[
        (
            &[Feature::Instruction, Feature::Decorate, Feature::ExplicitOffset, Feature::EarlyDepth],
            "Clang does not know this attribute, and ignores it",
        ),
        (&[Feature::WideStageData], "Clang documents no rule for the locations of such data"),
    ],
    undefined: &[Avoided::SignedOverflow],
    limits: &[
        (
            "use of undeclared identifier '(?<name>\\w+)'|no member named '[A-Z]|no template named",
            "Clang's library is not complete",
        ),
        ("call to '\\w+' is ambiguous", "Clang documents that it resolves overloads more strictly than DXC"),
    ],
    ignored_attribute: Some(r"(?m)^\S.*warning: unknown attribute '(vk::\w+)' ignored"),
    own_bindings: true,
    own_library: true,
    keeps_matrices: false,
    ..Dialect::PLAIN
};

fn adapt(options: &mut Options) -> Result<(), &'static str> {
    options.reconverges = false;
    let unmatched = [
        options.layout.flag().filter(|_| options.layout != LayoutRules::DirectX),
        binding_flag(options),
        options.legacy_buffer_matrix_order.then_some("-fspv-use-legacy-buffer-matrix-order"),
        (options.vulkan < Vulkan::V1_2).then_some("-fspv-target-env before vulkan1.2"),
    ];
    options.layout = LayoutRules::DirectX;
    options.language = Language::Hlsl202x;
    unmatched.into_iter().flatten().next().map_or(Ok(()), Err)
}

/// Where the prelude lacks an overload, Clang takes a smaller one, cuts the arguments down and only warns. This gives the
/// intrinsic on a line with such a warning.
fn cut_down_call(source: &str, output: &str) -> Option<&'static str> {
    let warning = pattern!(r"case\.hlsl:(\d+):\d+: warning: implicit conversion (?:turns \w+ to scalar|truncates)");
    let mut lines = warning
        .captures_iter(output)
        .filter_map(|found| source.lines().nth(found[1].parse::<usize>().ok()?.checked_sub(1)?));

    lines.find_map(|line| {
        let is_called = |name: &&str| pattern!(r"(\w+) *[(<]").captures_iter(line).any(|call| &call[1] == *name);
        prelude::intrinsics().find(is_called)
    })
}

pub(super) struct Clang {
    descriptor: &'static Descriptor,
    executable: Executable,
    /// Known after the first run.
    needs_prelude: OnceLock<bool>,
    /// For each stack that a crash has had, the same with the names of its functions.
    named_stacks: Mutex<HashMap<String, String>>,
}

impl Clang {
    pub(super) fn new(executable: Executable, descriptor: &'static Descriptor) -> Self {
        Clang { descriptor, executable, needs_prelude: OnceLock::new(), named_stacks: Mutex::default() }
    }

    fn uses_prelude(&self) -> bool {
        self.needs_prelude.get() == Some(&true)
    }

    fn run(&self, job: &Job<'_>, with_prelude: bool, extra: &[String]) -> Compilation {
        let mut words = vec!["--no-default-config", "--driver-mode=dxc", "-T", job.profile, "-E", &job.options.entry];
        let environment = job.options.vulkan.flag();
        let level = if job.level == Level::O0 { "-Od" } else { job.level.flag() };
        words.extend(["-spirv", &environment]);
        // We validate SPIR-V ourselves. For DXIL, Clang runs `dxv` if it finds one.
        words.extend((self.descriptor.artifact == Artifact::SpirV).then_some("-Vd"));
        words.extend([level, "-fno-crash-diagnostics"]);
        // Left to itself, Clang uses extensions that few drivers have.
        let chooses_extensions = job.flags.iter().any(|flag| flag.starts_with("-fspv-extension"));
        words.extend((!chooses_extensions).then_some("-fspv-extension=DXC"));
        words.extend(job.options.enable_16bit_types.then_some("-enable-16bit-types"));
        words.extend((job.options.orientation == Orientation::RowMajor).then_some("-Zpr"));
        let (path, declarations) = (scratch(PRELUDE_FILE), with_prelude.then(|| prelude::for_job(job)));
        let mut files = vec![(SHADER, job.source.as_bytes())];
        if let Some(declarations) = &declarations {
            words.extend(["-hlsl-no-stdinc", "-Xclang", "-include", "-Xclang", &path]);
            files.push((PRELUDE_FILE, declarations.as_bytes()));
        }
        let mut arguments: Vec<String> = words.into_iter().map(String::from).collect();
        arguments.extend(job.preprocessor_flags().into_iter().chain(job.flags.iter().chain(extra).cloned()));
        let mut arguments = for_artifact(arguments, self.descriptor.artifact);
        arguments.extend([scratch(SHADER), "-Fo".into(), scratch(self.descriptor.artifact.file())]);
        self.executable.run(job, arguments, &files)
    }

    /// Clang names the frames of a crash by running `llvm-symbolizer`, which takes many times as long as compiling. So
    /// it does that once for each stack. Libraries load at whole pages, so the low bits of addresses identify one.
    fn run_naming_stacks_once(&self, job: &Job<'_>) -> Compilation {
        let mut quick = self.run_as_needed(&Job { switch: Some("LLVM_DISABLE_SYMBOLIZATION"), ..*job }, &[]);
        let frames = pattern!(r"(?m)^\d+ +(\S+) +0x[0-9a-f]+([0-9a-f]{3})\b").captures_iter(&quick.output);
        let key: String = frames.take(12).map(|frame| format!("{}{} ", &frame[1], &frame[2])).collect();
        let Some(start) = quick.output.find("Stack dump without symbol names").filter(|_| !key.is_empty()) else {
            return quick;
        };
        let stacks = || lock(&self.named_stacks);
        if let Some(stack) = stacks().get(&key) {
            quick.output.replace_range(start.., stack);
            return quick;
        }
        let named = self.run_as_needed(&Job { timeout: job.timeout.saturating_mul(10), ..*job }, &[]);
        let Some(top) = pattern!(r"(?m)^ *#0 |^Stack dump without").find(&named.output) else { return quick };
        stacks().insert(key, named.output[top.start()..].into());
        named
    }

    fn run_as_needed(&self, job: &Job<'_>, extra: &[String]) -> Compilation {
        let Some(&with_prelude) = self.needs_prelude.get() else {
            let plain = self.run(job, false, extra);
            let is_missing = plain.output.contains("'hlsl.h' file not found");
            if is_missing || matches!(plain.ending, Ending::Module(_)) {
                self.needs_prelude.get_or_init(|| is_missing);
            }
            return if is_missing { self.run(job, true, extra) } else { plain };
        };
        self.run(job, with_prelude, extra)
    }
}

impl Target for Clang {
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
        let mut compilation = self.run_naming_stacks_once(job);
        // An error that leads into the prelude may be the prelude's own.
        let from_first_error = compilation.output.split_once("error: ").map_or("", |(_, rest)| rest);
        let first_error = from_first_error.split(" error: ").next().unwrap_or_default();
        let is_in_prelude = |line: &str| line.starts_with(PRELUDE_FILE) && line.contains(" error: ");
        let is_ours =
            first_error.lines().any(|line| line.starts_with(PRELUDE_FILE) && line.contains("note: candidate"));
        if compilation.ending == Ending::Refused && (is_ours || compilation.output.lines().any(is_in_prelude)) {
            let message = first_error.lines().next().unwrap_or_default();
            compilation.ending = Ending::Lacks(format!("our stand-in for hlsl.h is not complete: {message}"));
        }
        if matches!(compilation.ending, Ending::Module(_))
            && self.uses_prelude()
            && let Some(name) = cut_down_call(job.source, &compilation.output)
        {
            compilation.ending = Ending::Lacks(format!("our stand-in for hlsl.h may lack this form of '{name}'"));
        }
        compilation
    }

    /// LLVM can skip every optional pass after the first few. Its back end needs some of them, so only a failure that
    /// turns into a pass is put down to one.
    fn blame(&self, job: &Job<'_>, trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        let job = &Job { switch: Some("LLVM_DISABLE_SYMBOLIZATION"), ..*job };
        let limited = |limit: usize| self.run_as_needed(job, &["-mllvm".into(), format!("-opt-bisect-limit={limit}")]);
        let count = limited(i32::MAX as usize).output.lines().filter_map(bisected_pass).map(|(number, _)| number).max();
        let first = first_failing(count.unwrap_or(0), |limit| trial(limited(limit)) == Trial::Fails);
        let is_culprit = first > 0 && trial(limited(first - 1)) == Trial::Passes;
        let name = || limited(first).output.lines().filter_map(bisected_pass).find(|pass| pass.0 == first);
        Blame { component: None, pass: is_culprit.then(name).flatten().map(|(_, name)| name), early_breach: None }
    }

    fn companion(&self, job: &Job<'_>) -> Option<Companion> {
        self.uses_prelude().then(|| Companion { name: PRELUDE_FILE.into(), text: prelude::for_job(job) })
    }

    fn notes(&self) -> Vec<String> {
        let note = "This Clang has no hlsl.h, so prelude.hlsli, a small stand-in from hlslsmith, declared the types and \
                    intrinsics. With a build from source, leave out `-hlsl-no-stdinc` and the four words after it.";
        Vec::from_iter(self.uses_prelude().then(|| note.into()))
    }
}

/// Reads `BISECT: running pass (12) sroa on main`.
fn bisected_pass(line: &str) -> Option<(usize, String)> {
    let (number, rest) = line.strip_prefix("BISECT: running pass (")?.split_once(") ")?;
    Some((number.parse().ok()?, rest.split(" on ").next()?.into()))
}
