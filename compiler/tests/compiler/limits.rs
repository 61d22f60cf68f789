//! Inputs that could blow up: each gives a small module, or a refusal that names the limit.

use hlslsmith_hlsl::diagnostic::Code;

use crate::support::{LEVELS, assert_computes, attempt, module, shader};

#[test]
fn calls_that_double_sixty_times_are_not_all_inlined() {
    let functions = (1..=60).map(|n| format!("uint f{n}(uint x) {{ return f{0}(f{0}(x)); }}", n - 1));
    let declarations = "uint f0(uint x) { return x * x + 1; }".to_owned() + &functions.collect::<String>();
    for level in LEVELS {
        assert!(module(&shader(&declarations, "io[0] = f60(io[0]);"), level).bytes.len() < 1 << 20);
    }
}

#[test]
fn methods_on_locals_do_not_multiply() {
    let methods = (1..=40).map(|n| format!("void m{n}() {{ S a = this; a.m{0}(); m{0}(); v += a.v; }}", n - 1));
    let declarations = format!("struct S {{ uint v; void m0() {{ v++; }} {} }};", methods.collect::<String>());
    assert!(module(&shader(&declarations, "S s = { 1 }; s.m40(); io[0] = s.v;"), "-O0").bytes.len() < 1 << 20);
}

#[test]
fn a_million_elements_are_filled_and_copied_across_layouts_in_loops() {
    let declarations = "struct Big { bool flags[1000000]; }; static Big zeroed;
        [[vk::binding(1)]] RWStructuredBuffer<Big> big; [[vk::binding(2)]] RWByteAddressBuffer bytes;";
    let body = "big[0] = (Big)io[0]; bytes.Store<Big>(0, big[1]); big[2] = bytes.Load<Big>(4); big[3] = zeroed;";
    for level in LEVELS {
        assert!(module(&shader(declarations, body), level).bytes.len() < 1 << 13);
    }
}

#[test]
fn those_loops_reach_every_element() {
    let declarations = "struct Big { uint v[40]; }; struct Flags { bool v[40]; };";
    let body = "Big big = (Big)io[0]; big.v[7] = 0; Flags flags = (Flags)big; io[1] = big.v[0] + big.v[39];
        for (uint i = 0; i < 40; i++) io[2] += flags.v[i];";
    assert_computes(&shader(declarations, body), "", &[4], &[4, 8, 39]);
}

#[test]
fn an_array_too_long_for_one_instruction_is_built_in_memory() {
    let declarations = "struct A { uint v[66000]; }; struct B { int v[66000]; }; static A a;";
    let source = shader(declarations, "a.v[65999] = io[0]; B b = (B)a; io[1] = b.v[65999];");
    assert_eq!(module(&source, "-O0").run(&[9])[..2], [9, 9]);
}

#[test]
fn what_would_be_too_large_is_refused() {
    let declarations = "struct A { uint v[1000000]; }; struct B { float v[1000000]; }; static A a; static B b;";
    let (error, at) = attempt(&shader(declarations, "b = (B)a;"), "-O0").err().unwrap();
    assert_eq!((error.code, &*at), (Code::Limit, "(B)a"));

    let parameters: Vec<String> = (0..256).map(|n| format!("uint p{n}")).collect();
    let source = shader(&format!("void f({}) {{}}", parameters.join(",")), &format!("f({});", ["0"; 256].join(",")));
    let (error, _) = attempt(&source, "-O0").err().unwrap();
    assert!(error.code == Code::Limit && error.message.contains("255 parameters"), "{}", error.message);
}

#[test]
fn pointers_that_keep_their_value_cost_the_same_however_many_there_are() {
    let size = |count| {
        let one = |n| format!("uint v{n}; Pointer<7, uint> p{n} = vk::addrof(v{n}); store(p{n}, 1);");
        module(&shader("", &(0..count).map(one).collect::<String>()), "-O0").bytes.len()
    };
    assert!(size(1000) < 11 * size(100));
}
