//! Undefined behaviour is caught, and what only resembles it is not.

use hlslsmith_spirv::{Dispatch, ExecutionError, Limit, Options, TrapKind, device_address, execute};
use hlslsmith_testing::needs;

use crate::executing::run_hlsl;
use crate::samples::{self, words};
use crate::tools;

fn shader(globals: &str, threads: u32, body: &str) -> String {
    format!("{globals}\n[numthreads({threads}, 1, 1)] void main(uint own : SV_GroupIndex) {{ {body} }}")
}

#[track_caller]
fn assert_traps(kind: TrapKind, globals: &str, threads: u32, body: &str) {
    match run_hlsl(&shader(globals, threads, body)) {
        Err(ExecutionError::Trap(trap)) => assert_eq!(trap.kind, kind, "{trap}"),
        other => panic!("{body} gave {other:?}"),
    }
}

/// `None` stands for a word with undefined bits.
#[track_caller]
fn assert_gives(expected: &[Option<u32>], globals: &str, threads: u32, body: &str) {
    let outcome = run_hlsl(&shader(globals, threads, body));
    let sink = &outcome.unwrap().resources[0];
    let found =
        words(sink).into_iter().zip(sink.undefined.chunks(4)).map(|(word, bits)| (bits == [0; 4]).then_some(word));
    assert_eq!(found.take(expected.len()).collect::<Vec<_>>(), expected);
}

#[needs("glslang")]
fn an_index_out_of_bounds_traps_in_every_space() {
    assert_traps(TrapKind::OutOfBounds, "", 1, "uint local[2][2]; local[0][sink[2]] = 1;");
    assert_traps(TrapKind::OutOfBounds, "groupshared uint2 pairs[2];", 1, "pairs[0][sink[2]] = 1;");
    assert_traps(TrapKind::OutOfBounds, "", 1, "sink[sink[15] + 1] = 1;");
    assert_traps(TrapKind::OutOfBounds, "", 1, "sink[0] = sink[sink[0] - 1];");
}

#[needs("glslang")]
fn an_undefined_value_may_be_copied_but_may_decide_nothing() {
    let pair = "struct Pair { uint a; uint b; };";
    assert_gives(&[Some(5), None], pair, 1, "Pair p; p.a = 5; Pair q = p; sink[0] = q.a; sink[1] = q.b;");
    assert_traps(TrapKind::UndefinedValue, "", 1, "uint unset; if (unset > 1) sink[0] = 1;");
    assert_traps(TrapKind::UndefinedValue, "", 1, "uint unset; sink[unset] = 1;");
    let sums = "uint unset; InterlockedAdd(total, 1); sink[0] = total; InterlockedAdd(sink[1], unset); InterlockedAdd(sink[2], 1);";
    assert_gives(&[None, None, Some(3)], "groupshared uint total;", 1, sums);
}

#[needs("glslang")]
fn a_local_is_undefined_again_in_every_call() {
    let function = "uint once(bool sets) { uint local; if (sets) local = 4; return local; }";
    assert_gives(&[Some(4), None], function, 1, "sink[0] = once(true); sink[1] = once(false);");
}

#[needs("glslang")]
fn a_fresh_word_can_be_filled_field_by_field() {
    let body = "uint w; w = w & ~0xffu | 7; sink[0] = w << 24; sink[1] = w; w = w & 0xffu | 0x100; sink[2] = w;";
    assert_gives(&[Some(7 << 24), None, Some(0x107)], "", 1, body);
}

#[needs("glslang")]
fn bad_arithmetic_gives_undefined_values() {
    let body = "uint zero = sink[0]; sink[0] = 1 / zero; sink[1] = 1u << (zero + 32); sink[2] = uint(zero - 1.0);
                sink[3] = int(0x80000000 + zero) / int(zero - 1); sink[4] = 1u << (zero + 31);";
    assert_gives(&[None, None, None, None, Some(1 << 31)], "", 1, body);
}

#[needs("glslang")]
fn a_barrier_must_be_reached_by_all() {
    let sync = "GroupMemoryBarrierWithGroupSync();";
    assert_traps(TrapKind::DivergentBarrier, "", 2, &format!("if (own == 0) {sync}"));
    assert_traps(TrapKind::DivergentBarrier, "", 2, &format!("if (own == 1) {sync}"));
    assert_traps(TrapKind::DivergentBarrier, "", 2, &format!("if (own == 1) {sync} else {sync}"));
}

#[needs("glslang")]
fn a_dropped_or_too_weak_barrier_shows_in_both_directions() {
    let exchange = |barrier| format!("cells[own] = own + 5; {barrier} sink[own] = cells[1 - own];");
    let cells = "groupshared uint cells[2];";
    assert_gives(&[Some(6), Some(5)], cells, 2, &exchange("GroupMemoryBarrierWithGroupSync();"));
    assert_gives(&[None, None], cells, 2, &exchange(""));
    assert_gives(&[None, None], cells, 2, &exchange("DeviceMemoryBarrierWithGroupSync();"));
    assert_gives(&[None], "", 2, "if (own == 0) sink[0] = sink[1]; else sink[1] = 9;");
}

#[needs("glslang")]
fn two_unordered_stores_trap() {
    assert_gives(&[Some(4)], "", 4, "InterlockedAdd(sink[0], 1);");
    assert_traps(TrapKind::DataRace, "", 4, "sink[0] += 1;");
    assert_traps(TrapKind::DataRace, "", 2, "if (own == 0) sink[0] = 1; else InterlockedAdd(sink[0], 1);");
    assert_traps(TrapKind::DataRace, "groupshared uint2 pair;", 2, "uint2 whole = pair; whole[own] = 1; pair = whole;");
}

#[needs("glslang")]
fn races_can_be_allowed() {
    let module = tools::hlsl(&shader("RWStructuredBuffer<uint> sink;", 4, "sink[0] += own;"));
    let dispatch = Dispatch { resources: vec![samples::buffer(0, &[1])], ..Dispatch::default() };
    let outcome = execute(&module, &dispatch, &Options { ignore_races: true, ..Options::default() }).unwrap();
    assert_eq!(words(&outcome.resources[0]), [7]);
}

#[needs("glslang")]
fn a_racing_load_is_harmless_if_its_value_is_unused() {
    let body = "pair[own] = own + 5; uint2 whole = pair; sink[own] = whole[own];";
    assert_gives(&[Some(5), Some(6)], "groupshared uint2 pair;", 2, body);
}

#[needs("glslang")]
fn fences_and_an_atomic_can_order_plain_accesses() {
    let body = "sink[4 + own] = own + 5; DeviceMemoryBarrier(); uint before; InterlockedAdd(sink[0], 1, before);
                DeviceMemoryBarrier(); if (before == 1) sink[1] = sink[4] + sink[5];";
    assert_gives(&[Some(2), Some(11)], "", 2, body);
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn a_bad_device_address_traps() {
    let variants = samples::named("addresses.comp");
    let cases = [
        (device_address(0) + 4, TrapKind::Misaligned),
        (device_address(2), TrapKind::BadAddress),
        (8, TrapKind::BadAddress),
        (device_address(1) + 16, TrapKind::OutOfBounds),
    ];
    for (head, kind) in cases {
        let mut dispatch = variants[0].dispatch.clone();
        dispatch.push_constants = head.to_le_bytes().to_vec();
        let outcome = execute(&variants[0].module, &dispatch, &Options::default());
        assert!(matches!(&outcome, Err(ExecutionError::Trap(trap)) if trap.kind == kind), "{head:#x}: {outcome:?}");
    }
}

#[needs("glslang")]
fn limits_are_named() {
    let endless = run_hlsl(&shader("", 1, "while (sink[1] == 1) {}"));
    assert_eq!(endless.unwrap_err().to_string(), "the module exceeds the step limit of 1048576");
    let huge = run_hlsl(&shader("static uint huge[200000000];", 1, "huge[sink[1]] = 1;"));
    assert_eq!(huge, Err(ExecutionError::Limit(Limit::Memory(Options::default().max_memory))));
}
