//! Operations that SPIR-V has no single instruction for, and inline SPIR-V that the checker leaves as written.

use hlslsmith_hlsl::diagnostic::Code;
use rspirv::spirv::{Capability, Decoration, Op};

use crate::support::{LEVELS, assert_computes, attempt, module, shader};

#[test]
fn bit_intrinsics_of_16_and_64_bits() {
    let body = "uint64_t w = (uint64_t)io[1] << 32 | io[0]; int16_t h = (int16_t)io[2];
        io[0] = countbits(w); io[1] = firstbitlow(w); io[2] = firstbithigh(w); io[3] = firstbithigh(-(int64_t)w);
        io[4] = (uint)reversebits(w); io[5] = (uint)(reversebits(w) >> 32); io[6] = firstbitlow(w & 0);
        io[7] = countbits(h); io[8] = firstbithigh(h); io[9] = reversebits((uint16_t)h);";
    let check = |input, expected| assert_computes(&shader("", body), "-enable-16bit-types", input, expected);
    check(&[0, 4, 0xfff0], &[1, 34, 34, 33, 1 << 29, 0, u32::MAX, 12, 3, 0x0fff]);
    check(&[6, 0, 1], &[2, 1, 2, 2, 0, 0x6000_0000, u32::MAX, 1, 0, 0x8000]);
}

#[test]
fn products_of_float_integer_and_thin_matrices() {
    for scalar in ["float", "int"] {
        let body = "T2x3 a = { io[0], 2, 3, 4, 5, 6 }; T2x2 square = mul(a, transpose(a));
            T3 row = mul(T2(1, 10), a); T2 column = mul(a, T3(1, 10, 100)); T2x2 outer = mul(T2x1(1, 2), T1x2(3, 5));
            io[0] = square._m00; io[1] = square._m01; io[2] = square._m11; io[3] = row.z; io[4] = column.y;
            io[5] = outer._m01; io[6] = outer._m10; io[7] = dot(row, T3(1, 0, 2));";
        assert_computes(&shader("", &body.replace('T', scalar)), "", &[1], &[14, 32, 77, 63, 654, 5, 6, 167]);
    }
}

#[test]
fn bit_fields_truncate_extend_and_flatten() {
    let declarations = "struct S { int low : 3; int high : 5; uint tail; };";
    let body = "S s = { io[0], 9, 2 }; io[0] = s.low; io[1] = (s.high = 17); uint3 flat = (uint3)s;
        io[2] = flat.x; io[3] = flat.z; io[4] = ((S)io[4]).low;";
    assert_computes(
        &shader(declarations, body),
        "",
        &[6, 0, 0, 0, 11],
        &[-2i32 as u32, -15i32 as u32, -2i32 as u32, 2, 3],
    );
}

#[test]
fn a_swizzle_stores_only_its_components() {
    let module = module(&shader("groupshared uint4 v;", "v.zx = uint2(1, 2);"), "-O0");
    assert_eq!([Op::Load, Op::Store].map(|op| module.count(op)), [0, 2]);
}

#[test]
fn a_computed_subscript_of_a_matrix_swizzle() {
    let body = "int2x3 m = { 1, 2, 3, 4, 5, 6 }; m._m02_m10[io[0]] += 10; io[0] = m[0][2]; io[1] = m[1][0];";
    assert_computes(&shader("", body), "", &[1], &[3, 14]);
}

#[test]
fn an_argument_may_call_the_function_that_it_is_for() {
    let declarations = "uint add(inout uint to, uint n) { to += n; return to; }";
    let body = "uint a = 1, b = 10; add(a, add(b, 100)); io[0] = a; io[1] = b;";
    assert_computes(&shader(declarations, body), "", &[], &[111, 110]);
}

#[test]
fn an_unknown_instruction_comes_out_with_a_real_pointer_and_stays() {
    let declarations =
        "[[vk::ext_instruction(/* Modf */ 35, \"GLSL.std.450\")]] float split(float x, Pointer<7, float> whole);";
    let source = shader(declarations, "float whole = 0; split(2.5f, vk::addrof(whole)); io[0] = whole;");
    for level in LEVELS {
        let module = module(&source, level);
        assert_eq!(module.operand(module.operand(module.only(Op::ExtInst), 3), 0), module.named("whole")[0]);
        assert_eq!(module.count(Op::Load), 1);
    }
}

#[test]
fn an_instruction_brings_its_capability_and_extension() {
    let declarations = "[[vk::ext_instruction(/* OpReadClockKHR */ 5056)]] uint2 clock(uint scope);";
    let module = module(&shader(declarations, "io[0] = clock(3).x;"), "-O3");
    assert!(module.mentions(Capability::ShaderClockKHR) && module.mentions("SPV_KHR_shader_clock"));
}

#[test]
fn constants_and_annotations_go_to_their_sections() {
    let declarations = "[[vk::ext_instruction(/* OpSpecConstant */ 50)]] uint special([[vk::ext_literal]] uint value);
        [[vk::ext_instruction(71)]] void decorate([[vk::ext_reference]] uint v, [[vk::ext_literal]] uint decoration);";
    let module = module(&shader(declarations, "uint v = special(7); decorate(v, 0); io[0] = v;"), "-O3");
    assert!(module.parsed.types_global_values.contains(module.only(Op::SpecConstant)));
    assert_eq!(module.operand(module.decorations(Decoration::RelaxedPrecision)[0], 0), module.named("v")[0]);
}

#[test]
fn an_opcode_that_cannot_be_an_intrinsic_is_refused_at_its_call() {
    for opcode in [/* OpBranch */ 249, /* OpLabel */ 248, /* OpFunctionEnd */ 56, 65000] {
        let source = shader(&format!("[[vk::ext_instruction({opcode})]] void odd();"), "odd();");
        let (error, at) = attempt(&source, "-O0").err().unwrap();
        assert_eq!((error.code, &*at), (Code::Unsupported, "odd()"), "{opcode}");
    }
}

#[test]
fn empty_structs_in_buffers_take_no_room() {
    let declarations = "struct E { uint one() { return 1; } }; struct S { uint a; E none[2]; uint b; };
        [[vk::binding(1)]] RWStructuredBuffer<S> full; [[vk::binding(2)]] RWStructuredBuffer<E> empty;";
    let body =
        "S s = full[0]; full[1] = s; empty[0] = full[0].none[io[0]]; uint stride; empty.GetDimensions(io[0], stride);";
    let module = module(&shader(declarations, body), "-O0");
    let offsets = module.named("S").into_iter().flat_map(|form| module.literals(form, Decoration::Offset));
    assert_eq!(offsets.collect::<Vec<_>>(), [0, 4, 4]);
}
