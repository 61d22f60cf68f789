//! The outside tools. Each function gives `None` where its tool is missing, which fails the test in CI.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use hlslsmith_spirv::Environment;

pub fn missing<T>(what: &str) -> Option<T> {
    assert!(env::var_os("CI").is_none(), "{what} is missing");
    eprintln!("not run: {what} is missing");
    None
}

/// `spirv-val` is found through `SPIRV_VAL` or on the path, and so on.
pub fn find(name: &str) -> Option<PathBuf> {
    let named = env::var_os(name.to_uppercase().replace('-', "_")).map(PathBuf::from);
    named.or_else(|| which::which(name).ok()).or_else(|| missing(name))
}

/// Runs a tool on one file. Returns how it ended, and the file `out` if it wrote one.
fn run(tool: &Path, arguments: &[&str], name: &str, contents: &[u8]) -> (Output, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    let output = Command::new(tool).current_dir(folder.path()).args(arguments).arg(name).output().unwrap();
    (output, fs::read(folder.path().join("out")).unwrap_or_default())
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub fn translate(tool: &Path, arguments: &[&str], name: &str, contents: &[u8]) -> Vec<u8> {
    let (output, module) = run(tool, arguments, name, contents);
    assert!(output.status.success(), "{} failed on {name}: {}", tool.display(), said(&output));
    module
}

/// The name's extension gives the stage.
pub fn glsl(name: &str, source: &str, vulkan: &str) -> Option<Vec<u8>> {
    Some(translate(&find("glslang")?, &["-V", "--target-env", vulkan, "-o", "out"], name, source.as_bytes()))
}

pub fn hlsl(source: &str) -> Option<Vec<u8>> {
    let arguments = ["-D", "-V", "-Od", "--target-env", "vulkan1.3", "-S", "comp", "-e", "main", "-o", "out"];
    Some(translate(&find("glslang")?, &arguments, "case.hlsl", source.as_bytes()))
}

pub fn assemble(text: &str) -> Option<Vec<u8>> {
    Some(translate(&find("spirv-as")?, &["--target-env", "vulkan1.3", "-o", "out"], "case.spvasm", text.as_bytes()))
}

pub fn optimise(module: &[u8], passes: &[&str]) -> Option<Vec<u8>> {
    Some(translate(&find("spirv-opt")?, &[passes, &["-o", "out"]].concat(), "case.spv", module))
}

/// `spirv-val`'s complaint, if it has one. `None` also where it crashes.
pub fn spirv_val(tool: &Path, module: &[u8], environment: &Environment) -> Option<Result<(), String>> {
    let (output, _) = run(tool, &environment.spirv_val_arguments(), "case.spv", module);
    output.status.code().map(|code| if code == 0 { Ok(()) } else { Err(said(&output)) })
}
