//! Pointer rules 9, 10 and 11: builtins, the address space of `this`, and bad stores.

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::program::{BuiltIn, Interface};
use hlslsmith_hlsl::types::Space;

use super::{analyze, analyze_with, program, shader};

fn corpus(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../corpus/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The code of the only error, and the lines of the error and its notes.
fn only_error(text: &str) -> (Code, Vec<usize>) {
    let (sources, result) = analyze(text);
    let [Diagnostic { code, span, notes, .. }] = &result.unwrap_err().errors[..] else { panic!("several errors") };
    let spans = std::iter::once(*span).chain(notes.iter().map(|note| note.span));
    (*code, spans.map(|span| sources.location(span).unwrap().line as usize).collect())
}

#[test]
fn a_store_through_this_shows_the_store_the_call_and_the_declaration() {
    let (sources, result) = analyze(&corpus("this-store-to-cbuffer"));
    insta::assert_snapshot!(result.unwrap_err().errors[0].render(&sources, false));
}

#[test]
fn bad_stores_and_atomics_name_their_space_and_lines() {
    let store = |space, through_this| Code::ReadOnlyStore { space, through_this };
    let atomic = |space, through_this| Code::BadAtomic { space, through_this };
    for (name, code, lines) in [
        ("this-store-to-cbuffer", store(Space::Uniform, true), &[5, 12, 8][..]),
        ("this-store-to-buffer", store(Space::StorageBuffer, true), &[5, 12, 8]),
        ("this-atomic-on-local", atomic(Space::Function, true), &[5, 13, 11]),
        ("atomic-on-read-only-buffer", atomic(Space::StorageBuffer, false), &[10, 5]),
        ("builtin-store-to-input", store(Space::Input, false), &[8, 3]),
        ("builtin-output-wrong-stage", Code::BuiltinDirection, &[3]),
    ] {
        assert_eq!(only_error(&corpus(name)), (code, lines.to_vec()), "{name}");
    }
}

const CELLS: &str = "struct Cell { uint v; void set() { v = 1; } };\n\
                     struct Row { Cell cells[2]; void fill() { cells[1].set(); } };\n\
                     StructuredBuffer<Row> rows;";

#[test]
fn every_call_on_the_way_to_a_bad_store_is_shown() {
    let (_, lines) = only_error(&shader((CELLS, "Row local; local.fill();\nrows[0].fill();")));
    assert_eq!(lines, [2, 3, 8, 4]);
}

#[test]
fn a_bad_store_that_the_entry_point_never_reaches_is_no_error() {
    let unused = format!("{CELLS} void unused() {{ rows[0].fill(); }}");
    assert!(analyze(&shader((&unused, ""))).1.is_ok());
    assert!(analyze(&shader((&unused, "unused();"))).1.is_err());
}

#[test]
fn a_method_exists_once_for_each_space_that_it_is_called_in() {
    let program = program(&corpus("this-every-space"));
    let spaces = |name: &str| -> Vec<Space> {
        let copies = program.functions.values().filter(|function| function.name == name);
        let mut spaces: Vec<Space> = copies.map(|function| function.this.unwrap().1).collect();
        spaces.sort();
        spaces.dedup();
        spaces
    };
    use Space::*;
    assert_eq!(spaces("Cell::read"), [Function, Private, Workgroup, Uniform, StorageBuffer]);
    assert_eq!(spaces("Cell::write"), [Function, Private, Workgroup, StorageBuffer]);
}

#[test]
fn a_builtin_reached_three_ways_is_one_variable() {
    let program = program(&corpus("builtin-input"));
    let interfaces: Vec<_> = program.globals.values().map(|global| (global.interface, global.space)).collect();
    let input = |builtin| (Some(Interface::BuiltIn(builtin)), Space::Input);
    assert_eq!(interfaces, [input(BuiltIn::NumWorkgroups), input(BuiltIn::WorkgroupId)]);
}

#[test]
fn a_wrong_stage_direction_or_type_is_an_error_at_the_declaration() {
    for (declaration, code) in [
        ("[[vk::ext_builtin_input(42)]] static const uint b;", Code::BuiltinStage),
        ("[[vk::ext_builtin_output(26)]] static uint3 b;", Code::BuiltinDirection),
        ("[[vk::ext_builtin_input(26)]] static uint3 b;", Code::BuiltinDirection),
        ("[[vk::ext_builtin_input(26)]] static const float3 b;", Code::BuiltinType),
        ("[[vk::ext_builtin_input(26)]] static const uint2 b;", Code::BuiltinType),
    ] {
        let (found, lines) = only_error(&shader((declaration, "result[0] = b.x;")));
        assert_eq!((found, lines[0]), (code, 2), "{declaration}");
    }
    let vertex = Options { stage: Stage::Vertex, ..Options::default() };
    let (_, result) = analyze_with("float4 main(uint3 id : SV_GroupID) : SV_Position { return 0; }", &vertex);
    assert_eq!(result.unwrap_err().errors[0].code, Code::BuiltinStage);
}

#[test]
fn a_step_along_an_array_has_the_type_that_its_indices_lead_to() {
    let declarations = "struct S { uint a; }; groupshared S many[3];
        template <typename P> [[vk::ext_instruction(67)]] P mistyped(P p, int by, uint member);";
    assert_eq!(only_error(&shader((declarations, "mistyped(vk::addrof(many[0]), 1, 0);"))).0, Code::LogicalPointer);
}

#[test]
fn wdeprecated_points_ext_reference_to_addrof() {
    let text = corpus("pointer-type-merges");
    assert!(program(&text).warnings.is_empty());
    let (_, result) = analyze_with(&text, &Options { warn_deprecated: true, ..Options::default() });
    let warnings = result.unwrap().warnings;
    assert!(matches!(&warnings[..], [warning] if warning.message.contains("vk::addrof")), "{warnings:?}");
}

#[test]
fn a_method_that_is_never_called_may_point_into_any_space() {
    let declarations = "typedef vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<uint, 6> >, uint> Private;\n\
                        void take(Private p) {} void take(Private p, uint n) {}\n\
                        struct S { uint a; void give() { take(vk::addrof(a)); } }; static S s;";
    for (statements, is_right) in [("", true), ("s.give();", true), ("S local; local.give();", false)] {
        assert_eq!(analyze(&shader((declarations, statements))).1.is_ok(), is_right, "{statements}");
    }
}
