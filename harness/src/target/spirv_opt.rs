//! SPIRV-Tools' optimiser, run on what the built-in compiler makes at `-O0`.

use std::sync::Arc;

use hlslsmith_hlsl::flags::{Flag, Role, Takes};

use super::descriptor::{CommandLine, Tracker, UNKNOWN};
use super::executable::{Executable, scratch};
use super::{Builtin, Companion, Compilation, Descriptor, Ending, Job, Target, Trial, environment, first_failing};
use crate::diagnose::Phrases;
use crate::model::{Blame, Level, MODULE};
use crate::system::tools::Tool;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "spirv-opt",
    program: Some((Tool::SpirvOpt, |executable| Arc::new(SpirvOpt(executable)))),
    command_line: CommandLine { flags: FLAGS, module_flag: Some("-o"), ..CommandLine::UNKNOWN },
    phrases: Phrases { invalid_module: &[r"(?m)^error: line \d+: "], ..Phrases::NONE },
    is_independent: false,
    tracker: Tracker::usual("spirv-opt", "spirv-opt: "),
    ..UNKNOWN
};

/// Each flag that starts with `--` is a pass or an option of one.
const FLAGS: &[Flag] = &[Flag::new(&["-O"], Takes::Rest, Role::Tuning), Flag::new(&["--"], Takes::Rest, Role::Tuning)];

const INPUT: &str = "input.spv";
const ASSEMBLY: &str = "input.spvasm";

struct SpirvOpt(Executable);

impl SpirvOpt {
    fn optimise(&self, job: &Job<'_>, passes: &[String]) -> Compilation {
        let unoptimised = Builtin.compile(&Job { level: Level::O0, ..*job });
        let Ending::Module(input) = &unoptimised.ending else {
            let is_well_formed = job.program.is_some();
            let lacks = || Compilation::new(Ending::Lacks("the built-in compiler refuses the case".into()), "");
            return if is_well_formed { lacks() } else { unoptimised };
        };
        let environment = environment(job.options);
        let [_, version, layout] = environment.spirv_val_arguments();
        let mut arguments = vec![format!("--target-env={version}"), layout.into()];
        arguments.extend(passes.iter().cloned().chain([scratch(INPUT), "-o".into(), scratch(MODULE)]));
        let mut compilation = self.0.run(job, arguments, &[(INPUT, input)]);
        let assemble = ["spirv-as", "--preserve-numeric-ids", "--target-env", version, ASSEMBLY, "-o", INPUT, "&&"];
        compilation.command.splice(..0, assemble.map(String::from));
        compilation
    }

    /// The user's passes, or else those for performance.
    fn passes(job: &Job<'_>) -> Vec<String> {
        let is_option = |flag: &String| {
            ["--preserve-", "--relax-", "--max-", "--validate-"].iter().any(|start| flag.starts_with(start))
        };
        let default = job.flags.iter().all(is_option).then(|| "-O".to_owned());
        job.flags.iter().cloned().chain(default).collect()
    }

    /// The passes one by one. `--help` lists those that `-O` and `-Os` stand for, each after two tabs.
    fn pass_list(&self, job: &Job<'_>) -> Vec<String> {
        let help = self.0.run(job, vec!["--help".into()], &[]).output;
        let expand = |flag: String| {
            let after =
                help.lines().skip_while(|line| line.trim() != flag).take_while(|line| !line.starts_with("  --"));
            let listed = after.skip_while(|line| !line.contains("\t\t")).take_while(|line| line.contains("\t\t"));
            let passes: Vec<String> = listed.map(|line| format!("--{}", line.trim())).collect();
            if flag.starts_with("-O") && !passes.is_empty() { passes } else { vec![flag] }
        };
        Self::passes(job).into_iter().flat_map(expand).collect()
    }
}

impl Target for SpirvOpt {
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
        self.optimise(job, &Self::passes(job))
    }

    fn upstream(&self, job: &Job<'_>) -> Option<Compilation> {
        Some(Builtin.compile(&Job { level: Level::O0, ..*job }))
    }

    /// The module that is optimised, so that a maintainer needs only SPIRV-Tools.
    fn companion(&self, job: &Job<'_>) -> Option<Companion> {
        let Ending::Module(module) = self.upstream(job)?.ending else { return None };
        let beside = self.0.path.with_file_name("spirv-dis");
        let by_spirv_dis = Executable::of_command("", &beside.to_string_lossy(), None, None).ok().and_then(|tool| {
            let arguments = vec!["--raw-id".into(), "--no-header".into(), scratch(INPUT), "-o".into(), scratch(MODULE)];
            let Ending::Module(text) = tool.run(job, arguments, &[(INPUT, &module)]).ending else { return None };
            String::from_utf8(text).ok()
        });
        let text = by_spirv_dis.or_else(|| Some(hlslsmith_spirv::disassemble(&module).ok()?.join("\n")))?;
        Some(Companion { name: ASSEMBLY.into(), text })
    }

    /// The shortest failing start of the list of passes ends in the culprit.
    fn blame(&self, job: &Job<'_>, trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        let passes = self.pass_list(job);
        let fails = |count: usize| trial(self.optimise(job, &passes[..count])) == Trial::Fails;
        let culprit = fails(passes.len()).then(|| passes[..first_failing(passes.len(), fails)].last()).flatten();
        Blame { component: None, pass: culprit.map(|flag| flag.trim_start_matches('-').into()), early_breach: None }
    }
}
