//! Writes docs/bugs-found.md from the cases in `corpus/found`: `cargo run -p hlslsmith-harness --example bugs_found`.

use std::fs;
use std::path::Path;

use hlslsmith_harness::report::CatalogueEntry;
use minijinja::{Environment, context};
use serde::Serialize;
use walkdir::WalkDir;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const PAGE: &str = "docs/bugs-found.md";

#[derive(Serialize)]
struct Row<'a> {
    kind: &'a str,
    name: &'a str,
    #[serde(flatten)]
    entry: CatalogueEntry<'a>,
}

fn main() -> Result<()> {
    Ok(fs::write(Path::new(REPOSITORY).join(PAGE), page()?)?)
}

fn page() -> Result<String> {
    let mut cases = Vec::new();
    for file in WalkDir::new(Path::new(REPOSITORY).join("corpus/found")).min_depth(2).sort_by_file_name() {
        let path = file?.into_path();
        cases.push((fs::read_to_string(&path)?, path));
    }
    let mut rows = cases.iter().map(|(text, path)| row(text, path)).collect::<Result<Vec<_>>>()?;
    // What is reported already needs no filing, and of all compilers DXC has the most users.
    rows.sort_by_key(|Row { kind, entry, .. }| {
        (entry.priority, entry.upstream.is_some() && !entry.is_only_like, *kind != "dxc", *kind != "dxil", *kind)
    });
    let (glslang, others): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.kind == "glslang");
    let mut environment = Environment::new();
    environment.set_keep_trailing_newline(true);
    environment.set_trim_blocks(true);
    Ok(environment.render_str(include_str!("page.md"), context! { glslang, others })?)
}

fn row<'a>(text: &'a str, path: &'a Path) -> Result<Row<'a>> {
    let stem = |path: &'a Path| path.file_stem()?.to_str();
    let row = || Some(Row { kind: stem(path.parent()?)?, name: stem(path)?, entry: CatalogueEntry::read(text)? });
    Ok(row().ok_or_else(|| format!("{} lacks one of the comments that a case starts with", path.display()))?)
}

#[test]
fn the_page_and_the_readme_say_what_the_folder_holds() {
    let read = |name| fs::read_to_string(Path::new(REPOSITORY).join(name)).unwrap();
    let page = page().unwrap();
    assert!(read(PAGE) == page, "run `cargo run -p hlslsmith-harness --example bugs_found`");
    let count = page.split_once(" confirmed bugs").and_then(|(before, _)| before.rsplit(' ').next()).unwrap();
    assert!(read("README.md").contains(&format!("[{count} confirmed bugs]")), "the README should say {count}");
}
