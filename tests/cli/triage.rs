//! `triage`, on folders that no experiment has been made in.

use serde_json::{Value, json};

use crate::stand_in::{Bench, write_script};
use crate::support::{copy_folder, repository};

const MAIN: &str = "RWStructuredBuffer<int> o;\n[numthreads(1, 1, 1)]\nvoid main() { BODY }\n";

/// A stand-in on which a subscript of a cast fails one of two assertions, and `abs` a third; and a record of each.
fn with_three_assertions() -> Bench {
    let bench = Bench::new(":");
    let bugs = [
        ("((int2x2)", "rows", "o[0] = ((int2x2)o[1])[0][0];"),
        ("((float2x2)", "floats", "o[0] = ((float2x2)1)[0].x;"),
        ("abs(", "sign", "abs(1);"),
    ];
    let fail = |(text, name, _): &(&str, &str, &str)| {
        format!(
            "grep -qF '{text}' \"$input\" && echo \"cc: {name}.cpp:1: void f(): Assertion \\`{name}' failed.\" && exit 134\n"
        )
    };
    write_script(&bench.file("cc"), &(bugs.iter().map(fail).collect::<String>() + "compile"));
    for (_, name, body) in bugs {
        bench.write("case.hlsl", MAIN.replace("BODY", body));
        let evidence = json!({ "output": format!("cc: {name}.cpp:1: void f(): Assertion `{name}' failed.") });
        bench.store(&format!("old/{name}"), &bench.gives("", "crash"), json!({ "id": name, "evidence": evidence }));
    }
    bench
}

fn column(rows: &[Value], key: &str) -> Vec<String> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| row["id"].to_string());
    rows.iter().map(|row| row[key].as_str().unwrap().into()).collect()
}

#[test]
fn two_assertions_are_two_bugs_until_one_repair_cures_both() {
    let bench = with_three_assertions();
    let cases = || ["floats", "rows", "sign"].map(|name| bench.read(&format!("old/{name}/case.hlsl")));
    let (before, run) = (cases(), bench.run("triage old --json").exits(0));
    assert_eq!(column(&run.rows(), "group"), ["floats", "rows", "sign"]);
    assert!(run.stderr.contains("no repair was tried on 3 cases") && !bench.file("old/campaigns.json").exists());

    let rows = bench.run("triage old --target dxc=./cc --json").exits(0).rows();
    let (groups, titles) = (column(&rows, "group"), column(&rows, "title"));
    assert!(groups[0] == groups[1] && groups[1] != groups[2], "{rows:#?}");
    assert_eq!(column(&rows, "reason")[0], "a plain equivalent of a subscript of a cast to a matrix ends each failure");
    assert_eq!(
        titles[1..],
        ["[SPIR-V] Subscript of a cast to a matrix fails an assertion in f", "[SPIR-V] `abs` fails an assertion in f"]
    );
    assert!(rows.iter().all(|row| row["priority"] == 3 && row["state"] == "open"), "{rows:#?}");
    assert_eq!(cases(), before);

    // What was found out is kept, and marks go by it.
    assert_eq!(bench.run("triage old --json").exits(0).rows(), rows);
    assert!(bench.run("mark old/rows --ignored").exits(0).stdout.contains("(2 cases)"));
    assert_eq!(column(&bench.run("triage old --json").rows(), "state"), ["ignored", "ignored", "open"]);
}

#[test]
fn the_catalogue_labels_a_finding_and_changes_no_exit_status() {
    let bench = Bench::new(":");
    let case = std::fs::read_to_string(repository("corpus/found/dxc/out-arguments-aliased.hlsl")).unwrap();
    bench.write("case.hlsl", case);
    let features = ["function", "out-parameter", "out-alias"];
    for (id, features) in [("alias", &features[..]), ("other", &["switch"])] {
        let row = json!({ "verdict": "wrong-code", "signature": format!("values differ with {id}") });
        bench.store(
            &format!("old/{id}"),
            &row,
            json!({ "id": id, "class": "values differ", "features": features, "needs": features }),
        );
    }
    let findings = bench.run("merge old --out new --json").exits(1).findings();
    let label = &findings[0]["catalogue"];
    assert_eq!(
        [&label["name"], &label["upstream"]],
        ["dxc/out-arguments-aliased", "https://github.com/microsoft/DirectXShaderCompiler/issues/5158"]
    );
    assert_eq!(
        json!([findings[0]["known"], findings[0]["priority"], findings[1]["catalogue"]]),
        json!([false, 1, null])
    );
}

#[test]
fn every_case_of_a_format_1_folder_gets_a_line() {
    let bench = Bench::with_six_bugs();
    copy_folder(&repository("tests/cli/format-1-variants"), &bench.file("old"));
    let stored = walkdir::WalkDir::new(bench.file("old"))
        .into_iter()
        .filter(|it| it.as_ref().unwrap().file_name() == "finding.json");
    let count = stored.count();
    for line in ["triage old --json", "triage old --target dxc=./cc --json"] {
        let rows = bench.run(line).exits(0).rows();
        assert_eq!(rows.len(), count);
        assert!(rows.iter().any(|row| row["dir"].as_str().unwrap().contains("variants")));
        assert!(
            column(&rows, "title").iter().all(|title| title.starts_with("[SPIR-V] ") && title.chars().count() <= 100)
        );
        assert!(rows.iter().all(|row| row["id"] == row["group"]), "{rows:#?}");
    }
}

#[test]
fn a_summary_shows_ten_findings_and_what_to_type_next() {
    let bench = Bench::new(":");
    for number in 0..12 {
        let row = json!({ "verdict": if number == 11 { "wrong-code" } else { "hang" }, "signature": format!("fault {number}") });
        bench.store(&format!("old/{number}"), &row, json!({ "id": number.to_string() }));
    }
    let text = bench.run("merge old --out new").exits(1).stdout;
    let titles = Vec::from_iter(text.lines().filter(|line| line.starts_with("  P")));
    assert_eq!((titles.len(), titles[0]), (10, "  P1 [SPIR-V] Plain shader is miscompiled (fault 11)"), "{text}");
    assert!(
        text.contains("and 2 more")
            && text.contains("hlslsmith triage new ")
            && text.contains("hlslsmith mark new/11 --filed"),
        "{text}"
    );
    assert_eq!(bench.run("triage new").exits(0).stdout.matches("\n  P").count(), 12);
}
