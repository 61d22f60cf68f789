//! `check` on someone's project: shaders without headers, commands as they are, and an older build beside the new.

use hlslsmith_testing::needs;
use serde_json::{Value, json};

use crate::stand_in::{Bench, MISCOMPILE, write_compiler};
use crate::support::{Run, check_text};

/// [`MISCOMPILE`] changes its result, unless its inputs are zero.
const SCALED: &str = "cbuffer Scene { float4 tint; };\n\
    float4 main(float4 trigger : COLOR) : SV_Target { return normalize(trigger + 1) * tint.x * (tint.y + 3); }";

fn verdicts(run: &Run) -> Vec<Value> {
    run.rows().iter().map(|row| row["verdict"].clone()).collect()
}

#[test]
fn random_inputs_show_what_zeros_hide_and_their_header_reproduces_and_reduces() {
    let bench = Bench::new(MISCOMPILE);
    bench.write("case.hlsl", SCALED);
    bench.gives("--flag=-Tps_6_0 --runs 0", "pass");
    let row = bench.gives("--flag=-Tps_6_0", "wrong-code");
    bench.write("case.hlsl", format!("{}{SCALED}", row["header"].as_str().unwrap()));
    assert_eq!(bench.gives("--flag=-Tps_6_0 --runs 0", "wrong-code")["detail"], row["detail"]);
    bench.run("reduce case.hlsl --target dxc=./cc --flag=-Tps_6_0 -o small.hlsl").exits(0);
    assert!(!bench.read("small.hlsl").contains("normalize"), "{}", bench.read("small.hlsl"));
}

#[test]
fn a_case_with_textures_and_gradients_reduces() {
    let bench = Bench::new(MISCOMPILE);
    let case = "// hlslsmith: stage pixel\n// hlslsmith: size images[1] = [2, 2, 2]\n\
        // hlslsmith: input images[1] = [1, 2, 3, 4, 8]\n// hlslsmith: sampler modes[1] = [linear, repeat]\n\
        // hlslsmith: input TEXCOORD = [0.25, 0.25]\n// hlslsmith: ddx TEXCOORD = [1, 0]\n\
        [[vk::combinedImageSampler]] [[vk::binding(0)]] Texture2D<float> images[];\n\
        [[vk::combinedImageSampler]] [[vk::binding(0)]] SamplerState modes[];\n\
        float4 main(float2 trigger : TEXCOORD) : SV_Target {\n float idle = cos(trigger.x);\n\
        return float4(idle, images[1].Sample(modes[1], trigger) * (ddx(trigger.x) + 3), 0, 0); }";
    bench.write("case.hlsl", case);
    bench.gives("", "wrong-code");
    bench.run("reduce case.hlsl --target dxc=./cc -o small.hlsl").exits(0);
    assert!(!bench.read("small.hlsl").contains("cos"), "{}", bench.read("small.hlsl"));
}

#[test]
fn inputs_that_we_made_up_are_never_undefined() {
    for body in ["r[id.x + 5000] = s[id.x * 3];", "r[0] = 100 / s[0];", "uint a[2] = {1, 2}; r[id.x] = a[s[id.x]];"] {
        let text = format!(
            "RWStructuredBuffer<uint> r; StructuredBuffer<uint> s;\n\
             [numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{ if (id.x == 0) {{ {body} }} }}"
        );
        check_text(&text, "builtin", &[]).has_verdict("pass");
    }
}

fn project() -> Bench {
    let bench = Bench::new(MISCOMPILE);
    bench.write("src/common/tint.hlsli", "static const float TINT = SHADE;");
    bench.write(
        "src/lit.hlsl",
        "#include \"tint.hlsli\"\nfloat4 Shade(float4 c : COLOR) : SV_Target { return c * TINT; }",
    );
    bench
}

#[test]
fn commands_are_taken_as_they_are() {
    let bench = project();
    let arguments = "-T ps_6_0 -E Shade -spirv -I common -D SHADE=2 lit.hlsl -Fo lit.spv";
    bench.write("lines.txt", format!("# shaders\ncd src && dxc {arguments}\ncp a b\n"));
    let entry = |command: String| json!({"directory": "src", "command": command, "file": "lit.hlsl"});
    let entries = json!([entry(format!("dxc {arguments}")), entry("c++ -c main.cpp".into())]);
    bench.write("compile_commands.json", entries.to_string());
    for list in ["lines.txt", "compile_commands.json"] {
        bench.run(&format!("check --commands {list} --target builtin --json --jobs 2")).has_verdict("pass");
    }
    let pasted = "check --json -- ./cc -T ps_6_0 -E Shade -spirv -I src/common -D SHADE=2 src/lit.hlsl -Fo lit.spv";
    bench.run(pasted).has_verdict("pass");
    assert!(bench.runs() > 0 && !bench.file("lit.spv").exists());
    bench.write("lines.txt", "dxc -T ps_6_0 'open\n");
    assert!(bench.run("check --commands lines.txt").exits(2).stderr.contains("lines.txt:1"));
}

#[test]
fn a_folder_is_checked_by_its_extensions_and_run_lines() {
    let bench = Bench::new(":");
    bench.write("src/a.vert", "float4 main(float4 p : POSITION) : SV_Position { return p; }");
    bench.write("src/b.frag", "float4 main(float4 c : COLOR) : SV_Target { return ddx(c) + sqrt(abs(c)); }");
    let mesh = "// RUN: %dxc -T ms_6_5 -E Emit -spirv %s | FileCheck %s\n\
        [outputtopology(\"triangle\")] [numthreads(1, 1, 1)] void Emit() { SetMeshOutputCounts(0, 0); }";
    bench.write("src/c.hlsl", mesh);
    assert_eq!(verdicts(&bench.run("check src --json").exits(0)), ["pass", "pass", "unsupported"]);
    let table = bench.run("check src").exits(0).stderr;
    assert!(table.contains("2 pass") && table.contains("mesh"), "{table}");
}

#[test]
fn only_what_the_baseline_got_right_is_a_regression() {
    let refuses = "echo \"$input:2:1: error: no\" >&2; exit 1";
    for (new, old, status) in [
        ("kill -SEGV $$", "compile", 1),
        (refuses, "compile", 1),
        (MISCOMPILE, "compile", 1),
        (MISCOMPILE, MISCOMPILE, 0),
        ("compile", "kill -SEGV $$", 0),
    ] {
        let bench = Bench::new(new);
        write_compiler(&bench.file("old"), old);
        bench.write("case.frag", SCALED);
        let run = bench.run("check case.frag --target dxc=./cc --baseline dxc=./old --json").exits(status);
        assert_eq!(run.json()["regression"] == true, status == 1, "{run:?}");
    }
}

#[test]
fn the_modules_of_two_builds_are_compared_where_the_reference_cannot_run() {
    // The stand-ins take out what the reference cannot read.
    let plain = "sed -i s/public:// \"$input\"";
    let case = "struct S { public: uint trigger; };\nRWStructuredBuffer<S> r;\n\
        [numthreads(1, 1, 1)] void main() { r[1].trigger = r[0].trigger + 3; }";
    for (new, verdict) in [("compile", "valid"), (MISCOMPILE, "wrong-code")] {
        let bench = Bench::new(&format!("{plain}; {new}"));
        write_compiler(&bench.file("old"), &format!("{plain}; compile"));
        bench.write("case.hlsl", case);
        let row = bench.gives("--baseline dxc=./old", verdict);
        assert!(row["detail"].as_str().unwrap().contains("its module and the baseline's"), "{row}");
    }
}

#[test]
fn two_thousand_overloads_are_within_the_limits() {
    let each = |line: fn(u32) -> String| String::from_iter((0..2000).map(line));
    let functions = each(|n| format!("struct S{n} {{ uint v; }};\nuint f(S{n} s) {{ return s.v + {n}; }}\n"));
    let calls = each(|n| format!("r[0] += f((S{n})1);\n"));
    let text = format!("RWStructuredBuffer<uint> r;\n{functions}[numthreads(1, 1, 1)] void main() {{\n{calls}}}");
    check_text(&text, "builtin", &["-O0"]).has_verdict("pass");
}

#[test]
fn macros_may_pass_around_far_more_than_they_leave() {
    let twice = String::from_iter((0..17).map(|n| format!("#define M{}(x) M{n}(x) M{n}(x)\n", n + 1)));
    let text = format!("#define M0(x)\n{twice}M17({})\n[numthreads(1, 1, 1)] void main() {{}}", "a ".repeat(40));
    check_text(&text, "builtin", &[]).exits(0);
}

#[test]
fn a_module_too_large_for_spirv_val_says_so() {
    let branches = String::from_iter((0..20_000).map(|n| format!("if (x > {n}) r[1] += {n};\n")));
    let text =
        format!("RWStructuredBuffer<uint> r;\n[numthreads(1, 1, 1)] void main() {{ uint x = r[0];\n{branches}}}");
    let row = check_text(&text, "builtin", &["-O0"]).has_verdict("pass");
    assert!(row["detail"].as_str().unwrap().contains("spirv-val is not asked past 16384 blocks"), "{row}");
}

#[needs("dxc")]
fn an_array_of_resources_in_a_global_struct_is_bound_by_dxcs_rule() {
    let text = "struct Group { Texture2D<uint> many[2]; Texture2D<uint> one; };\nGroup group;\n\
        RWStructuredBuffer<uint> last;\n[numthreads(1, 1, 1)] void main() {\n\
        uint2 at = 0; last[0] = group.many[1][at] + 10 * group.many[0][at] + 100 * group.one[at]; }";
    check_text(text, "dxc", &["-O3"]).has_verdict("pass");
}

#[test]
fn a_texel_out_of_range_may_reach_an_atomic() {
    let text = "// hlslsmith: allow undefined\nRWStructuredBuffer<int> r; Texture2D<int> t;\n\
        [numthreads(1, 1, 1)] void main() { InterlockedAdd(r[0], t[(int2)219]); r[1] = 3; }";
    check_text(text, "builtin", &[]).has_verdict("pass");
}
