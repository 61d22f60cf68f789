//! The page of `report`, in a browser.

use std::fs;
use std::path::Path;
use std::process::Command;

use hlslsmith_testing::needs;
use serde_json::{Value, json};

use crate::report::{edit_a_finding, with_old_findings};
use crate::support::{Run, words};

/// What the body of an async function gives, which a page beside `old/index.html` runs once that has loaded in a frame.
/// It has `page`, the frame's document, and `choose` and `titles`.
fn in_browser(folder: &Path, body: &str) -> Value {
    let driver = format!(
        r#"<!DOCTYPE html><meta charset="utf-8"><iframe src="old/index.html"></iframe><pre></pre><script>
        onload = async () => {{
          const page = frames[0].document;
          const titles = () => [...page.querySelectorAll("article h3")].map(title => title.textContent);
          const choose = (id, value) => {{
            page.getElementById(id).value = value;
            page.getElementById(id).dispatchEvent(new Event("input", {{ bubbles: true }}));
            return titles();
          }};
          const result = await (async () => {{ {body} }})().catch(String);
          document.querySelector("pre").textContent = JSON.stringify(result).replace(/[<>&]/g, c => "\\u00" + c.charCodeAt(0).toString(16));
        }};</script>"#
    );
    fs::write(folder.join("driver.html"), driver).unwrap();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let browser = names.into_iter().find(|name| Command::new(name).arg("--version").output().is_ok());
    let mut command = Command::new(browser.unwrap());
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    command.args(["--disable-background-networking", "--disable-component-update"]);
    command.args(["--allow-file-access-from-files", "--virtual-time-budget=20000"]);
    // Chromium does not start as root with its sandbox on.
    #[cfg(unix)]
    command.args((std::os::unix::fs::MetadataExt::uid(&folder.metadata().unwrap()) == 0).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let page = Run::of(command.arg(folder.join("driver.html"))).exits(0).stdout;
    let result = page.split_once("<pre>").and_then(|(_, rest)| rest.split_once("</pre>")).expect("a page").0;
    serde_json::from_str(result).unwrap_or_else(|error| panic!("{error} in {page}"))
}

#[needs("chromium")]
fn it_sorts_filters_searches_and_copies_and_text_stays_text() {
    const MARKUP: &str = "</pre></script><!--<img src=x><script>document.title = 'ran'</script>";
    let folder = with_old_findings();
    edit_a_finding(folder.path(), |dir, finding| {
        (finding["detail"], finding["hits"]) = (json!(MARKUP), json!(99));
        fs::write(dir.join("case.hlsl"), MARKUP).unwrap();
    });
    words(folder.path(), "mark old/glslang-wrong-code-bb6978d7073c --filed https://example.org/7").exits(0);
    words(folder.path(), "report old").exits(0);
    let seen = in_browser(
        folder.path(),
        r#"const seen = { first: titles(), link: page.querySelector("b a").href, shader: page.querySelector("pre").textContent };
        seen.filtered = [choose("state", "filed"), choose("verdict", "crash"), choose("state", ""), choose("verdict", "")];
        seen.searched = [choose("search", "IMG ran"), choose("search", "no-such-word"), choose("search", "")];
        seen.sorted = [choose("order", "title"), choose("order", "hits")];
        frames[0].navigator.clipboard.writeText = async text => { seen.copied = text; };
        page.querySelectorAll("article button")[1].click();
        await new Promise(done => setTimeout(done, 100));
        seen.counts = ["img", "link", "[src]", "circle"].map(tag => page.querySelectorAll(tag).length);
        return { ...seen, title: page.title, button: page.querySelectorAll("article button")[1].textContent };"#,
    );
    // What has been filed comes last.
    let [crash, wrong] = [0, 1].map(|at| seen["first"][at].as_str().unwrap_or_else(|| panic!("{seen}")));
    assert!(wrong.starts_with("HLSL: ") && wrong.ends_with("is miscompiled"), "{seen:#}");
    assert_eq!(
        [&seen["link"], &seen["shader"], &seen["title"]],
        ["https://example.org/7", MARKUP, "hlslsmith findings (2)"]
    );
    assert_eq!(seen["filtered"], json!([[wrong], [], [crash], [crash, wrong]]));
    assert_eq!(seen["searched"], json!([[crash], [], [crash, wrong]]));
    assert_eq!(seen["sorted"], json!([[crash.min(wrong), crash.max(wrong)], [crash, wrong]]));
    let copied = seen["copied"].as_str().unwrap();
    assert!(
        copied.starts_with("# HLSL: ") && copied.contains("accepts no more reports") && copied.contains("```hlsl"),
        "{copied}"
    );
    assert_eq!((&seen["counts"], &seen["button"]), (&json!([0, 0, 0, 2]), &json!("Copied")));
}

#[needs("chromium")]
fn of_five_thousand_findings_it_makes_only_a_screenful() {
    let folder = with_old_findings();
    let model = fs::read(folder.path().join("old/glslang-crash-32b33055270e/finding.json")).unwrap();
    let mut finding: Value = serde_json::from_slice(&model).unwrap();
    for number in 0..4_998 {
        let dir = folder.path().join(format!("old/{number}"));
        (finding["id"], finding["signature"]) = (json!(number.to_string()), json!(format!("fault <{number}>")));
        finding["evidence"] = json!({});
        fs::create_dir(&dir).unwrap();
        fs::write(dir.join("finding.json"), finding.to_string()).unwrap();
        fs::write(dir.join("case.hlsl"), "void main() {}").unwrap();
    }
    words(folder.path(), "report old").exits(0);
    let seen = in_browser(
        folder.path(),
        r#"const seen = [page.getElementById("count").textContent, titles().length, page.querySelectorAll("*").length < 5000];
        page.getElementById("more").click();
        return [...seen, titles().length, choose("search", "<4321>").length];"#,
    );
    assert_eq!(seen, json!(["5000 of 5000", 50, true, 100, 1]));
}
