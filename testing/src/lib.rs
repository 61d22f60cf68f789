//! Makes a test that lacks its outside tool show as ignored. Tools are looked for when the test is compiled, and again
//! whenever `DXC`, `CI` or `HLSLSMITH_TOOLS` changes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro::{TokenStream, TokenTree};

/// Takes the place of `#[test]`, with a string for each need:
///
/// - `"dxc"`: the compiler that `DXC` names;
/// - `"lavapipe"`, or the name of a program that `hlslsmith setup` installs;
/// - `"chromium"`, `"gdb"`, `"git"`, `"lit"` or `"FileCheck"`, on `PATH`;
/// - a program and a version, as in `"glslang 16.6"`;
/// - a path from the repository's root, which starts with `../`.
///
/// Where `CI` is set, a test that needs a plain tool other than DXC is never ignored, and so fails without it.
#[proc_macro_attribute]
pub fn needs(list: TokenStream, test: TokenStream) -> TokenStream {
    let literals = list.into_iter().filter(|token| matches!(token, TokenTree::Literal(_)));
    let missing: Vec<String> =
        literals.map(|need| need.to_string().replace('"', "")).filter(|need| !counts_as_met(need)).collect();
    let ignore =
        if missing.is_empty() { String::new() } else { format!("#[ignore = \"needs {}\"]", missing.join(", ")) };
    let tracked =
        r#"const _: [Option<&str>; 3] = [option_env!("DXC"), option_env!("CI"), option_env!("HLSLSMITH_TOOLS")];"#;
    let mut tokens: TokenStream = format!("{tracked} #[test] {ignore}").parse().expect("it is Rust");
    tokens.extend(test);
    tokens
}

/// The folders that hold the programs which `hlslsmith setup` installs, as an array of strings.
#[proc_macro]
pub fn tool_folders(_: TokenStream) -> TokenStream {
    format!("{:?}", program_folders()).parse().expect("it is Rust")
}

/// A DXC that is built from source gives its commit, and not the number of its release.
const UNNUMBERED: [(&str, &str); 1] = [("1.9.2607", "0d3ee6b5")];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in the workspace")
}

fn program_folders() -> [PathBuf; 3] {
    let tools = env::var_os("HLSLSMITH_TOOLS").map_or_else(|| repository().join(".hlslsmith"), Into::into);
    ["env/bin", ".pixi/envs/default/bin", "slang/slangtorch/bin"].map(|folder| tools.join(folder))
}

fn program(name: &str) -> Option<PathBuf> {
    match name {
        "dxc" => which::which(env::var_os("DXC")?).ok(),
        "chromium" => ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok()),
        "FileCheck" => {
            let versioned = (14..30).map(|version| format!("{name}-{version}"));
            [name.to_owned()].into_iter().chain(versioned).find_map(|name| which::which(name).ok())
        }
        "gdb" | "git" | "lit" => which::which(name).ok(),
        _ => which::which_in(name, env::join_paths(program_folders()).ok(), ".").ok(),
    }
}

fn counts_as_met(need: &str) -> bool {
    match need.split_once(' ') {
        Some((name, version)) => program(name).is_some_and(|path| {
            let printed = Command::new(path).arg(if name == "slangc" { "-v" } else { "--version" }).output();
            printed.is_ok_and(|output| {
                let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
                text.contains(version)
                    || UNNUMBERED.iter().any(|&(release, commit)| release == version && text.contains(commit))
            })
        }),
        None if need.starts_with("../") => repository().join(need).exists(),
        None if need != "dxc" && env::var_os("CI").is_some() => true,
        None if need == "lavapipe" => program_folders().iter().any(|bin| bin.join("../share/vulkan/icd.d").is_dir()),
        None => program(need).is_some(),
    }
}
