use hlslsmith_interpreter::Avoided::*;
use hlslsmith_interpreter::StopKind::Unsupported;
use hlslsmith_interpreter::Undefined::*;

use crate::{body, shader};

const HALVES: &str = "// hlslsmith: flags -enable-16bit-types";

#[test]
fn integer_division() {
    body("r[0] = -7 / n[2]; r[1] = 7 % n[4]; r[2] = 0xfffffffeu / (uint)n[2];").gives(&[-3, 3, i32::MAX]);
    body("int unused = 7 / n[0];").stops(BadDivision, "7 / n[0]");
    body("r[0] = 7u % (uint)n[0];").stops(BadDivision, "%");
    body("r[0] = (-2147483647 - n[1]) / -n[1];").stops(BadDivision, "/");
    body("r[0] = (-2147483647 - n[0]) / -n[1];").gives(&[i32::MAX]);
}

#[test]
fn a_negative_remainder_matters_only_where_it_is_used() {
    body("r[0] = -7 % n[4];").stops(NegativeRemainder, "-7 % n[4]");
    body("r[0] = 7 % -n[4];").stops(NegativeRemainder, "%");
    body("if (-7 % n[4]) r[0] = 1;").stops(NegativeRemainder, "%");
    body("r[-8 % n[4]] = 1;").stops(NegativeRemainder, "%");
    body("int unused = 1 / (-7 % n[4]);").stops(NegativeRemainder, "%");
    body("r[0] = -7 % n[4]; r[0] = 5; r[1] = select(n[1] == 1, 6, -7 % n[4]);").gives(&[5, 6]);
}

#[test]
fn wrapping() {
    body("r[0] = (0xffffffffu + (uint)n[3]) * 2u; r[1] = (uint)-n[1] >> 28;").gives(&[4, 15]);
    body("r[0] = 2147483647 + n[1];").gives_by(SignedOverflow, &[i32::MIN]);
    body("r[0] = abs(-2147483647 - n[1]);").gives_by(SignedOverflow, &[i32::MIN]);
    body("r[0] = 0xfffffffeu + (uint)n[1];").gives_by(WrappingConversion, &[-1]);
    shader(HALVES, "r[0] = (uint16_t)65535 + (uint16_t)n[3]; r[1] = (int16_t)-n[2] >> (int16_t)1;").gives(&[2, -1]);
    body("r[0] = (uint)((uint64_t)n[3] * 0x8000000100000000ull >> 32 & 0xffff);").gives(&[3]);
}

#[test]
fn shifts() {
    body("r[0] = -8 >> n[1]; r[1] = 1u << (uint)(23 + n[7]);").gives(&[-4, 1 << 30]);
    body("r[0] = 1 << (32 + n[1]);").gives_by(OversizedShift, &[2]);
}

#[test]
fn float_to_integer() {
    body("r[0] = (int)(-2.75f * n[1]); r[1] = (uint)(-0.5f * n[1]);").gives(&[-2, 0]);
    body("uint u = (uint)(-1.0f * n[1]);").stops(BadFloatToInteger, "n[1]");
    body("r[0] = (int)(2147483648.0f * n[1]);").stops(BadFloatToInteger, "n[1]");
    body("r[0] = (int)asfloat(0x7fc00000 + n[0]);").stops(BadFloatToInteger, "asfloat");
}

#[test]
fn floats_that_are_exact() {
    body("r[0] = (0.25f * n[3] + 1.5f) * 8;").gives(&[18]);
    body("float x = 0.1f * n[1]; r[0] = x + x == 0.2f; float unused = x * 3;").gives(&[1]);
    body("r[0] = (float)(16777216 + n[2]);").gives(&[16777218]);
    body("r[0] = (double)16777216 + (double)n[1];").gives_by(DoublePrecision, &[16777217]);
}

#[test]
fn floats_that_are_exact_in_every_order() {
    body("float big = 1024.0f * n[1]; r[0] = big - big + 1.0f;").gives(&[1]);
    body("float sum = 0; for (int i = 0; i < 9999; i++) sum += i & 1 ? 1.5f : -0.5f; r[0] = sum * 2;").gives(&[9997]);
}

#[test]
fn floats_that_vulkan_leaves_open() {
    body("float x = asfloat(0x7fc00000 + n[0]); r[0] = x != x; r[1] = isnan(x);").gives_by(NonFinite, &[1, 1]);
    body("r[0] = asfloat(n[1]) > 0;").gives_by(Denormal, &[1]);
    body("r[0] = asint(-1.0f * n[0]);").gives_by(SignedZero, &[i32::MIN]);
    body("r[0] = asint(1.0f * n[1]); r[1] = asint(asfloat(n[0]));").gives(&[0x3f80_0000, 0]);
}

#[test]
fn component_wise_intrinsics() {
    body("r[0] = clamp(n[7], 1, 5); r[1] = sign(-n[2]); r[2] = mad(n[2], 3, 4); r[3] = min(-1, n[1]);")
        .gives(&[5, -1, 10, -1]);
    body("r[0] = clamp(n[7], 5, n[1]);").stops(BadOperand, "clamp");
    body("float x = -2.5f * n[1]; r[0] = floor(x); r[1] = ceil(x); r[2] = round(x); r[3] = frac(x) * 4;")
        .gives(&[-3, -2, -2, 2]);
    body("float x = n[2]; r[0] = step(2.0f, x); r[1] = lerp(x, 10.0f, 0.25f); r[2] = ldexp(3.0f, x); r[3] = saturate(x);")
        .gives(&[1, 4, 12, 1]);
    body("uint x = 6 * n[2]; r[0] = countbits(x); r[1] = firstbitlow(x); r[2] = firstbithigh(-n[5]); r[3] = reversebits(x);")
        .gives(&[2, 2, 2, 0x3000_0000]);
    body("r[0] = f32tof16(1.5f * n[1]); r[1] = f16tof32(0x12344000 + n[0]);").gives(&[0x3e00, 2]);
    body("uint low, high; asuint((double)n[2], low, high); r[0] = high; r[1] = asdouble(low, high);")
        .gives(&[1 << 30, 2]);
}

#[test]
fn linear_algebra() {
    let m = "float2x3 m = float2x3(n[1], 2, 3, 4, 5, 6);";
    body(&format!("{m} float2 v = mul(m, float3(1, 0, 2)); r[0] = v.x; r[1] = v.y; r[2] = mul(float2(1, 2), m).z;"))
        .gives(&[7, 16, 15]);
    body(&format!("{m} float2x2 p = mul(m, transpose(m)); r[0] = p[0][1]; r[1] = p._22; r[2] = determinant(p);"))
        .gives(&[32, 77, 54]);
    body(&format!("{m} float3 c = cross(m[0], m[1]); r[0] = c.x; r[1] = c.y; r[2] = dot(m[0], m[1]);"))
        .gives(&[-3, 6, 32]);
    body("r[0] = determinant(float3x3(n[2], 0, 1, 1, 3, 2, 1, 1, 4));").gives(&[18]);
}

fn instruction(opcode: &str, signature: &str) -> String {
    format!("[[vk::ext_instruction({opcode})]] {signature};\n")
}

#[test]
fn inline_arithmetic_reads_bits_as_the_opcode_says() {
    let binary = |opcode| instruction(opcode, "int op(int a, int b)");
    shader(&binary("128"), "r[0] = op(2147483647, n[1]);").gives(&[i32::MIN]);
    shader(&binary("134"), "r[0] = op(-2, n[2]);").gives(&[i32::MAX]);
    shader(&binary("194"), "r[0] = op(-1, 27 + n[1]);").gives(&[15]);
    shader(&binary("194"), "r[0] = op(-1, 31 + n[1]);").stops(BadOperand, "op(");
    shader(&binary("38, \"GLSL.std.450\""), "r[0] = op(-1, n[3]);").gives(&[3]);
    shader(&instruction("176", "bool op(int a, int b)"), "r[0] = op(n[1], -1);").gives(&[1]);
    shader(&instruction("111", "float op(uint a)"), "r[0] = op(0xfffffffdu + n[1]);").gives(&[-2]);
    shader(&instruction("124", "int2 op(uint64_t a)"), "r[0] = op(0x500000003ull).y;").gives(&[5]);
    shader(&instruction("202", "int op(int a, int at, int width)"), "r[0] = op(0xe0, n[4], 4);").gives(&[-2]);
    shader(&instruction("201", "int op(int a, int b, int at, int width)"), "r[0] = op(-1, 2, 0, n[2]);").gives(&[-2]);
}

#[test]
fn inline_composites() {
    let shuffle = instruction("79", "int2 op(int2 a, int2 b, [[vk::ext_literal]] uint x, [[vk::ext_literal]] uint y)");
    shader(&shuffle, "int2 v = op(int2(1, 2), int2(3, 4), 3, 0); r[0] = v.x; r[1] = v.y;").gives(&[4, 1]);
    let extract = instruction("81", "int op(S s, [[vk::ext_literal]] uint i, [[vk::ext_literal]] uint j)");
    shader(&format!("struct S {{ int a; int3 b; }}; {extract}"), "S s = {1, 2, 3, 4}; r[0] = op(s, 1, 1);").gives(&[3]);
    shader(&instruction("77", "int op(int2 v, int i)"), "r[0] = op(int2(8, 9), n[1]);").gives(&[9]);
    shader(&instruction("77", "int op(int2 v, int i)"), "r[0] = op(int2(8, 9), n[2]);").stops(OutOfBounds, "op(");
}

#[test]
fn an_unknown_instruction_is_unsupported_only_if_it_runs() {
    let derivative = instruction("207", "float op(float a)");
    assert!(shader(&derivative, "op(1.0f);").stops(Unsupported, "op(").to_string().contains("OpDPdx"));
    shader(&derivative, "if (n[0]) op(1.0f); r[0] = 1;").gives(&[1]);
}
