//! Shaders outside our language.

use super::run;

/// About 2,000 lines in which each function calls the one before. `trigger` stands in one in the middle.
fn pixel_shader(trigger: &str) -> String {
    let mut text = String::from(
        "// Secret Studio\n#define SCALE(x) ((x) * secretGain)\nTexture2D<float4> secretMap; SamplerState secretSampler;\n\
         cbuffer SecretBlock { float secretGain; float4 secretTint; };\nfloat4 secret0(float2 uv) { return secretTint; }\n",
    );
    for index in 1..250 {
        let (before, extra) = (index - 1, if index == 120 { trigger } else { "" });
        text += &format!(
            "float4 secret{index}(float2 secretUv) {{\n  float4 secretA = secret{before}(secretUv * {index});\n  \
             float4 secretB = secretMap.Sample(secretSampler, secretA.xy); // secret\n  if (secretB.a > 0.5) {{\n    \
             secretB = SCALE(secretB); {extra}\n  }}\n  return lerp(secretA, secretB, 0.5);\n}}\n"
        );
    }
    text + "float4 main(float2 secretUv : SECRET_UV) : SV_Target { return secret249(secretUv); }\n"
}

#[track_caller]
fn reduces_to_a_few_lines(trigger: &str, needle: &str, most_tests: usize) {
    let run = run(&pixel_shader(trigger), &Default::default(), |text| text.contains(needle) && text.contains("main"));
    let text = run.reduced.text;
    assert!(text.lines().count() < 10 && !text.to_lowercase().contains("secret"), "{text}");
    assert!(run.tested.len() < most_tests, "{} tests", run.tested.len());
}

#[test]
fn a_large_shader_that_samples() {
    reduces_to_a_few_lines("secretB += secretMap.GatherRed(secretSampler, secretUv);", ".GatherRed(", 200);
}

#[test]
fn a_large_shader_that_does_not_parse() {
    reduces_to_a_few_lines("secretB = __foreign @ secretB;", "__foreign @", 600);
}

#[test]
fn an_include_that_cannot_be_followed_is_kept_while_it_is_needed() {
    let text = "#include \"a.h\"\n#include \"b.h\"\nfloat unused;\nfloat main() { float x = FROM_B(2); return x * 3; }";
    let reduced =
        run(text, &Default::default(), |text| text.contains("b.h") && text.contains("FROM_B") && text.contains("main"))
            .reduced;
    assert_eq!(reduced.text, "#include \"b.h\"\nvoid main() { FROM_B(0); }\n");
}

#[test]
fn a_test_that_needs_a_comment_keeps_it() {
    let text = "// one\nstatic int a; // the bug\n[numthreads(1, 1, 1)]\nvoid main() {\n  a = 1;\n}\n";
    let reduced = run(text, &Default::default(), |text| text.contains("the bug")).reduced;
    assert!(reduced.text.len() < 55 && !reduced.text.contains("int"), "{}", reduced.text);
}

#[test]
fn a_shader_that_nothing_checks_keeps_a_thread() {
    let text = "[numthreads(8, 8, 1)] void main() { foreign(3); }";
    let reduced = run(text, &Default::default(), |text| text.contains("foreign") && text.contains("main")).reduced;
    assert_eq!(reduced.text, "[numthreads(1, 1, 1)]\nvoid main() { foreign(0); }\n");
}
