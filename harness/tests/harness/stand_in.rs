//! The built-in compiler with bugs put in, and campaigns against it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hlslsmith_harness::campaign::{self, Event, Length, Plan, Selection, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Level;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::Summary;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_hlsl::features::Profile;

use crate::support::killed_by;

/// Changes what became of a shader.
pub type Bug = fn(&str, &mut Compilation);

struct StandIn {
    name: &'static str,
    bugs: &'static [Bug],
}

impl Target for StandIn {
    fn name(&self) -> &str {
        self.name
    }

    fn levels(&self) -> Vec<Level> {
        vec![Level::O0]
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let mut compilation = Builtin.compile(job);
        self.bugs.iter().for_each(|bug| bug(job.source, &mut compilation));
        compilation
    }
}

pub fn probed(name: &'static str, bugs: &'static [Bug]) -> ProbedTarget {
    ProbedTarget::new(StandIn { name, bugs }, &Settings::default()).unwrap()
}

pub fn targets(bugs: &'static [Bug]) -> Targets {
    Targets { tested: vec![probed("stand-in", bugs)], baseline: None }
}

/// So many cases of the core language, from seed 1, on two threads.
pub fn plan(cases: u64, out: &Path) -> Plan {
    Plan { seed: Some(1), jobs: 2, source: Arc::new(core()), ..Plan::new(Length::Cases(cases), out) }
}

pub fn core() -> Selection {
    Selection { profile: Profile::Core, ..Selection::default() }
}

pub fn fuzz(plan: &Plan, targets: Targets) -> Summary {
    fuzz_until(plan, targets, |_| false)
}

/// Stops the campaign at the first event for which `is_enough` holds.
pub fn fuzz_until(plan: &Plan, targets: Targets, mut is_enough: impl FnMut(&Event) -> bool) -> Summary {
    let stop = AtomicBool::new(false);
    let mut observe = |event| {
        stop.fetch_or(is_enough(&event), Ordering::SeqCst);
    };
    campaign::run(plan, targets, &Config::default(), &stop, &mut observe).unwrap()
}

pub fn asserts_on_switch(source: &str, compilation: &mut Compilation) {
    if source.contains("switch") {
        let output = "cc: Lower.cpp:88: void lower(): Assertion `isa<IfStmt>(s) && \"</pre><script>\"' failed.\n```\n";
        *compilation = Compilation::new(killed_by("SIGABRT"), output);
    }
}

/// So slow that a campaign takes two rounds to reduce it. No probe meets it.
pub fn asserts_slowly_on_loops_in_switch(source: &str, compilation: &mut Compilation) {
    std::thread::sleep(std::time::Duration::from_millis(75));
    if ["for (", "if (", " * ", " ^ "].iter().all(|part| source.contains(part)) {
        asserts_on_switch(source, compilation);
    }
}

/// Gives a float constant to the last integer instruction of two operands.
pub fn takes_floats_for_integers(_: &str, compilation: &mut Compilation) {
    use rspirv::binary::Assemble;
    use rspirv::spirv::Op;

    let Ending::Module(bytes) = &compilation.ending else { return };
    let mut module = rspirv::dr::load_bytes(bytes).unwrap();
    let globals = &module.types_global_values;
    let float = globals.iter().find(|it| it.class.opcode == Op::TypeFloat).and_then(|it| it.result_id);
    let constant = globals.iter().find(|it| it.class.opcode == Op::Constant && it.result_type == float);
    let Some(constant) = constant.and_then(|it| it.result_id) else { return };
    let is_integer = |it: &&mut rspirv::dr::Instruction| {
        [Op::IAdd, Op::IMul, Op::BitwiseAnd, Op::BitwiseXor].contains(&it.class.opcode)
    };
    if let Some(instruction) = module.all_inst_iter_mut().filter(is_integer).last() {
        instruction.operands[0] = rspirv::dr::Operand::IdRef(constant);
    }
    *compilation = Compilation::module(&module.assemble());
}

/// Dies on every `switch`, below a function that depends on the rest of the shader.
pub fn is_corrupted_by_switch(source: &str, compilation: &mut Compilation) {
    if source.contains("switch") {
        let place = ["groupshared", "float", "static"].into_iter().find(|word| source.contains(word)).unwrap_or("int");
        let stack = format!("#0  0x01 in lower_case ()\n#1  0x02 in lower_switch ()\n#2  0x03 in lower_{place} ()");
        *compilation = Compilation::new(killed_by("SIGSEGV"), stack);
    }
}

/// Fails one of four assertions on group memory beside an atomic.
pub fn has_four_assertions(source: &str, compilation: &mut Compilation) {
    if source.contains("groupshared") && source.contains("Interlocked") {
        let place = ["Xor", "Max", "Min"].into_iter().find(|word| source.contains(word)).unwrap_or("Other");
        *compilation = Compilation::new(killed_by("SIGABRT"), format!("a.cpp:1: Assertion `is{place}' failed."));
    }
}

pub fn refuses_switch(source: &str, compilation: &mut Compilation) {
    if let Some(line) = source.lines().position(|line| line.contains("switch")) {
        *compilation = Compilation::refused(format!("case.hlsl:{}:1: error: switch is not supported", line + 1));
    }
}

/// Drops each store that reaches four levels deep into group memory.
pub fn drops_deep_group_stores(_: &str, compilation: &mut Compilation) {
    const WORKGROUP: u32 = 4;
    drop_stores(compilation, WORKGROUP, 4);
}

/// Drops each store to a part of a `static` variable.
pub fn drops_static_stores(_: &str, compilation: &mut Compilation) {
    const PRIVATE: u32 = 6;
    drop_stores(compilation, PRIVATE, 1);
}

fn drop_stores(compilation: &mut Compilation, storage_class: u32, depth: usize) {
    const VARIABLE: u32 = 59;
    const STORE: u32 = 62;
    const ACCESS_CHAIN: u32 = 65;
    let Ending::Module(bytes) = &mut compilation.ending else { return };
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (mut kept, mut rest) = (words[..5].to_vec(), &words[5..]);
    let mut depths: HashMap<u32, usize> = HashMap::new();
    while let Some(first) = rest.first() {
        let instruction = rest.split_off(..(first >> 16) as usize).unwrap();
        match (first & 0xffff, &instruction[1..]) {
            (VARIABLE, &[_, id, class, ..]) if class == storage_class => depths.extend([(id, 0)]),
            (ACCESS_CHAIN, [_, id, base, indices @ ..]) => {
                depths.extend(depths.get(base).map(|at| (*id, at + indices.len())))
            }
            (STORE, [pointer, ..]) if depths.get(pointer).is_some_and(|&at| at >= depth) => continue,
            _ => {}
        }
        kept.extend(instruction);
    }
    *bytes = kept.into_iter().flat_map(u32::to_le_bytes).collect();
}
