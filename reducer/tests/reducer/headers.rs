//! Header lines stay true of the code.

use hlslsmith_hlsl::case::Loaded;
use hlslsmith_reducer::Settings;

use super::{computes, defined, load, run};

#[test]
fn expect_lines_are_worked_out_again_for_every_candidate() {
    let text = "// hlslsmith: dispatch 2 1 1
        // hlslsmith: input numbers = [5, 6, 7]
        RWStructuredBuffer<uint> result; // hlslsmith: expect result = [10, 12, 9]
        StructuredBuffer<uint> numbers;
        [numthreads(1, 1, 1)] void main(uint3 id : SV_GroupID) {
          result[id.x] = numbers[id.x] * 2;
          if (id.x == 0) result[2] = numbers[2] + 2;
        }";
    let run = run(text, &Default::default(), |text| text.contains("] * 2") && computes(text, 12));
    for candidate in &run.tested {
        let case = load(candidate).well_formed().unwrap();
        assert_eq!(hlslsmith_interpreter::run(&case).unwrap().contradiction(&case), None, "{candidate}");
    }
    assert!(run.reduced.text.contains("// hlslsmith: expect b = ["), "{}", run.reduced.text);
}

#[test]
fn a_stage_stays_only_if_the_bug_needs_it() {
    let text = "// hlslsmith: stage pixel
        float4 main(float4 at : SV_Position) : SV_Target { if (at.x > 9) discard; return reversebits(1); }";
    let reduced = |word| run(text, &Default::default(), move |text| text.contains(word)).reduced.text;
    assert_eq!(reduced("reversebits"), "[numthreads(1, 1, 1)]\nvoid main() { reversebits(0); }\n");
    assert_eq!(reduced("discard"), "// hlslsmith: stage pixel\nvoid main() { discard; }\n");
}

#[test]
fn the_expected_error_stays_on_the_store_and_the_call() {
    let text = include_str!("../../../corpus/this-store-to-cbuffer.hlsl");
    let run = run(text, &defined(), |_| true);
    for candidate in &run.tested {
        assert!(matches!(load(candidate), Loaded::IllFormed(_)), "{candidate}");
    }
    let expected = "\
// hlslsmith: expect error at 4, 8
struct S {
  int m;
  void f() { m = 0; }
};
cbuffer A { S b; };
[numthreads(1, 1, 1)]
void main() { b.f(); }
";
    assert_eq!(run.reduced.text, expected);
}

#[test]
fn flags_go_only_if_the_bug_does_without_them() {
    let text = "// hlslsmith: flags -Zpr -HV 202x -fvk-use-dx-layout\n[numthreads(1, 1, 1)] void main() {}";
    let reduced = run(text, &defined(), |text| text.contains("202x")).reduced;
    assert!(reduced.text.starts_with("// hlslsmith: flags -HV 202x\n"), "{}", reduced.text);
}

#[test]
fn an_input_stays_with_its_member_when_others_go() {
    let text = "// hlslsmith: input source = [1, 2, 3, 4, 5, 6, 7, 8]
        struct Item { uint before[2]; uint wanted; uint after; };
        StructuredBuffer<Item> source;
        RWStructuredBuffer<uint> sink;
        [numthreads(1, 1, 1)] void main() { sink[0] = source[1].wanted; }";
    let reduced = run(text, &defined(), |text| text.contains("[1].wanted") && computes(text, 7)).reduced;
    assert!(reduced.text.contains(" = [0, 7]\nstruct S { int wanted; };"), "{}", reduced.text);
}

#[test]
fn an_error_that_a_crash_does_not_need_is_mended() {
    let text = "// hlslsmith: expect error at 3\nStructuredBuffer<uint> b;\n[numthreads(1, 1, 1)] void main() { b[0] = reversebits(1); }";
    let reduced = run(text, &Settings { may_mend: true, ..defined() }, |text| text.contains("reversebits")).reduced;
    assert_eq!(reduced.text, "[numthreads(1, 1, 1)]\nvoid main() { reversebits(0); }\n");
}
