use hlslsmith_interpreter::Avoided::*;
use hlslsmith_interpreter::Undefined::*;
use hlslsmith_interpreter::run;

use crate::{body, load, shader};

const PAIR: &str = "struct P { int a; int b[2]; };";
const FIELDS: &str = "struct F { uint low : 4; uint high : 4; int wide : 5; };";

#[test]
fn indices() {
    body("int a[3] = {5, 6, 7}; r[0] = a[n[2]]; r[15] = 1;").gives(&[7]);
    body("int a[3] = {5, 6, 7}; r[0] = a[n[3]];").stops(OutOfBounds, "a[n[3]]");
    body("int a[3] = {5, 6, 7}; r[0] = a[-n[1]];").stops(OutOfBounds, "a[-n[1]]");
    body("r[15 + n[1]] = 1;").stops(OutOfBounds, "r[15");
    body("int2x3 m = 1; r[0] = m[n[2]][0];").stops(OutOfBounds, "m[n[2]]");
    body("int4 v = {1, 2, 3, 4}; v.wy[n[1]] = 9; r[0] = v.y; r[1] = v.wy[n[0]];").gives(&[9, 4]);
    body("int4 v = 1; r[0] = v.wy[n[2]];").stops(OutOfBounds, "v.wy");
}

#[test]
fn resources_have_bounds() {
    let items = "RWTexture2D<int> image; RWByteAddressBuffer bytes; RWStructuredBuffer<int> many[2];";
    shader(items, "image[uint2(3, 3)] = 4; bytes.Store(60, 5); many[n[1]][0] = 6; r[0] = image[uint2(3, 3)];")
        .gives(&[4]);
    shader(items, "image[uint2(n[4], 0)] = 4;").stops(OutOfBounds, "image[");
    shader(items, "bytes.Store2(60, uint2(1, 2));").stops(OutOfBounds, "bytes");
    shader(items, "bytes.Store(n[2], 1);").stops(Misaligned, "bytes");
    shader(items, "many[n[2]][0] = 1;").stops(OutOfBounds, "many[n[2]]");
    shader(items, "uint size, w, h; bytes.GetDimensions(size); image.GetDimensions(w, h); r[0] = size + w * h;")
        .gives(&[80]);
}

#[test]
fn uninitialised_reads() {
    let stop = shader(PAIR, "P p; p.a = 1; p.b[0] = 2; P q = p;").stops(Uninitialised, "p");
    assert_eq!(stop.to_string(), "uninitialised read: `p.b[1]` has not been given a value");
    shader(PAIR, "P p; p.a = 1; p.b[0] = 2; r[0] = p.b[0]; p.b[1] = 3; P q = p; r[1] = q.b[1];").gives(&[2, 3]);
    body("int3 v; v.xz = 4; r[0] = v.zx.y;").gives(&[4]);
    body("for (int i = 0; i < 2; i++) { int x; if (i == 0) x = 1; r[i] = x; }").stops(Uninitialised, "x");
    body("int x = x;").stops(Uninitialised, "x");
    shader("groupshared int s;", "r[0] = s;").stops(Uninitialised, "s");
    shader("groupshared int s;", "InterlockedAdd(s, 1);").stops(Uninitialised, "s");
    body("RWStructuredBuffer<int> unbound; unbound[0] = 1;").stops(Uninitialised, "unbound");
}

#[test]
fn statics() {
    shader(
        "static int s = 4; int next() { static int count = 10; return ++count; }",
        "r[0] = next(); r[1] = next() + s;",
    )
    .gives(&[11, 16]);
    shader("static int s;", "r[0] = s + 1;").gives_by(ImplicitZero, &[1]);
    shader("static int s;", "s = 2; r[0] = s;").gives(&[2]);
}

#[test]
fn bit_fields() {
    shader(FIELDS, "F f; f.high = 16 + n[3]; r[0] = f.high; r[1] = f.wide = 24 + n[7];").gives(&[3, -1]);
    shader(FIELDS, "F f; f.high = 1; r[0] = f.low;").stops(Uninitialised, "f.low");
    shader(FIELDS, "F f; f.high = 1; f.wide = 1; F copy = f;").stops(Uninitialised, "f");
    shader(FIELDS, "F f = {1, 18, -3}; F copy = f; int3 v = (int3)copy; r[0] = v.y; r[1] = v.z;").gives(&[2, -3]);
}

#[test]
fn bits_outside_any_field_have_no_meaning() {
    let items = format!("{FIELDS} RWStructuredBuffer<F> typed; RWByteAddressBuffer bytes;");
    let outcome =
        shader(&items, "F f = (F)n[1]; typed[0] = f; bytes.Store(0, f); r[0] = bytes.Load<F>(0).high;").outcome(&[1]);
    for words in &outcome.objects[2..] {
        assert_eq!((words[0].bits, words[0].meaningful, words[1].meaningful), (0x11, 0xff, 0x1f));
    }
    shader(&items, "bytes.Store(0, (F)n[1]); r[0] = bytes.Load(0);").stops(Uninitialised, "bytes");
}

#[test]
fn a_computed_zero_in_bytes_has_either_sign() {
    let source =
        shader("RWByteAddressBuffer bytes;", "bytes.Store<float>(0, -1.0f * n[0]); r[0] = bytes.Load<float>(0) + 1;");
    source.gives(&[1]);
    assert_eq!(source.outcome(&[1]).objects[2][0].meaningful, 0x7fff_ffff);
}

#[test]
fn bytes_are_read_as_any_type() {
    let items = "// hlslsmith: flags -enable-16bit-types
        // hlslsmith: input bytes = [0x20001, 3, 4, 5]
        // hlslsmith: expect bytes = [0x90001, 3, 7, 8]
        RWByteAddressBuffer bytes;";
    let code =
        "r[0] = bytes.Load<uint16_t>(2); r[1] = bytes.Load<uint64_t>(8) >> 32; r[2] = bytes.Load<int2x2>(0)[0][1];
        bytes.Store<uint16_t>(2, 9); bytes.Store<uint64_t>(8, 0x800000007ull);";
    shader(items, code).gives(&[2, 5, 4]);
    shader(items, "r[0] = bytes.Load<uint64_t>(4);").stops(Misaligned, "bytes");
}

#[test]
fn casts_flatten() {
    let items = "struct B { float x; }; struct D : B { int2x2 m; bool z; };";
    shader(items, "D d = {2.5f, n[1], 2, 3, 4, 7}; int a[6] = (int[6])d; r[0] = a[0]; r[1] = a[3]; r[2] = a[5];")
        .gives(&[2, 3, 1]);
    shader(items, "D d = (D)n[3]; r[0] = ((B)d).x; r[1] = d.m._22; r[2] = d.z;").gives(&[3, 3, 1]);
    body("int3x3 m = {n[1], 2, 3, 4, 5, 6, 7, 8, 9}; int2x2 c = (int2x2)m; r[0] = c[1][0]; r[1] = c[1][1];")
        .gives(&[4, 5]);
}

#[test]
fn control_flow() {
    let code = "for (int i = 0; i < 6; i++) {
        switch (n[i]) { case 1: continue; case 2: r[i] += 10; default: r[i] += 1; break; case 4: return; }
        int j = 0; do { if (++j == 2) continue; r[i] += 100; } while (j < 3);
    }";
    body("switch (n[0]) {} if (n[0]) for (;;) {} r[0] = 1;").gives(&[1]);
    body(code).gives(&[201, 0, 211, 201, 0, 0]);
    body("r[0] = n[0] && 1 / n[0]; r[1] = n[1] || 1 / n[0]; r[2] = n[1] ? 5 : 1 / n[0];").gives(&[0, 1, 5]);
}

#[test]
fn stage_inputs_and_outputs() {
    let pixel = |body: &str| {
        let case = load(&format!(
            "// hlslsmith: stage pixel\n// hlslsmith: input color = [1.5, 2]
            [[vk::ext_builtin_output(22)]] static float depth;
            float2 main(float2 c : COLOR0) : SV_Target {{ {body} return c * 2; }}"
        ));
        let outcome = run(&case).map_err(|stop| stop.kind)?;
        let of = |name: &str| {
            &outcome.objects[case.objects.iter().position(|object| object.name.starts_with(name)).unwrap()]
        };
        let target = of("SV_Target")[0];
        Ok((f32::from_bits(target.bits as u32), of("depth")[0].meaningful != 0, outcome.discarded))
    };
    assert_eq!(pixel(""), Ok((3.0, false, false)));
    assert_eq!(pixel("depth = 0.5f;"), Ok((3.0, true, false)));
    assert_eq!(pixel("depth = 0.5f; if (c.y > 1) discard;"), Ok((0.0, false, true)));
    assert_eq!(pixel("c.x = depth;"), Err(hlslsmith_interpreter::StopKind::from(Uninitialised)));
}
