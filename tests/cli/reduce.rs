//! `reduce`, against shell scripts that stand in for compilers.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::{command, hlslsmith};

const SHADER: &str = "// Secret Studio
RWStructuredBuffer<uint> secret;
uint helper(uint a) { return reversebits(a) + countbits(a); }
[numthreads(2, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
  secret[id.x] = helper(id.x);
  secret[id.x + 2] = firstbitlow(id.x);
}
";
const REDUCED: &str = "[numthreads(1, 1, 1)]\nvoid main() { reversebits(0); }\n";

/// A folder with `big.hlsl`, and a script `tool` that adds a line to `runs` each time that it runs.
fn folder(shader: &str, script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("big.hlsl"), shader).unwrap();
    std::fs::write(path("tool"), format!("#!/bin/sh\necho >> '{}'\n{script}\n", path("runs").display())).unwrap();
    std::fs::set_permissions(path("tool"), std::fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn read(folder: &Path, name: &str) -> String {
    std::fs::read_to_string(folder.join(name)).unwrap_or_default()
}

#[test]
fn a_script_follows_the_protocol_of_c_reduce() {
    let folder = folder(SHADER, "[ $# = 0 ] && [ \"$(ls)\" = big.hlsl ] && grep -q reversebits big.hlsl");
    let here = folder.path();
    let json = hlslsmith(here, &["reduce", "big.hlsl", "--test", "tool", "--json"]).exits(0).json();
    assert_eq!((read(here, "big.reduced.hlsl").as_str(), read(here, "big.hlsl").as_str()), (REDUCED, SHADER));
    let counts = ["bytes_before", "bytes_after", "tests"].map(|key| json[key].as_u64().unwrap() as usize);
    assert_eq!(counts, [SHADER.len(), REDUCED.len(), read(here, "runs").len()]);
    assert!(json["seconds"].is_number());

    hlslsmith(here, &["reduce", "big.hlsl", "--test", "tool"]).exits(0);
    assert_eq!(read(here, "big.reduced-2.hlsl"), REDUCED, "an earlier result is not overwritten");
}

#[test]
fn a_pasted_command_keeps_its_own_crash() {
    let crash = |word, what| {
        format!("grep -q {word} \"$1\" && echo \"x.cpp:1: void f(): Assertion \\`{what}' failed.\" >&2 && exit 134")
    };
    let folder = folder(SHADER, &format!("{}\n{}\nexit 0", crash("reversebits", "first"), crash("main", "second")));
    let run =
        hlslsmith(folder.path(), &["reduce", "big.hlsl", "-o", "small.hlsl", "--", "./tool", "big.hlsl"]).exits(0);
    assert!(run.stderr.starts_with("keeping crash: SIGABRT: assertion `first`"), "{}", run.stderr);
    assert_eq!(read(folder.path(), "small.hlsl"), REDUCED);
}

#[test]
fn includes_are_folded_in_by_the_compiler() {
    // Only this compiler's preprocessor knows what `ITS_OWN` stands for.
    let script = r#"case " $*" in *" -P"*) for last; do :; done; { echo '#line 1 "/secret/folder"'; cat inc/a.h; sed '/#include/d; s/ITS_OWN/reversebits/' big.hlsl; } > "$last"; exit 0;; esac
grep -q 'ITS_OWN\|reversebits' "$3" && echo 'error: not implemented' && exit 1; exit 0"#;
    let folder = folder("#include <a.h>\n[numthreads(1, 1, 1)] void main() { secret[0] = ITS_OWN(3); }\n", script);
    std::fs::create_dir(folder.path().join("inc")).unwrap();
    std::fs::write(folder.path().join("inc/a.h"), "RWStructuredBuffer<uint> secret;\n").unwrap();
    hlslsmith(folder.path(), &["reduce", "big.hlsl", "--", "./tool", "-T", "cs_6_6", "big.hlsl", "-I", "inc"]).exits(0);
    assert_eq!(read(folder.path(), "big.reduced.hlsl"), REDUCED);
}

#[test]
fn wrong_code_stays_wrong_and_defined() {
    // This compiler takes `max` for `min`.
    let script = format!(
        "sed 's/max(/min(/' \"$1\" > \"$2.hlsl\"; exec '{}' compile -T cs_6_6 -spirv \"$2.hlsl\" -Fo \"$2\"",
        env!("CARGO_BIN_EXE_hlslsmith")
    );
    let folder = folder(&SHADER.replace("countbits(a)", "max(a, 5u)"), &script);
    let here = folder.path();
    std::fs::write(here.join("hlslsmith.toml"), "[target.faulty]\ncommand = [\"./tool\", \"{input}\", \"{output}\"]\n")
        .unwrap();
    hlslsmith(here, &["reduce", "big.hlsl", "--target", "faulty", "-o", "small.hlsl"]).exits(0);
    let small = read(here, "small.hlsl");
    assert!(small.contains("max(") && small.lines().count() == 3, "{small}");
    hlslsmith(here, &["check", "small.hlsl"]).exits(0);
    assert_eq!(
        hlslsmith(here, &["check", "small.hlsl", "--target", "faulty", "--json"]).exits(1).json()["verdict"],
        "wrong-code"
    );
}

#[test]
fn what_cannot_be_reduced_gets_a_reason_and_no_file() {
    let folder = folder(SHADER, "[ $# = 1 ] || { echo 'error: no such flag'; exit 3; }");
    for (args, reason) in [
        (&["--target", "builtin"][..], "does not fail on builtin"),
        (&["--test", "tool"], "is not interesting"),
        (&["--test", "absent"], "cannot run `absent`"),
        (&["--", "./tool", "big.hlsl"], "the command does not fail"),
        (&["--", "./tool", "big.hlsl", "--typo"], "fails in the same way on an empty file"),
        (&["--", "./tool", "other.hlsl"], "does not name `big.hlsl`"),
        (&["--test", "tool", "-o", "./big.hlsl"], "is never overwritten"),
        (&["--test", "tool", "-o", "absent/small.hlsl"], "cannot write"),
    ] {
        let run = hlslsmith(folder.path(), &[&["reduce", "big.hlsl"], args].concat()).exits(2);
        assert!(run.stderr.contains(reason), "{}", run.stderr);
    }
    assert!(!folder.path().join("big.reduced.hlsl").exists());
    assert_eq!(read(folder.path(), "big.hlsl"), SHADER);
}

#[test]
fn the_best_so_far_survives_ctrl_c() {
    let folder = folder(SHADER, "grep -q firstbitlow big.hlsl || sleep 60; grep -q reversebits big.hlsl");
    let here = folder.path();
    let mut reduce = command(here);
    let mut child = reduce
        .args(["reduce", "big.hlsl", "--test", "tool", "-j1"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let start = Instant::now();
    while ["", SHADER].contains(&read(here, "big.reduced.hlsl").as_str()) && start.elapsed() < Duration::from_secs(50) {
        std::thread::sleep(Duration::from_millis(20));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
    let best = read(here, "big.reduced.hlsl");
    assert!(best.contains("reversebits") && !best.contains("Secret Studio"), "{best}");
}

#[test]
fn a_hang_is_reduced_like_any_failure() {
    let folder = folder(SHADER, "grep -q reversebits \"$1\" && exec sleep 600; exit 0");
    let arguments = ["reduce", "big.hlsl", "--timeout", "500ms", "--", "./tool", "big.hlsl"];
    assert!(hlslsmith(folder.path(), &arguments).exits(0).stderr.starts_with("keeping hang"));
    assert_eq!(read(folder.path(), "big.reduced.hlsl"), REDUCED);
}

#[test]
fn two_thousand_lines_of_a_pixel_shader_with_includes_come_down_to_a_few() {
    let mut shader = String::from("#include \"secret.h\"\nfloat4 secret0(float2 uv) { return secretTint; }\n");
    for index in 1..=260 {
        let (before, trigger) =
            (index - 1, if index == 111 { "b += secretMap.GatherRed(secretSampler, uv);" } else { "" });
        shader += &format!(
            "float4 secret{index}(float2 uv) {{\n  float4 a = secret{before}(uv * {index});\n  float4 b = FETCH(a.xy);\n  \
             if (b.a > 0.5) {{ // secret\n    b *= secretGain; {trigger}\n  }}\n  return lerp(a, b, 0.5);\n}}\n"
        );
    }
    shader += "float4 main(float2 uv : SECRET_UV) : SV_Target { return secret260(uv); }\n";
    assert!(shader.lines().count() > 2_000);
    let script = "for last; do :; done; grep -q 'GatherRed *(' \"$last\" && echo \"x.cpp:1: void f(): Assertion \\`no' failed.\" && exit 134; exit 0";
    let folder = folder(&shader, script);
    let include = "Texture2D<float4> secretMap;\nSamplerState secretSampler;\n#define FETCH(at) secretMap.Sample(secretSampler, at)\n\
                   cbuffer Secrets { float secretGain; float4 secretTint; };\n";
    std::fs::create_dir(folder.path().join("inc")).unwrap();
    std::fs::write(folder.path().join("inc/secret.h"), include).unwrap();
    hlslsmith(folder.path(), &["reduce", "big.hlsl", "--", "./tool", "-I", "inc", "big.hlsl"]).exits(0);
    let small = read(folder.path(), "big.reduced.hlsl");
    assert!(
        small.contains("GatherRed") && small.lines().count() < 15 && !small.to_lowercase().contains("secret"),
        "{small}"
    );
}

#[test]
fn the_offsets_of_a_block_go_together_or_not_at_all() {
    let shader = "cbuffer B { uint late : packoffset(c1); uint early : packoffset(c0); };\nRWStructuredBuffer<uint> sink;\n\
                  [numthreads(1, 1, 1)] void main() { sink[0] = late + early; }\n";
    let folder = folder(shader, "grep -q 'packoffset(c0)' big.hlsl && grep -q late big.hlsl");
    hlslsmith(folder.path(), &["reduce", "big.hlsl", "--test", "tool"]).exits(0);
    assert_eq!(read(folder.path(), "big.reduced.hlsl").matches("packoffset").count(), 2);
}
