use hlslsmith_interpreter::Avoided::*;
use hlslsmith_interpreter::Undefined::*;

use crate::group;

const SHARED: &str = "groupshared int s[2];";
const TWO_GROUPS: &str = "// hlslsmith: dispatch 2 1 1\n";

#[test]
fn builtins_and_statics_belong_to_each_thread() {
    group(2, &format!("{TWO_GROUPS} static int s = 1;"), "s += t; r[g * 2 + t] = s + g * 10;").gives(&[1, 2, 11, 12]);
}

#[test]
fn races_on_group_memory() {
    let swap = |barrier| group(2, SHARED, &format!("s[t] = t + 5; {barrier}; r[t] = s[1 - t];"));
    swap("GroupMemoryBarrierWithGroupSync()").gives(&[6, 5]);
    swap("AllMemoryBarrierWithGroupSync()").gives(&[6, 5]);
    for barrier in ["", "GroupMemoryBarrier()", "DeviceMemoryBarrierWithGroupSync()"] {
        swap(barrier).stops(DataRace, "s[");
    }
    group(2, SHARED, "s[0] = 1;").stops(DataRace, "s[0]");
    group(2, SHARED, "s[t] = 1; GroupMemoryBarrierWithGroupSync(); s[t] = s[0];").stops(DataRace, "s[0]");
    let fresh = group(1, &format!("{TWO_GROUPS}{SHARED}"), "if (g == 0) s[0] = 1; r[g] = s[0];");
    fresh.stops(Uninitialised, "s[0]");
}

#[test]
fn races_on_buffers() {
    let swap = |barrier| group(2, "", &format!("r[t] = t + 5; {barrier}; r[t + 2] = r[1 - t];"));
    swap("DeviceMemoryBarrierWithGroupSync()").gives(&[5, 6, 6, 5]);
    swap("DeviceMemoryBarrier(); GroupMemoryBarrierWithGroupSync(); DeviceMemoryBarrier()").gives(&[5, 6, 6, 5]);
    swap("GroupMemoryBarrierWithGroupSync()").stops(DataRace, "r[1 - t]");
    swap("DeviceMemoryBarrier(); GroupMemoryBarrierWithGroupSync()").stops(DataRace, "r[1 - t]");
    group(1, TWO_GROUPS, "r[g] = 1; AllMemoryBarrierWithGroupSync(); if (g == 1) r[2] = r[0];").stops(DataRace, "r[0]");
    group(4, TWO_GROUPS, "r[g * 4 + t] = r[15] + 1;").gives(&[1; 8]);
}

#[test]
fn some_stores_rewrite_their_neighbours() {
    let items = "// hlslsmith: flags -enable-16bit-types
        struct F { uint a : 4; uint b : 4; uint c; };
        RWStructuredBuffer<int4> v; RWBuffer<int2> texels; RWStructuredBuffer<F> f; RWByteAddressBuffer bytes;";
    group(4, items, "v[0][t] = 1;").gives(&[]);
    group(2, items, "if (t) v[0].xy = 1; else v[0].w = 2;").stops(DataRace, "v[0].xy");
    group(2, items, "texels[0][t] = 1;").stops(DataRace, "texels[0]");
    group(2, items, "if (t) f[0].a = 1; else f[0].c = 2;").gives(&[]);
    group(2, items, "if (t) f[0].a = 1; else f[0].b = 2;").stops(DataRace, "f[0].a");
    group(2, items, "bytes.Store<uint16_t>(t * 2, 1);").gives(&[]);
    group(2, items, "if (t) bytes.Store<uint16_t>(2, 1); else bytes.Store(0, 1);").stops(DataRace, "bytes");
}

#[test]
fn an_out_argument_may_be_written_at_any_time_during_its_call() {
    let items = "groupshared int s[2]; void sync() { GroupMemoryBarrierWithGroupSync(); }
        void f(inout int x, uint t, uint from) { x = 5; sync(); r[t] = s[from]; sync(); }";
    let code = "s[t] = 1; sync(); int own = 0; if (t == 0) own = 1;";
    group(2, items, &format!("{code} f(own, t, 1 - t);")).gives(&[1, 1]);
    group(2, items, &format!("{code} f(s[t], t, 1 - t);")).stops(DataRace, "");
}

#[test]
fn barriers_must_be_reached_together() {
    let items = "void sync() { GroupMemoryBarrierWithGroupSync(); }";
    group(2, items, "for (int i = 0; i < 3; i++) { if (t) r[i] = 1; if (n[i]) sync(); }").gives(&[1, 1, 1]);
    group(2, items, "if (t) sync();").stops(DivergentBarrier, "GroupMemory");
    group(2, items, "if (t) sync(); else sync();").stops(DivergentBarrier, "GroupMemory");
    group(2, items, "for (uint i = 0; i < 2; i++) if (i == t) sync();").stops(DivergentBarrier, "GroupMemory");
    group(2, items, "if (t) GroupMemoryBarrier();").gives(&[]);
}

#[test]
fn atomics_that_commute_have_one_result() {
    let code = "InterlockedAdd(r[0], t); InterlockedMax(r[1], (int)t); InterlockedXor(r[2], 1 << (t + g));";
    group(4, TWO_GROUPS, code).gives(&[12, 3, 17]);
    group(2, "", "int old; InterlockedExchange(r[t], 5, old); InterlockedCompareStore(r[t], 5, old + 7);")
        .gives(&[7, 7]);
    group(2, "", "InterlockedAdd(r[0], 1); r[t + 1] = r[0];").stops(DataRace, "r[0]");
}

#[test]
fn the_order_of_atomics_may_not_reach_an_output() {
    group(4, "", "InterlockedAdd(r[0], 1, r[t + 1]);").stops(ThreadOrder, "InterlockedAdd");
    group(1, TWO_GROUPS, "int old; InterlockedExchange(r[0], g, old);").stops(ThreadOrder, "Interlocked");
    group(4, "", "InterlockedCompareStore(r[0], 0, t + 1);").stops(ThreadOrder, "Interlocked");
    group(2, "", "if (t) InterlockedAdd(r[0], 1); else InterlockedAnd(r[0], 2);").stops(ThreadOrder, "Interlocked");
    group(16, "", "int old; InterlockedAdd(r[0], 1, old); if (t == 9) r[1] = old == 0;")
        .stops(ThreadOrder, "Interlocked");
    let undone = "int old; InterlockedAdd(r[0], 1, old); InterlockedAdd(r[0], -1); r[g + 1] = old;";
    group(1, TWO_GROUPS, undone).stops(ThreadOrder, "Interlocked");
    group(4, "", "int old; InterlockedAdd(r[0], 1, old); r[old + 1] = 7;").gives_by(ContendedAtomics, &[4, 7, 7, 7, 7]);
}

#[test]
fn an_atomic_orders_only_the_threads_in_its_scope() {
    let items = format!(
        "{TWO_GROUPS}[[vk::ext_instruction(234)]] int add([[vk::ext_reference]] int p, uint scope, uint order, int v);"
    );
    group(2, &items, "add(r[0], 1, 0, 1); add(r[g + 1], 2, 0, 1);").gives(&[4, 2, 2]);
    group(2, &items, "add(r[0], 2, 0, 1);").stops(DataRace, "add(");
}

#[test]
fn indices_of_resources_should_be_uniform_or_say_that_they_are_not() {
    let items = "StructuredBuffer<int> many[2];";
    group(2, items, "r[t] = many[n[1]][0] + many[NonUniformResourceIndex(t)][0];").gives(&[0, 0]);
    group(2, items, "r[t] = many[t][0];").gives_by(NonUniformIndex, &[0, 0]);
}

#[test]
fn an_allowed_race_must_not_change_the_result() {
    let allowed = |body| group(4, "// hlslsmith: allow races", body);
    allowed("r[t] = 1;").gives(&[1; 4]);
    allowed("r[0] = 7;").gives_by(AllowedRace, &[7]);
    allowed("InterlockedAdd(r[0], 1); r[t + 1] = r[0] > 0;").gives_by(AllowedRace, &[4, 1, 1, 1, 1]);
    allowed("r[0] = t;").stops(DataRace, "r[0]");
    allowed("r[0] += 1;").stops(DataRace, "r[0]");
}
