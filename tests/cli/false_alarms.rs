//! Ways in which a compiler could be blamed for what is no bug of its own.

use hlslsmith_testing::needs;

use crate::check::CASE;
use crate::stand_in::{Bench, write_script};
use crate::support::{Run, check_text, utf16};

/// Its values depend on `-Zpr`, on `-DSCALE` and on `-enable-16bit-types`.
const FLAG_DEPENDENT: &str = "// hlslsmith: input source = [1, 2, 3, 4, 5, 6, 7, 8]
#ifndef SCALE
#define SCALE 1
#endif
struct Item { half first; half second; float2x3 matrix_; };
[[vk::binding(0)]] StructuredBuffer<Item> source;
[[vk::binding(1)]] RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)]
void main() { result[0] = source[0].matrix_[1][0] * SCALE + source[0].second; }
";

const SPELLINGS: [&str; 7] =
    ["/Zpr", "/DSCALE=3", "/D SCALE=3", "-DSCALE=3", "/enable-16bit-types", "/Tcs_6_4", "/T cs_6_4"];

/// `program` takes DXC's flags.
fn assert_every_spelling_is_followed(bench: &Bench, program: &str) {
    bench.write("case.hlsl", FLAG_DEPENDENT);
    for spelling in SPELLINGS {
        let mut check = bench.command(&format!("check case.hlsl --json --target dxc={program}"));
        Run::of(check.arg(format!("--flag={spelling}"))).has_verdict("pass");

        let words = format!("{program} -T cs_6_6 -spirv -fspv-target-env=vulkan1.3 {spelling}");
        let template = serde_json::json!(Vec::from_iter(words.split(' ').chain(["{input}", "/Fo", "{output}"])));
        bench.write("hlslsmith.toml", format!("[target.mine]\nkind = 'dxc'\ncommand = {template}"));
        bench.run("check case.hlsl --json --target mine").has_verdict("pass");

        let run = bench.run(&format!("reduce case.hlsl -- {words} case.hlsl")).exits(2);
        assert!(run.stderr.contains("does not fail"), "{spelling}: {run:?}");
    }
}

#[test]
fn every_spelling_of_a_flag_is_followed() {
    assert_every_spelling_is_followed(&Bench::new(":"), "./cc");
}

#[needs("dxc")]
fn every_spelling_of_a_flag_is_followed_on_dxc() {
    assert_every_spelling_is_followed(&Bench::new(":"), &std::env::var("DXC").unwrap());
    let registers =
        "RWStructuredBuffer<uint> result : register(u1);\n[numthreads(1, 1, 1)] void main() { result[0] = 7; }";
    for spelling in ["-vkbr u1 0 9 2", "-fvk-bind-register u1 0 9 2"] {
        check_text(registers, "dxc", &[spelling]).has_verdict("valid");
    }
}

#[test]
fn a_warning_is_no_bug_and_a_flag_that_leaves_no_module_is_refused() {
    let bench = Bench::new(
        "case $arguments in *WX*) echo 'case.hlsl:5:1: error: truncation [-Werror,-Wconversion]'; exit 1;; esac; compile",
    );
    bench.gives("--flag=-WX", "pass");
    bench.gives("--flag=/WX", "pass");
    for flag in ["-M", "-Odump", "-help", "/?", "-P", "/P", "-fcgl", "-ast-dump"] {
        let run = bench.run(&format!("check case.hlsl --target dxc=./cc --flag={flag}")).exits(2);
        assert!(run.stderr.contains("leaves no finished module"), "{flag}: {run:?}");
    }
}

#[needs("dxc")]
fn dxc_s_warnings_are_no_bug() {
    let text = "RWStructuredBuffer<int> result;\n[numthreads(1, 1, 1)] void main() { result[0] = int3(4, 5, 6); }";
    check_text(text, "dxc", &["-WX"]).has_verdict("pass");
}

const SOME_PACKED: &str = "// hlslsmith: flags -fvk-use-dx-layout
// hlslsmith: input Block = [1, 2, 3]
cbuffer Block { uint before; uint fixed_ : packoffset(c2.x); uint after; };
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)] void main() { result[0] = before * 100 + fixed_ * 10 + after; }";

#[needs("clang")]
fn under_the_directx_rule_loose_members_follow_those_with_packoffset() {
    for target in ["clang", "builtin"] {
        check_text(SOME_PACKED, target, &[]).has_verdict("pass");
    }
}

#[needs("dxc 1.9.2607")]
fn dxc_breaks_that_rule_for_spirv() {
    check_text(SOME_PACKED, "dxc", &[]).has_verdict("wrong-layout");
}

#[needs("slangc")]
fn slang_s_half_always_has_16_bits() {
    check_text(FLAG_DEPENDENT, "slang", &[]).has_verdict("pass");
}

#[needs("slangc", "clang", "glslang")]
fn a_flag_that_moves_bindings_is_translated_or_refused() {
    let text = "// hlslsmith: input source = [6]
        StructuredBuffer<uint> source : register(t1);
        RWStructuredBuffer<uint> result : register(u2);
        [[vk::binding(7)]] RWStructuredBuffer<uint> other;
        [numthreads(1, 1, 1)] void main() { result[0] = source[0]; other[0] = 3; }";
    for target in ["slang", "clang", "glslang"] {
        for flag in ["-auto-binding-space 2", "-fvk-u-shift 10 0", "-fvk-t-shift 20 all"] {
            let run = check_text(text, target, &[flag]);
            if target == "slang" && flag.contains("shift") {
                run.has_verdict("pass");
            } else {
                assert!(run.exits(2).stderr.contains("has nothing like"), "{target} {flag}");
            }
        }
    }
}

#[test]
fn a_refusal_of_code_that_was_never_checked_is_no_finding() {
    let bench = Bench::new(
        "grep -n 'abs(.*,' \"$input\" | sed 's/\\([0-9]*\\):.*/case.hlsl:\\1:40: error: no matching function/' | grep . && exit 1\ncompile",
    );
    bench.write(
        "case.hlsl",
        "template <typename T> void trigger() { abs(1, 2, 3); }\n[numthreads(1, 1, 1)] void main() {}",
    );
    bench.gives("", "refused");
}

#[test]
fn a_reduction_leaves_no_code_that_was_never_checked() {
    let bench = Bench::new(":");
    write_script(
        &bench.file("cc"),
        "grep -q 'template' \"$input\" && grep -q countbits \"$input\" && echo 'case.hlsl:1:1: error: no' && exit 1\ncompile",
    );
    let template = "template <typename T> T ones(T x) { return countbits(x); }\n[numthreads";
    bench.write("case.hlsl", CASE.replace("[numthreads", template).replace("+ 3", "+ ones(trigger)"));
    bench.run("reduce case.hlsl --target dxc=./cc -o case.small.hlsl").exits(0);
    let small = bench.read("case.small.hlsl");
    let program = hlslsmith_hlsl::analyze(
        &mut hlslsmith_hlsl::source::Sources::new("small.hlsl", small.as_str()),
        &Default::default(),
    );
    assert!(small.contains("template") && program.is_ok_and(|program| program.unchecked.is_empty()), "{small}");
}

#[needs("dxc 1.9.2607")]
fn dxc_need_not_name_the_capability_for_a_spelled_pointer() {
    let text = |class| {
        format!(
            "using Pointer = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<uint, {class}> >, uint>;
            [numthreads(1, 1, 1)] void main() {{ Pointer held; }}"
        )
    };
    let row = check_text(&text(4), "dxc", &[]).has_verdict("unsupported");
    assert!(row["detail"].as_str().unwrap().contains("VariablePointers"), "{row}");
}

#[test]
fn a_line_that_the_compiler_echoes_is_not_its_word() {
    let bench = Bench::new("echo 'case.hlsl:2:45: error: undeclared'; sed -n 2p \"$input\"; echo '   ^'; exit 1");
    for words in ["No space left on device", "Internal Compiler error", "generated SPIR-V is invalid"] {
        let code = "[numthreads(1, 1, 1)] void main() { int x = trigger; }";
        bench.write("case.hlsl", format!("// hlslsmith: expect error at 2\n{code} // {words}\n"));
        bench.gives("", "pass");
    }
}

fn assert_passes_with_an_include_in_utf16(target: &str) {
    let bench = Bench::new(":");
    bench.write("parts/three.hlsli", utf16("#include \"../one.hlsli\"\n#define THREE (ONE + 2)\n"));
    bench.write("one.hlsli", utf16("// \u{e9}\n#define ONE 1\n"));
    bench.write(
        "case.hlsl",
        CASE.replace("[numthreads", "#include \"parts/three.hlsli\"\n[numthreads").replace("+ 3", "+ THREE"),
    );
    bench.run(&format!("check case.hlsl --json --target {target}")).has_verdict("pass");
}

#[needs("clang", "glslang", "slangc")]
fn an_include_may_be_in_utf16() {
    ["builtin", "clang", "glslang", "slang"].into_iter().for_each(assert_passes_with_an_include_in_utf16);
}

#[needs("dxc")]
fn an_include_may_be_in_utf16_on_dxc() {
    assert_passes_with_an_include_in_utf16("dxc");
}

const PADDED_TAIL: &str = "// hlslsmith: input source = [1, 2, 3, 4]
struct Pair { double large; float small; };
struct Item { Pair pair; float next; float last; };
[[vk::binding(0)]] StructuredBuffer<Item> source;
[[vk::binding(1)]] RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)] void main() { result[0] = source[0].next; }";

#[needs("dxc")]
fn any_version_of_dxc_is_held_to_its_own_scalar_layout() {
    check_text(PADDED_TAIL, "dxc", &["-fvk-use-scalar-layout"]).has_verdict("pass");
}

#[test]
fn only_a_build_before_1_9_2602_may_leave_out_the_padding() {
    for (version, verdict) in [("1.8.2407.7", "pass"), ("1.9.2602.17", "wrong-layout")] {
        let bench = Bench::new(":");
        let unpadded = "sed -i.old -e 's/; float next/; [[vk::offset(12)]] float next/' \\
            -e 's/; uint after/; [[vk::offset(12)]] uint after/' \"$input\"; compile";
        write_script(&bench.file("cc"), unpadded);
        crate::stand_in::write_program(&bench.file("cc"), &bench.read("cc").replace("stand-in 1.0", version));
        bench.write("case.hlsl", PADDED_TAIL);
        bench.gives("--flag=-fvk-use-scalar-layout", verdict);
    }
}

#[needs("dxc")]
fn a_flag_that_cannot_be_met_is_no_finding() {
    for flag in ["-Oconfig=--no-such-pass", "-fspv-max-id 5"] {
        check_text(crate::check::CASE, "dxc", &[flag]).has_verdict("unsupported");
    }
}

#[needs("dxc")]
fn what_hlsl_leaves_open_or_dxc_documents_is_no_finding() {
    let main = "[numthreads(1, 1, 1)] void main()";
    for (text, verdict) in [
        (format!("RWStructuredBuffer<int> lost[2]; RWStructuredBuffer<int> b; {main} {{ b[0] = 1; }}"), "pass"),
        (format!("[[vk::binding(8)]] RWStructuredBuffer<int> b : register(u9, space1); {main} {{ b[0] = 1; }}"), "pass"),
(format!("struct S {{ float m; }}; RWStructuredBuffer<S> b; {main} {{ b[0] = (S)3.402823466e37; }}"), "valid"),
        (format!("struct S {{ [[vk::offset(32)]] int m; }}; RWStructuredBuffer<int> b; {main} {{ b[0] = sizeof(S); }}"), "valid"),
        (format!("// hlslsmith: flags -fvk-t-shift 10 0 -fvk-s-shift 20 0
            [[vk::combinedImageSampler]] SamplerState s : register(s0); [[vk::combinedImageSampler]] Texture2D t : register(t0);
            RWStructuredBuffer<float4> b : register(u1); {main} {{ b[0] = t.SampleLevel(s, 0, 0); }}"), "pass"),
    ] {
        crate::support::check_text(&text, "dxc", &[]).has_verdict(verdict);
    }
}
