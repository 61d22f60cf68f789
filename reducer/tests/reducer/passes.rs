//! Each shader hides `reversebits`, the "bug", behind something that only one kind of step removes.

use super::{computes, defined, run};

const SMALLEST: &str = "[numthreads(1, 1, 1)]\nvoid main() { reversebits(0); }\n";

#[track_caller]
fn comes_to_nothing(declarations: &str, body: &str) {
    let text = format!(
        "RWStructuredBuffer<uint> sink;\n{declarations}\n[numthreads(4, 2, 1)] void main(uint3 id : SV_GroupID) {{ {body} }}"
    );
    let reduced = run(&text, &Default::default(), |text| text.contains("reversebits")).reduced;
    assert_eq!(reduced.text, SMALLEST, "{text}");
}

#[test]
fn control_flow_is_unwrapped() {
    comes_to_nothing(
        "",
        "for (int i = 0; i < 3; i++) { if (i) continue; switch (i) { case 0: do { sink[i] = reversebits(i); } while (false); break; default: break; } }",
    );
    comes_to_nothing("", "while (reversebits(id.x) > 1) { sink[0] = 1; }");
}

#[test]
fn functions_methods_and_templates_are_inlined() {
    comes_to_nothing(
        "void inner(inout uint a, uint b) { b++; a = reversebits(b); } uint outer(uint a) { inner(a, 2); return a; }",
        "sink[0] = outer(3);",
    );
    comes_to_nothing(
        "struct B { uint a; }; class D : B { uint f() { return reversebits(this.a); } };",
        "D d = {1}; sink[0] = d.f();",
    );
    comes_to_nothing(
        "namespace n { template <typename T, int N> struct A { T v[N]; T f() { return reversebits(v[1]); } }; }",
        "n::A<uint, 2> a = {1, 2}; sink[0] = a.f();",
    );
    comes_to_nothing("typedef uint U; enum E { X, Y }; static const U k = reversebits(Y);", "sink[0] = k;");
}

/// The "bug" needs an input of 40 to reach the output through a sum.
#[track_caller]
fn simplifies_to(text: &str, expected: &str) {
    let is_interesting = |text: &str| {
        computes(text, 42)
            && text.contains("40")
            && computes(&text.replace("40", "50"), 52)
            && text.starts_with("//")
            && !text.lines().skip(1).any(|line| line.contains("40"))
    };
    assert_eq!(run(text, &defined(), is_interesting).reduced.text, expected);
}

#[test]
fn an_inline_store_becomes_an_assignment() {
    let text = "[[vk::ext_instruction(62)]] void put([[vk::ext_reference]] uint place, uint value);
        RWStructuredBuffer<uint> sink; [numthreads(1, 1, 1)] void main() { put(sink[0], 42); }";
    let reduced = run(text, &defined(), |text| computes(text, 42)).reduced.text;
    assert!(reduced.ends_with("void main() { b[0] = 42; }\n"), "{reduced}");
}

#[test]
fn chains_are_shortened() {
    let text = "// hlslsmith: input source = [40, 40, 40, 40, 40, 40, 40, 40, 40, 40]
        struct Inner { uint head; uint3 v; };
        struct Outer { float f; Inner inner[2]; uint tail; };
        StructuredBuffer<Outer> source;
        RWStructuredBuffer<Outer> sink;
        groupshared Outer shared_copy;
        [numthreads(1, 1, 1)] void main(uint3 id : SV_GroupID) {
          Outer local = {1, {2, 3, 4, 5, 6, 7, 8, 9}, 10};
          shared_copy = source[id.x];
          local.inner[0].head = shared_copy.inner[id.y + 1].v.z + 2;
          sink[3] = local;
        }";
    let expected = "\
// hlslsmith: input b = [40]
StructuredBuffer<int> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() { c[0] = b[0] + 2; }
";
    simplifies_to(text, expected);
}
