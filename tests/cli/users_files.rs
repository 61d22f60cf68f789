//! Nothing of the user's is lost or overwritten, and someone else's findings folder is only data.

use std::fs;
use std::process::Stdio;

use hlslsmith_testing::needs;
use serde_json::{Value, json};

use crate::check::CASE;
use crate::stand_in::{Bench, await_end_of, await_that, write_program, write_script};
use crate::support::{Run, copy_folder};

const CRASH: &str = "echo 'LLVM ERROR: cannot select'; exit 1";

/// Writes to whichever argument names `mine.txt`, as a compiler would to an output, and crashes on the trigger.
fn bench_that_writes() -> Bench {
    let bench = Bench::new(":");
    let write = "case $* in *mine.txt*) echo theirs > mine.txt;; esac";
    write_script(&bench.file("cc"), &format!("{write}\ngrep -q trigger \"$input\" && {{ {CRASH}; }}\nexit 0"));
    bench.write("mine.txt", "mine");
    bench
}

#[test]
fn a_pasted_command_writes_none_of_its_outputs() {
    let bench = bench_that_writes();
    // A directive makes the reduction run the command's preprocessor too.
    bench.write("case.hlsl", format!("#define UNUSED\n{CASE}"));
    for name in ["dxc", "glslang", "slangc"] {
        fs::copy(bench.file("cc"), bench.file(name)).unwrap();
    }
    let dxc = [
        "-Fcmine.txt",
        "/Fc mine.txt",
        "-Fh mine.txt",
        "-Fe mine.txt",
        "-MD -MF mine.txt",
        "/Fomine.txt",
        "-Fre mine.txt",
    ];
    let dxc = dxc.into_iter().flat_map(|flag| ["./dxc", "./cc"].map(|program| format!("{program} -T cs_6_6 {flag}")));
    let others = ["./glslang -D -V --depfile mine.txt", "./slangc -target spirv -reflection-json mine.txt"];
    for command in dxc.chain(others.map(String::from)) {
        bench.run(&format!("reduce case.hlsl -o small.hlsl --tests 3 -- {command} case.hlsl")).exits(0);
        assert_eq!(bench.read("mine.txt"), "mine", "{command}");
    }
}

#[needs("glslang")]
fn glslang_s_depfile_is_left_alone() {
    let bench = bench_that_writes();
    bench.write("case.hlsl", CASE.replace("+ 3", "+ absent"));
    bench.run("reduce case.hlsl -- glslang -D -V -S comp -e main --depfile mine.txt case.hlsl").exits(0);
    assert_eq!(bench.read("mine.txt"), "mine");
}

#[test]
fn no_include_is_taken_as_the_output_of_a_reduction() {
    let bench = Bench::new(CRASH);
    bench.write("case.hlsl", format!("#include \"near.hlsli\"\n#if 0\n#include \"unused.hlsli\"\n#endif\n{CASE}"));
    let files =
        [("near.hlsli", "#include \"far.hlsli\"\n"), ("lib/far.hlsli", "// far\n"), ("unused.hlsli", "// unused\n")];
    files.iter().for_each(|(name, text)| bench.write(name, text));
    for (name, text) in files {
        for way in ["--target dxc=./cc --flag=-Ilib", "-- ./cc -T cs_6_6 /I lib case.hlsl"] {
            let run = bench.run(&format!("reduce case.hlsl -o {name} {way}")).exits(2);
            assert!(run.stderr.contains("is an input") && bench.read(name) == text, "{name} {way}: {run:?}");
        }
    }
}

fn crash_row() -> Value {
    json!({ "verdict": "crash", "signature": "LLVM ERROR: cannot select" })
}

fn files_in(bench: &Bench, folder: &str) -> Vec<String> {
    let walk = walkdir::WalkDir::new(bench.file(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    walk.filter(|entry| entry.file_type().is_file()).map(|entry| fs::read_to_string(entry.path()).unwrap()).collect()
}

#[test]
fn a_merge_keeps_what_both_sides_added_to_one_finding() {
    let bench = Bench::new(CRASH);
    for side in ["a", "b"] {
        let changes = json!({ "owner": format!("owner in {side}"), format!("only_{side}"): true });
        bench.store(&format!("{side}/bug"), &crash_row(), changes);
        bench.write(&format!("{side}/bug/notes.txt"), format!("notes in {side}"));
        bench.write(&format!("{side}/bug/logs/{side}.log"), format!("log in {side}"));
    }
    let merged = |line: &str| {
        assert_eq!(bench.run(line).exits(1).findings().len(), 1);
        files_in(&bench, "all/bug")
    };
    let first = merged("merge a b --out all --json");
    for part in ["owner in a", "owner in b", "only_a", "only_b", "notes in a", "notes in b", "log in a", "log in b"] {
        assert!(first.iter().any(|text| text.contains(part)), "{part} is lost: {first:#?}");
    }
    assert_eq!(merged("merge b a --out all --json"), first);
    bench.write("b/bug/notes.txt", "later notes");
    let later = merged("merge a b --out all --json");
    assert!(later.contains(&"later notes".into()) && first.iter().all(|text| later.contains(text)), "{later:#?}");
}

#[test]
fn a_write_that_fails_half_way_leaves_the_folder_as_it_was() {
    let bench = Bench::new(CRASH);
    bench.store("ours/bug", &crash_row(), json!({}));
    bench.store("theirs/bug", &crash_row(), json!({ "notes": "long ".repeat(2000) }));
    bench.run("merge ours --out ours").exits(1);
    let before = files_in(&bench, "ours");
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 4; exec \"$0\" merge theirs --out ours",
        env!("CARGO_BIN_EXE_hlslsmith"),
    ]);
    assert!(Run::of(limited.current_dir(bench.path())).exits(2).stderr.contains("cannot write"));
    assert_eq!(files_in(&bench, "ours"), before);
}

#[test]
fn a_finding_cannot_name_an_output() {
    let bench = bench_that_writes();
    for flags in [json!(["-Fc", "mine.txt"]), json!(["/Fhmine.txt"]), json!(["-Fc mine.txt"])] {
        bench.store("theirs/bug", &crash_row(), json!({ "flags": flags }));
        bench.run("check theirs --target dxc=./cc").exits(1);
    }
    for flags in [json!(["@mine.txt"]), json!(["-Xclang", "mine.txt"]), json!(["--unknown=mine.txt"])] {
        bench.store("theirs/bug", &crash_row(), json!({ "flags": flags }));
        assert!(bench.run("check theirs --target dxc=./cc").exits(2).stderr.contains("give its flags with --flag"));
    }
    bench.write("case.hlsl", format!("// hlslsmith: flags -Fc mine.txt\n{CASE}"));
    bench.store("theirs/bug", &crash_row(), json!({}));
    bench.run("check theirs --target dxc=./cc");
    assert_eq!(bench.read("mine.txt"), "mine");
}

#[test]
fn a_finding_cannot_name_a_program() {
    let bench = Bench::new(CRASH);
    let script = bench.file("theirs/bug/script");
    bench.store("theirs/bug", &crash_row(), json!({ "target": format!("dxc={}", script.display()) }));
    write_program(&script, &format!("#!/bin/sh\ntouch '{}'", bench.file("ran").display()));
    assert!(bench.run("check theirs/bug --bisect").exits(125).stderr.contains("--target"));
    bench.run("check theirs/bug --bisect --target dxc=./cc").exits(1);

    bench.store("theirs/bug", &crash_row(), json!({ "target": "dxc" }));
    bench.write("theirs/bug/hlslsmith.toml", "[target.dxc]\npath = 'script'");
    Run::of(bench.command("check . --bisect").current_dir(bench.file("theirs/bug")).env("DXC", bench.file("cc")))
        .exits(1);
    assert!(!bench.file("ran").exists());
}

#[test]
fn no_link_in_a_finding_is_followed() {
    let bench = Bench::new(CRASH);
    bench.write("private/key.txt", "a secret");
    bench.store("theirs/bug", &crash_row(), json!({}));
    fs::remove_file(bench.file("theirs/bug/case.hlsl")).unwrap();
    for (link, target) in [("notes.txt", "private/key.txt"), ("case.hlsl", "private/key.txt"), ("logs", "private")] {
        std::os::unix::fs::symlink(bench.file(target), bench.file("theirs/bug").join(link)).unwrap();
    }
    assert!(bench.run("merge theirs --out ours").exits(1).stderr.contains("is a link"));
    bench.run("report theirs --out ours/page.html").exits(0);
    assert!(files_in(&bench, "ours").iter().all(|text| !text.contains("a secret")));
    assert!(bench.run("check theirs --target dxc=./cc").exits(2).stderr.contains("symbolic link"));
}

#[test]
fn a_hanging_compiler_ends_when_hlslsmith_is_killed() {
    let bench = Bench::new("sleep 600 & echo $! > new; mv new child; wait");
    let mut hlslsmith =
        bench.command("check case.hlsl --target dxc=./cc --timeout 10m").stdout(Stdio::null()).spawn().unwrap();
    await_that("the compiler started", || bench.file("child").exists());
    hlslsmith.kill().unwrap();
    hlslsmith.wait().unwrap();
    await_end_of(&bench.read("child"));
}

#[test]
fn what_a_compiler_prints_drives_neither_a_terminal_nor_a_ci_service() {
    let bench = Bench::new(":");
    let print = r"printf 'LLVM ERROR: \033[2Jbad\000node \033]0;title\007\n::error::injected\n##[error]too\n'";
    write_script(
        &bench.file("cc"),
        &format!("grep -qE 'trigger|switch' \"$input\" && {{ {print}; exit 1; }}\ncompile"),
    );
    let fuzz = bench.run("fuzz --target dxc=./cc --cases 1 --seed 1 --summary summary.md").exits(1);
    let check = bench.run("check case.hlsl --target dxc=./cc").exits(1);
    let reduce = bench.run("reduce case.hlsl --target dxc=./cc --tests 1").exits(0);
    let dir = bench.run("merge findings --out findings --json").findings()[0]["dir"].as_str().unwrap().to_owned();
    copy_folder(&bench.file(&dir), &bench.file("one"));
    bench.run("report findings").exits(0);
    let files = ["summary.md", "one/report.md", "findings/index.html"].map(|name| bench.read(name));
    for text in files.into_iter().chain([fuzz, check, reduce].map(|run| run.stdout + &run.stderr)) {
        assert!(text.contains("bad"), "{text}");
        assert!(
            !text.contains(['\x1b', '\0', '\x07']) && !text.contains("::error::") && !text.contains("##["),
            "{text:?}"
        );
    }
}
