//! Each oracle catches a module, or a diagnostic, that was spoiled on purpose; and nothing else is caught.

use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{Confirmation, Evaluation, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_harness::triage::Signature;
use hlslsmith_testing::needs;
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op};

use crate::support::{killed_by, probed, signature, verdict};

/// The built-in compiler, with what it gives changed.
struct Wrapped<F>(F);

impl<F: Fn(&Job<'_>, Compilation) -> Compilation + Send + Sync> Target for Wrapped<F> {
    fn name(&self) -> &str {
        "wrapped"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        self.0(job, Builtin.compile(job))
    }
}

fn wrapped(change: impl Fn(&Job<'_>, Compilation) -> Compilation + Send + Sync) -> impl Target {
    Wrapped(change)
}

fn spoiled(spoil: fn(&mut Module), case: &str) -> Evaluation {
    let change = move |_: &Job<'_>, compilation: Compilation| {
        let Ending::Module(bytes) = compilation.ending else { return compilation };
        let mut module = rspirv::dr::load_bytes(bytes).unwrap();
        spoil(&mut module);
        Compilation::module(&module.assemble())
    };
    verdict(wrapped(change), case)
}

/// A compiler that reads `wrong` where the case says `right`.
fn misreading(right: &'static str, wrong: &'static str) -> impl Target {
    wrapped(move |job, compilation| {
        let mut sources = hlslsmith_hlsl::source::Sources::new("case.hlsl", job.source.replace(right, wrong));
        let Ok(program) = hlslsmith_hlsl::analyze(&mut sources, job.options) else { return compilation };
        Compilation::module(&hlslsmith_compiler::compile(&program, job.level).unwrap())
    })
}

/// A compiler that answers so on each shader with `trigger` in it.
fn answering(trigger: &'static str, ending: Ending, output: &'static str) -> impl Target {
    wrapped(
        move |job, usual| if job.source.contains(trigger) { Compilation::new(ending.clone(), output) } else { usual },
    )
}

fn decoration(module: &mut Module, wanted: Decoration) -> impl Iterator<Item = &mut Instruction> {
    module.annotations.iter_mut().filter(move |line| line.operands.contains(&Operand::Decoration(wanted)))
}

const COPY: &str = "// hlslsmith: input source = [1, 2, 3, 4, 5, 6, 7]
struct Item { uint a; uint2 b[3]; };
[[vk::binding(0)]] RWStructuredBuffer<Item> sink;
[[vk::binding(1)]] StructuredBuffer<Item> source;
[numthreads(1, 1, 1)]
void main() {
  Item item = source[0];
  sink[1].b[2].y = item.b[2].y;
}";

const ILL_FORMED: &str = "// hlslsmith: expect error at 5
[[vk::binding(0)]] StructuredBuffer<uint> fixed;
[numthreads(1, 1, 1)]
void main() {
  fixed[0] = 7;
}";

#[track_caller]
fn assert_is(evaluation: &Evaluation, verdict: Verdict, detail: &str) {
    assert!(
        evaluation.verdict() == verdict && evaluation.detail.contains(detail),
        "{}: {}",
        evaluation.verdict(),
        evaluation.detail
    );
}

#[needs("spirv-val")]
fn the_corpus_passes_on_the_built_in_compiler() {
    let (probed, folder) = (probed(Builtin), concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus"));
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "hlsl")).collect();
    assert!(cases.len() >= 29);
    for path in cases {
        let evaluation = probed.evaluate(&TestCase::read(&path).unwrap()).unwrap();
        assert_eq!(evaluation.verdict(), Verdict::Pass, "{}: {}", path.display(), evaluation.detail);
    }
}

#[test]
fn a_module_that_is_only_reassembled_passes() {
    assert_is(&spoiled(|_| {}, COPY), Verdict::Pass, "");
}

#[test]
fn a_dropped_store_is_wrong_code_at_the_first_differing_place() {
    let drop_stores = |module: &mut Module| {
        let blocks = module.functions.iter_mut().flat_map(|function| &mut function.blocks);
        blocks.for_each(|block| block.instructions.retain(|line| line.class.opcode != Op::Store));
    };
    assert_eq!(spoiled(drop_stores, COPY).detail, "sink[1].b[2].y: expected 7, got 0");
}

#[test]
fn what_the_module_leaves_undefined_is_wrong_code() {
    assert_is(
        &verdict(misreading("item = source[0]", "item; item.b[source[0].a] = 1"), COPY),
        Verdict::WrongCode,
        "got an undefined value",
    );
    assert_is(
        &verdict(misreading("sink[1].b[2]", "sink[1].b[item.b[2].y]"), COPY),
        Verdict::WrongCode,
        "out-of-bounds",
    );
    assert_is(
        &verdict(misreading("Item item", "while (source[0].a) {} Item item"), COPY),
        Verdict::WrongCode,
        "still running",
    );
}

#[test]
fn a_write_to_an_input_is_wrong_code() {
    let writes_input = misreading(
        "StructuredBuffer<Item> source;\n[numthreads(1, 1, 1)]\nvoid main() {",
        "RWStructuredBuffer<Item> source;\n[numthreads(1, 1, 1)]\nvoid main() { source[2].a = 9;",
    );
    assert_is(&verdict(writes_input, COPY), Verdict::WrongCode, "source[2].a: expected 0, got 9");
}

#[test]
fn the_two_zeros_are_equal() {
    let case =
        "[[vk::binding(0)]] RWStructuredBuffer<float> sink;\n[numthreads(1, 1, 1)] void main() { sink[0] = 0.0f; }";
    assert_is(&verdict(misreading("0.0f", "asfloat(0x80000000u)"), case), Verdict::Pass, "");
    assert_is(&verdict(misreading("0.0f", "0.5f"), case), Verdict::WrongCode, "expected 0.0, got 0.5");
}

#[test]
fn stage_outputs_and_discards_are_compared() {
    let case = "// hlslsmith: stage pixel\nfloat4 main() : SV_Target { return float4(1, 2, 3, 4); }";
    assert_is(&verdict(misreading("3, 4", "4, 3"), case), Verdict::WrongCode, ".z: expected 3.0, got 4.0");
    assert_is(&verdict(misreading("return", "discard; return"), case), Verdict::WrongCode, "expected no discard");
}

#[test]
fn another_stride_or_orientation_is_wrong_layout() {
    let widen = |module: &mut Module| {
        let strides = decoration(module, Decoration::ArrayStride).filter_map(|line| line.operands.last_mut());
        strides
            .filter(|stride| **stride == Operand::LiteralBit32(32))
            .for_each(|stride| *stride = Operand::LiteralBit32(48));
    };
    assert_is(&spoiled(widen, COPY), Verdict::WrongLayout, "a stride of 48 in the module, not 32");

    let square = "// hlslsmith: input table = [1, 2, 3, 4]
        struct Table { column_major float2x2 m; };
        [[vk::binding(0)]] RWStructuredBuffer<Table> table;
        [numthreads(1, 1, 1)] void main() { table[1].m[0][0] = table[0].m[0][1]; }";
    assert_is(
        &verdict(misreading("column_major", "row_major"), square),
        Verdict::WrongLayout,
        "`table[0].m[0][1]` is at offset 4",
    );
}

#[needs("spirv-val")]
fn a_broken_rule_is_invalid_whatever_the_values_are() {
    let evaluation =
        spoiled(|module| module.annotations.retain(|line| !line.operands.contains(&Decoration::Block.into())), COPY);
    let spellings = Signature::of(&evaluation).spellings();
    assert!(
        spellings[0].starts_with("block: OpTypeStruct: ") && spellings[1] == "block: OpTypeStruct",
        "{spellings:?}"
    );
    assert!(matches!(evaluation.confirmation, Confirmation::Confirmed(_)) && evaluation.spirv_val.is_some());
    let cut = wrapped(|_, compilation| match compilation.ending {
        Ending::Module(bytes) => Compilation::new(Ending::Module(bytes[..bytes.len() / 2].into()), ""),
        _ => compilation,
    });
    assert_eq!(verdict(cut, COPY).verdict(), Verdict::Invalid);
    assert_is(&verdict(answering("Item", Ending::Module(Vec::new()), ""), COPY), Verdict::Invalid, "empty");
}

#[needs("spirv-val")]
fn a_campaign_asks_spirv_val_about_a_module_that_the_executor_cannot_run() {
    const CASE: &str = "// hlslsmith: input sink = [0, 0, 0, 0]
        [[vk::binding(0)]] RWStructuredBuffer<float> sink;
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { sink[i] = ddx(float(i)) + WaveActiveBitOr(i); }";
    let takes_integers_for_bools: fn(&mut Instruction) = |it| {
        if it.class.opcode == Op::GroupNonUniformBitwiseOr {
            *it = Instruction::new(Op::GroupNonUniformLogicalOr, it.result_type, it.result_id, it.operands.clone());
        }
    };
    let cuts_a_row_into_squares: fn(&mut Instruction) = |it| match it.operands.last_mut() {
        Some(Operand::ExecutionMode(mode @ ExecutionMode::DerivativeGroupLinearKHR)) => {
            *mode = ExecutionMode::DerivativeGroupQuadsKHR
        }
        Some(Operand::Capability(needed @ Capability::ComputeDerivativeGroupLinearKHR)) => {
            *needed = Capability::ComputeDerivativeGroupQuadsKHR
        }
        _ => {}
    };
    let verdicts = [|_: &mut Instruction| (), takes_integers_for_bools, cuts_a_row_into_squares].map(|spoil| {
        let change = move |_: &Job<'_>, compilation: Compilation| {
            let Ending::Module(bytes) = compilation.ending else { return compilation };
            let mut module = rspirv::dr::load_bytes(bytes).unwrap();
            module.all_inst_iter_mut().for_each(spoil);
            Compilation::module(&module.assemble())
        };
        let target = ProbedTarget::new(wrapped(change), &Settings::default()).unwrap();
        target.evaluate(&TestCase::new("case.hlsl", CASE)).unwrap().verdict()
    });
    assert_eq!(verdicts, [Verdict::Pass, Verdict::Invalid, Verdict::Invalid]);
}

#[test]
fn a_panic_is_a_crash_whose_signature_has_no_numbers() {
    let panicking = || wrapped(|job, _| panic!("index {} is out of range", job.source.len()));
    let (first, second) = (verdict(panicking(), COPY), verdict(panicking(), ILL_FORMED));
    assert_is(&first, Verdict::Crash, "index N is out of range");
    assert_eq!(first.failure(), second.failure());
}

#[test]
fn an_ill_formed_case_must_be_refused_at_its_line() {
    let refusing = |output| verdict(answering("fixed[0] =", Ending::Refused, output), ILL_FORMED);
    assert_is(&refusing("case.hlsl:5:3: error: no"), Verdict::Pass, "");
    assert_is(&refusing("case.hlsl:2:1: error: no\ncase.hlsl:5:3: note: here"), Verdict::Pass, "");
    assert_is(&refusing("case.hlsl:4:3: error: no"), Verdict::BadDiagnostic, "at line 4, not at 5");
    assert_is(&refusing("case.hlsl:5:3: warning: hm\nerror: no"), Verdict::BadDiagnostic, "no location");
    assert_eq!(signature(&refusing("error: no")), "store to a read-only buffer");
    assert_is(
        &verdict(answering("fixed[0] =", Ending::SelfInvalid(None), "error: bad"), ILL_FORMED),
        Verdict::BadDiagnostic,
        "",
    );
    assert_is(&verdict(misreading("fixed[0] = 7", ""), ILL_FORMED), Verdict::AcceptsInvalid, "line 5");
}

#[test]
fn a_target_that_never_gives_locations_has_one_signature_for_it() {
    let mute =
        wrapped(|_, usual| if usual.ending == Ending::Refused { Compilation::refused("error: no") } else { usual });
    assert_eq!(signature(&verdict(mute, ILL_FORMED)), "no error has a location");
}

#[test]
fn a_refusal_of_something_else_says_nothing_about_diagnostics() {
    let evaluation = verdict(answering("> fixed;", Ending::Refused, "case.hlsl:2:1: error: no"), ILL_FORMED);
    assert_is(&evaluation, Verdict::Unsupported, "without its mistake");
}

#[test]
fn a_refusal_is_excused_only_by_a_probe_that_is_refused_too() {
    let lacking = verdict(answering("struct", Ending::Refused, "error: what is a struct?"), COPY);
    assert_is(&lacking, Verdict::Unsupported, "lacks struct");
    assert!(lacking.is_worse_than(&verdict(Builtin, COPY)));
    let narrow = verdict(answering("item.b", Ending::Refused, "case.hlsl:8:3: error: 'item' has 3 faults"), COPY);
    assert_eq!((narrow.verdict(), signature(&narrow).as_str()), (Verdict::RejectsValid, "'_' has N faults"));
}

#[test]
fn only_a_bad_case_outranks_a_crash() {
    let crashing = |case: &str| verdict(answering("main", killed_by("SIGSEGV"), ""), case);
    let undefined = COPY.replace("item = source[0]", "item");
    assert_is(&verdict(Builtin, &undefined), Verdict::Undefined, "uninitialised read");
    assert_is(&crashing(&undefined), Verdict::Crash, "SIGSEGV");
    assert_is(&verdict(answering("main", Ending::Module(vec![0; 20]), ""), &undefined), Verdict::Invalid, "");
    assert_is(&crashing(&format!("// hlslsmith: expect sink = [5]\n{COPY}")), Verdict::BadCase, "expected 5, got 0");
    assert_is(&crashing(&COPY.replace("item.b", "item.c")), Verdict::BadCase, "case.hlsl:8:");
    let foreign = "Texture2D t; SamplerState s;\nfloat4 main(float2 uv : UV) : SV_Target { return t.Sample(s, uv); }";
    assert_eq!(crashing(foreign).verdict(), Verdict::Crash);
    assert_eq!(verdict(Builtin, foreign).verdict(), Verdict::Pass);
}

#[test]
fn the_final_signature_of_wrong_code_names_what_the_case_needs() {
    let case = "[[vk::binding(0)]] RWStructuredBuffer<uint> sink;\ngroupshared uint total[2];
        [numthreads(1, 1, 1)] void main() { total[1] = 7; sink[0] = total[1]; }";
    let probed = probed(misreading("= 7", "= 8"));
    let case = TestCase::new("case.hlsl", case);
    assert!(probed.evaluate(&case).unwrap().is_provisional());
    assert_eq!(signature(&probed.examine(&case).unwrap()), "values differ with groupshared");
}
