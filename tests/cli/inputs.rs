//! Files as people save them, and files that no one should.

use std::fs;

use crate::check::CASE;
use crate::support::{Run, command, hlslsmith};

fn shader(declarations: &str, statements: &str) -> Vec<u8> {
    let main = format!("[numthreads(1, 1, 1)] void main() {{ {statements} }}");
    format!("{declarations}\n[[vk::binding(0)]] RWStructuredBuffer<uint> result;\n{main}\n").into_bytes()
}

#[test]
fn a_shader_means_the_same_however_it_is_saved() {
    let text = format!("// Größe\n{CASE}// hlslsmith: expect result = [0, 7]\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let forms: [(&str, Vec<u8>); 8] = [
        ("clean", text.clone().into()),
        ("crlf", text.replace('\n', "\r\n").into()),
        ("byte order mark", format!("\u{feff}{}", &text[text.find("// hlslsmith").unwrap()..]).into()),
        ("utf-16 le", utf16(u16::to_le_bytes)),
        ("utf-16 be", utf16(u16::to_be_bytes)),
        ("latin-1", text.chars().map(|letter| letter as u8).collect()),
        ("tabs", text.replace(' ', "\t").into()),
        ("no last newline", text.trim_end().into()),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (form, bytes) in forms {
        let name = format!("{form} copy.hlsl");
        fs::write(folder.path().join(&name), bytes).unwrap();
        let row = hlslsmith(folder.path(), &["check", &name, "--json"]).exits(0).json();
        assert_eq!(row["verdict"], "pass", "{form}");
    }
}

#[test]
fn run_refuses_what_has_no_end_and_says_why() {
    let doubling: String = (1..=60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let parentheses = format!("result[0] = {}1{};", "(".repeat(100_000), ")".repeat(100_000));
    let files = [
        (shader("", &parentheses), "limit"),
        (shader(&format!("#define M0 ;\n{doubling}"), "M60"), "limit"),
        (shader("#include \"case.hlsl\"", ""), "limit"),
        (shader("static uint huge[2000000000];", "result[0] = huge[1];"), "limit"),
        (shader("", "while (true) result[0]++;"), "limit"),
        ((0..=255).cycle().take(4096).collect(), "binary"),
        (Vec::new(), "no entry point"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (bytes, reason) in files {
        fs::write(folder.path().join("case.hlsl"), bytes).unwrap();
        let mut run = command(folder.path());
        if cfg!(target_os = "linux") {
            // Under a cap of 2 GiB, as on a machine with many cores.
            let program = run.get_program().to_owned();
            run = std::process::Command::new("sh");
            run.args(["-c", "ulimit -v 2097152 && exec \"$0\" \"$@\""]).arg(program);
            run.current_dir(folder.path()).env("RAYON_NUM_THREADS", "64");
        }
        let run = Run::of(run.args(["run", "case.hlsl"])).exits(2);
        assert!(format!("{}{}", run.stdout, run.stderr).contains(reason), "{reason}: {run:?}");
    }
}
