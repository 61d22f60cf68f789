//! What the optimiser removes, and what it must keep.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rspirv::spirv::Op;

use crate::support::{LEVELS, assert_computes, module, shader};

#[test]
fn each_level_inlines_more() {
    let large = "x = x * io[1] + io[2];".repeat(10);
    let declarations = format!(
        "uint once(uint x) {{ return x + 1; }} uint small(uint x) {{ return x * 3; }}
         uint large(uint x) {{ {large} return x; }} uint never(uint x) {{ return x; }}"
    );
    let source = shader(&declarations, "io[0] = once(small(small(large(large(io[0])))));");
    let kept = |level| ["once", "small", "large", "never"].map(|name| module(&source, level).named(name).len());
    assert_eq!(LEVELS.map(kept), [[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 0, 0]]);
}

#[test]
fn stores_are_forwarded_and_dead_variables_go() {
    let declarations = "struct S { uint a; uint b[2]; }; static uint total; void twice(inout uint x) { x += x; }";
    let body = "S s = { io[0], 2, 3 }; S t = s; t.b[1] = 4; twice(t.a); total = t.a + t.b[0] * t.b[1]; io[0] = total;";
    assert_computes(&shader(declarations, body), "", &[5], &[18]);
    let module = module(&shader(declarations, body), "-O1");
    assert_eq!([Op::Variable, Op::Load, Op::Store, Op::IMul].map(|op| module.count(op)), [1, 1, 1, 0]);
}

#[test]
fn decided_and_idle_branches_go() {
    let body = "uint k = 2, idle = 0; if (k > 1) io[0] = 1; else io[0] = 2;
        switch (k) { case 1: io[1] = 1; case 2: io[2] = 2; case 3: io[3] = 3; break; default: io[4] = 4; }
        if (io[5] == 0) idle = 1; switch (io[5]) { case 0: idle = 2; break; }";
    assert_computes(&shader("", body), "", &[], &[1, 0, 2, 3, 0]);
    let module = module(&shader("", body), "-O1");
    assert_eq!([Op::Label, Op::Load, Op::Store].map(|op| module.count(op)), [1, 0, 3]);
}

#[test]
fn a_known_buffer_needs_no_switch() {
    let declarations =
        "[[vk::binding(1)]] RWStructuredBuffer<uint> other; void set(RWStructuredBuffer<uint> b) { b[0] = 1; }";
    let source = shader(declarations, "set(io); set(other);");
    assert_eq!(["-O0", "-O3"].map(|level| module(&source, level).count(Op::Switch)), [1, 0]);
}

#[test]
fn nothing_is_forwarded_past_a_store_that_may_reach_it() {
    let declarations = "static uint g; void touch() { g += 5; }";
    let body = "uint a[2] = { 1, 2 }; a[0] = 3; a[io[0]] = 7; io[1] = a[0];
        uint b = 1; if (io[0] == 0) b = 2; io[2] = b;
        uint c = 1; if (io[0] == 1) c = 2; else io[3] = c;
        uint d = 1; for (uint i = 0; i < 3; i++) { io[4] += d; d *= 2; }
        g = 1; touch(); touch(); io[5] = g;
        uint e = 1; switch (io[0]) { case 0: e = 2; case 1: io[6] = e; }
        uint f = 1; for (uint j = 0; j < 2; j++, io[7] += f) { if (j == 0) continue; f = 10; }";
    assert_computes(&shader(declarations, body), "", &[0], &[0, 7, 2, 1, 7, 11, 2, 11]);
}

#[test]
fn shared_memory_is_left_alone() {
    let source =
        shader("groupshared uint g;", "g = 1; g = 2; io[0] = g; io[1] = io[0]; uint old; InterlockedAdd(g, 1, old);");
    let module = module(&source, "-O3");
    assert_eq!([Op::Load, Op::Store, Op::AtomicIAdd].map(|op| module.count(op)), [2, 4, 1]);
}

#[test]
fn an_inlined_return_leaves_every_loop_and_switch() {
    let declarations = "uint find(uint goal) {
            if (goal == 0) return 100;
            for (uint i = 0; i < 3; i++) for (uint j = 0; j < 3; j++) {
                switch (i * j) { case 2: if (goal == 2) return i * 10 + j; break; case 4: if (goal == 4) return 7; }
            }
            return 200;
        }";
    let source = shader(declarations, "for (uint i = 0; i < 4; io[i] = find(io[i]), i++) {}");
    assert_computes(&source, "", &[2, 9, 0, 4], &[12, 200, 100, 7]);
    assert_eq!(module(&source, "-O1").count(Op::FunctionCall), 0);
}

#[test]
fn a_function_with_dead_ends_is_inlined_into_the_step_of_a_loop() {
    let declarations = "uint stride(uint i) { while (true) { if (i) return 1; else return 2; } }";
    let source = shader(declarations, "for (uint i = 0; i < 4; i += stride(i)) io[i] = 1;");
    assert_computes(&source, "", &[], &[1, 0, 1, 1, 0]);
    assert_eq!([Op::FunctionCall, Op::Unreachable].map(|op| module(&source, "-O1").count(op)), [0, 0]);
}

#[test]
fn an_index_past_the_end_in_dead_code_is_still_valid() {
    let body = "uint a[2] = { io[1], 2 }; uint i = 2, zero = 0; if (io[0] == 1) io[1] = a[i] / zero + 1 % zero;";
    assert_computes(&shader("", body), "", &[0, 5], &[0, 5]);
}

#[test]
fn a_function_that_discards_is_not_inlined_into_the_step_of_a_loop() {
    let source = "uint next(uint i) { if (i > 2) discard; return i + 1; }
        float4 main(uint n : N) : SV_Target { uint i; for (i = 0; i < n; i = next(i)) {} return i; }";
    assert_eq!(module(source, "-T ps_6_6 -O3").count(Op::FunctionCall), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// At `-O0` the executor does the arithmetic, and at `-O1` the folder.
    #[test]
    fn folding_gives_what_running_gives(
        ty in prop::sample::select(&["int16_t", "uint16_t", "int", "uint", "int64_t", "uint64_t"][..]),
        left in prop_oneof![any::<u64>(), 0..4u64],
        right in prop_oneof![any::<u64>(), 0..4u64],
    ) {
        let mut results = "a+b a-b a*b a&b a|b a^b -a ~a a<<b a>>b a==b a!=b a<b a<=b a>b a>=b".to_owned();
        results += " !p p==q p!=q and(p,q) or(p,q) select(p,a,b) (uint)a/((uint)b|1u) (uint)a%((uint)b|1u)";
        let stores = results.split(' ').enumerate().map(|(index, result)| {
            format!("{{ uint64_t r = (uint64_t)({result}); io[{index}] = (uint)r + 3 * (uint)(r >> 32); }}")
        });
        let body = format!("uint64_t x = {left}ull, y = {right}ull; {ty} a = ({ty})x, b = ({ty})y; bool p = x & 1, q = y & 1;");
        let source = shader("", &(body + &stores.collect::<String>()));
        let [plain, folded] = ["-O0", "-O1"].map(|level| module(&source, &format!("-enable-16bit-types {level}")));
        prop_assert_eq!(plain.run(&[]), folded.run(&[]));
        prop_assert_eq!(folded.parsed.functions[0].blocks[0].instructions.len(), 2 * folded.count(Op::Store) + 1);
    }
}
