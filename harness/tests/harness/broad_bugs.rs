//! A bug that many kinds of shader meet is one group, and three such bugs are three.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hlslsmith_harness::campaign::{self, Event, Length, Plan, Selection, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Level;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::Listed;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::limits::STACK_BYTES;
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand, load_bytes};
use rspirv::spirv::{Decoration, Op, StorageClass};

type Bug = fn(&mut Module);

/// The built-in compiler, with these done to each module.
struct Spoiled(&'static [Bug]);

impl Target for Spoiled {
    fn name(&self) -> &str {
        "spoiled"
    }

    fn levels(&self) -> Vec<Level> {
        vec![Level::O0]
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let compilation = Builtin.compile(job);
        let Ending::Module(bytes) = &compilation.ending else { return compilation };
        let Ok(mut module) = load_bytes(bytes) else { return compilation };
        self.0.iter().for_each(|bug| bug(&mut module));
        Compilation::module(&module.assemble())
    }
}

fn code(module: &mut Module) -> impl Iterator<Item = &mut Instruction> {
    module.functions.iter_mut().flat_map(|function| &mut function.blocks).flat_map(|block| &mut block.instructions)
}

fn uniform_indices_are_zero(module: &mut Module) {
    let globals = module.types_global_values.clone();
    let global = |id| globals.iter().find(|it| it.result_id == Some(id));
    let is_uniform =
        |ty| global(ty).is_some_and(|it| it.operands.first() == Some(&Operand::StorageClass(StorageClass::Uniform)));
    let is_zero = |it: &&Instruction| {
        it.operands == [Operand::LiteralBit32(0)]
            && it.result_type.and_then(global).is_some_and(|ty| ty.class.opcode == Op::TypeInt)
    };
    let Some(zero) = globals.iter().find(is_zero).and_then(|it| it.result_id) else { return };
    for chain in code(module).filter(|it| it.class.opcode == Op::AccessChain && it.result_type.is_some_and(is_uniform))
    {
        chain.operands[1..]
            .iter_mut()
            .filter(|it| global(it.unwrap_id_ref()).is_none())
            .for_each(|it| *it = Operand::IdRef(zero));
    }
}

fn matrices_have_the_other_order(module: &mut Module) {
    for operand in module.annotations.iter_mut().flat_map(|it| &mut it.operands) {
        match operand {
            Operand::Decoration(order @ Decoration::RowMajor) => *order = Decoration::ColMajor,
            Operand::Decoration(order @ Decoration::ColMajor) => *order = Decoration::RowMajor,
            _ => {}
        }
    }
}

fn atomic_sums_subtract(module: &mut Module) {
    for sum in code(module).filter(|it| it.class.opcode == Op::AtomicIAdd) {
        *sum = Instruction::new(Op::AtomicISub, sum.result_type, sum.result_id, sum.operands.clone());
    }
}

/// Asserts that a campaign gives one group for each of `subjects`, which has that in its title.
fn assert_groups(bugs: &'static [Bug], cases: u64, subjects: &[&str]) {
    assert_groups_without(&[], bugs, cases, subjects);
}

fn assert_groups_without(disabled: &[Feature], bugs: &'static [Bug], cases: u64, subjects: &[&str]) {
    let source = Arc::new(Selection { disabled: FeatureSet::of(disabled), ..Selection::default() });
    let folder = tempfile::tempdir().unwrap();
    let plan = Plan { seed: Some(1), source, ..Plan::new(Length::Cases(cases), folder.path()) };
    let campaign = move || {
        let targets =
            Targets { tested: vec![ProbedTarget::new(Spoiled(bugs), &Settings::default()).unwrap()], baseline: None };
        campaign::run(&plan, targets, &Config::default(), &AtomicBool::new(false), &mut drop).unwrap().findings
    };
    let findings = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(campaign).unwrap().join().unwrap();
    let read = |listed: &Listed, name| std::fs::read_to_string(Path::new(&listed.dir).join(name)).unwrap();
    let brief = |listed: &Listed| {
        let repairs = &serde_json::from_str::<serde_json::Value>(&read(listed, "finding.json")).unwrap()["experiments"]
            ["repairs"];
        format!("{} ({})\n{}{repairs}\n", listed.title, listed.members.len(), read(listed, "case.hlsl"))
    };
    let all: String = findings.iter().map(brief).collect();
    assert_eq!(findings.len(), subjects.len(), "{all}");
    assert!(
        subjects.iter().all(|subject| findings.iter().any(|it| it.title.to_lowercase().contains(subject))),
        "{all}"
    );
    assert!(findings.iter().map(|it| it.members.len()).sum::<usize>() > findings.len(), "nothing was joined in {all}");
}

#[test]
fn every_wrong_index_into_uniform_data_is_one_group() {
    // The bug also spoils the index of a descriptor, and the constant indices as which the built-in compiler passes a pointer or
    // `this`. In the source those are other constructs, and so other groups.
    use Feature::*;
    let as_indices =
        [ResourceArray, ConstantMethod, PointerParameter, PointerVariable, PointerChoice, PointerArithmetic];
    assert_groups_without(&as_indices, &[uniform_indices_are_zero], 600, &["computed index in uniform data"]);
}

#[test]
fn every_matrix_of_the_wrong_order_is_one_group() {
    assert_groups(&[matrices_have_the_other_order], 300, &["matrix in a buffer"]);
}

#[test]
fn three_broad_bugs_are_three_groups() {
    let bugs = &[uniform_indices_are_zero, matrices_have_the_other_order, atomic_sums_subtract];
    assert_groups(bugs, 400, &["computed index in uniform data", "matrix in a buffer", "interlockedadd"]);
}

#[test]
fn a_campaign_that_steers_finds_the_rarer_bug_beside_a_broad_one_and_seldom_reduces_either_again() {
    let folder = tempfile::tempdir().unwrap();
    let plan = Plan { seed: Some(1), jobs: 2, ..Plan::new(Length::Time(Duration::from_secs(3600)), folder.path()) };
    let target = ProbedTarget::new(Spoiled(&[uniform_indices_are_zero, atomic_sums_subtract]), &Settings::default());
    let (targets, stop) = (Targets { tested: vec![target.unwrap()], baseline: None }, AtomicBool::new(false));
    let mut observe =
        |event| _ = stop.fetch_or(matches!(event, Event::Progress(it) if it.cases >= 2_500), Ordering::SeqCst);
    let summary = campaign::run(&plan, targets, &Config::default(), &stop, &mut observe).unwrap();
    for subject in ["computed index in uniform data", "interlockedadd"] {
        assert!(summary.findings.iter().any(|it| it.title.to_lowercase().contains(subject)), "{summary:#?}");
    }
    assert!(summary.repeat_compiles < summary.compiles / 2, "{summary:#?}");
}
