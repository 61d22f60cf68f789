//! The built-in compiler with one decoration lost or shifted, which changes no value that a run can show.

use hlslsmith_harness::campaign::{CaseSource, Selection};
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::{Compilation, Ending};
use hlslsmith_hlsl::features::Feature;
use hlslsmith_testing::needs;
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::Decoration::{self, *};

use crate::stand_in::{Bug, probed};
use crate::support::signature;

fn edit(compilation: &mut Compilation, change: impl FnOnce(&mut Vec<Instruction>)) {
    let Ending::Module(bytes) = &compilation.ending else { return };
    let mut module = rspirv::dr::load_bytes(bytes).unwrap();
    change(&mut module.annotations);
    *compilation = Compilation::module(&module.assemble());
}

fn is(instruction: &Instruction, decoration: Decoration) -> bool {
    instruction.operands.get(1) == Some(&Operand::Decoration(decoration))
}

fn lose(compilation: &mut Compilation, decoration: Decoration) {
    edit(compilation, |annotations| annotations.retain(|it| !is(it, decoration)));
}

fn shift(compilation: &mut Compilation, decoration: Decoration) {
    edit(compilation, |annotations| {
        if let Some(last) = annotations.iter_mut().rfind(|it| is(it, decoration)) {
            last.operands[2] = Operand::LiteralBit32(last.operands[2].unwrap_literal_bit32() + 100);
        }
    });
}

/// Each bug, the feature that it shows in, and a word of its signature.
const BUGS: [(&[Bug], Feature, &str); 9] = [
    (&[|_, it| lose(it, NonUniform)], Feature::NonUniform, "NonUniform"),
    (&[|_, it| lose(it, NoPerspective)], Feature::Interpolation, "NoPerspective"),
    (&[|_, it| lose(it, Centroid)], Feature::Interpolation, "Centroid"),
    (&[|_, it| lose(it, Coherent)], Feature::Coherent, "Coherent"),
    (&[|_, it| lose(it, NoContraction)], Feature::Precise, "NoContraction"),
    (&[|_, it| shift(it, Binding)], Feature::Register, "Binding"),
    (&[|_, it| shift(it, DescriptorSet)], Feature::Register, "DescriptorSet"),
    (&[|_, it| shift(it, Location)], Feature::ExplicitLocation, "Location"),
    (&[|_, it| shift(it, SpecId)], Feature::SpecConstant, "SpecId"),
];

#[test]
fn a_probe_shows_each_lost_or_shifted_decoration() {
    for (bug, feature, word) in BUGS {
        let target = probed("stand-in", bug);
        let evaluation = target.evaluate(&TestCase::new("probe.hlsl", target.probe(feature).unwrap())).unwrap();
        assert_eq!(evaluation.verdict(), Verdict::WrongInterface, "{word}: {}", evaluation.detail);
        assert!(signature(&evaluation).contains(word), "{}", signature(&evaluation));
    }
}

#[test]
fn generated_cases_show_each_too() {
    let cases = Selection::default().open(&[crate::support::probed(hlslsmith_harness::target::Builtin)]).unwrap();
    for (bug, _, word) in BUGS {
        let target = probed("stand-in", bug);
        let shows_it = |number| {
            let evaluation = target.evaluate(&TestCase::new("case.hlsl", &cases.draw(1, number).text)).unwrap();
            evaluation.verdict() == Verdict::WrongInterface && signature(&evaluation).contains(word)
        };
        assert!((0..1000).any(shows_it), "no case shows {word}");
    }
}

#[test]
fn nothing_is_asked_of_a_resource_that_no_code_uses() {
    let case = "globallycoherent RWStructuredBuffer<uint> idle;\nRWStructuredBuffer<uint> result;\n\
        [numthreads(1, 1, 1)] void main() { result[0] = 1; }";
    let evaluation = probed("stand-in", BUGS[3].0).evaluate(&TestCase::new("case.hlsl", case)).unwrap();
    assert_eq!(evaluation.verdict(), Verdict::Pass, "{}", evaluation.detail);
}

const STORE: &str = "[[vk::ext_instruction(62)]] void store([[vk::ext_reference]] float place, float value);";

#[test]
fn an_inline_store_excuses_only_the_precise_values_that_it_may_feed() {
    const HELPERS: &str = "
        static float kept;
        void set(out float place, float value) { store(place, value); }
        float through(float value) { float own; store(own, value); return own; }
        float same(float value) { return value; }
        struct Box { float held; void fill(float value) { store(held, value); } };";
    let target = probed("stand-in", BUGS[4].0);
    let verdicts = |body: &str| {
        let pixel = format!("precise float main(float x : A) : SV_Target {{ float y; {body}; return y; }}");
        let compute = format!(
            "StructuredBuffer<float> source; RWStructuredBuffer<float> result;
            [numthreads(1, 1, 1)] void main() {{ float x = source[0], y; {body}; precise float z = y; result[0] = z; }}"
        );
        [("stage pixel", pixel), ("input source = [1]\n// hlslsmith: size result = [1]", compute)].map(
            |(header, main)| {
                let case = TestCase::new("case.hlsl", format!("// hlslsmith: {header}\n{STORE} {HELPERS} {main}"));
                target.evaluate(&case).unwrap().verdict()
            },
        )
    };
    for fed in [
        "set(y, x + x)",
        "y = through(x + x)",
        "store(kept, x + x); y = same(kept)",
        "Box box; box.fill(x + x); Box copy = box; y = copy.held",
    ] {
        assert_eq!(verdicts(fed), [Verdict::Pass; 2], "{fed}");
    }
    for apart in ["y = x + x", "float other; store(other, x); y = same(x) + x", "y = x + x; store(kept, y)"] {
        assert_eq!(verdicts(apart), [Verdict::WrongInterface; 2], "{apart}");
    }
}

#[test]
fn a_decoration_is_not_asked_for_across_inline_spirv() {
    const LOAD: &str = "
        using Pointer = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 12> >, float>;
        [[vk::ext_instruction(83)]] Pointer address([[vk::ext_reference]] float place);
        [[vk::ext_instruction(61)]] float load(Pointer pointer);";
    let verdict = |bug: usize, shader: String| {
        let case = TestCase::new("case.hlsl", format!("// hlslsmith: stage pixel\n{shader}"));
        probed("stand-in", BUGS[bug].0).evaluate(&case).unwrap().verdict()
    };
    let reads = |how: &str| {
        let value = how.replace('@', "table[NonUniformResourceIndex(at)][0]");
        let main = format!("float main(int at : A) : SV_Target {{ return {value}; }}");
        verdict(0, format!("{LOAD} RWStructuredBuffer<float> table[2]; {main}"))
    };
    assert_eq!([reads("load(address(@))"), reads("@")], [Verdict::Pass, Verdict::WrongInterface]);
    let writes = |declared: &str, how: &str| {
        verdict(4, format!("{declared} precise float main(float x : A) : SV_Target {{ float y; {how}; return y; }}"))
    };
    assert_eq!([writes(STORE, "store(y, x + x)"), writes("", "y = x + x")], [Verdict::Pass, Verdict::WrongInterface]);
}

fn assert_verdict(target: &str, declarations: &str, body: &str, verdict: Verdict, detail: &str) {
    let case = TestCase::new("case.hlsl", format!("{declarations}\n[numthreads(1, 1, 1)] void main() {{ {body} }}"));
    let evaluation =
        ProbedTarget::open(target, &Default::default(), &Default::default()).unwrap().evaluate(&case).unwrap();
    assert!(
        evaluation.verdict() == verdict && evaluation.detail.contains(detail),
        "{}: {}",
        evaluation.verdict(),
        evaluation.detail
    );
}

const COUNTED: &str = "[[vk::counter_binding(5)]] [[vk::binding(2)]] AppendStructuredBuffer<int> b;";

#[needs("clang 23.1.3")]
fn a_binding_is_not_asked_of_an_attribute_that_clang_says_it_ignores() {
    assert_verdict("clang", COUNTED, "b.Append(1);", Verdict::Unsupported, "ignores `vk::counter_binding`");
}

#[needs("slangc 2026.14.1")]
fn nor_of_one_that_slang_says_it_ignores() {
    assert_verdict("slang", COUNTED, "b.Append(1);", Verdict::Unsupported, "ignores `vk_counter_binding`");
}

#[needs("slangc 2026.14.1")]
fn a_heap_that_is_bound_by_another_scheme_is_not_run() {
    let body = "Texture2D<int> image = ResourceDescriptorHeap[1]; b[0] = image.Load(0);";
    assert_verdict("slang", "RWStructuredBuffer<int> b;", body, Verdict::Valid, "heaps in its own way");
}
