//! The outside tools.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use hlslsmith_spirv::Environment;

pub fn find(name: &str) -> PathBuf {
    let folders = env::join_paths(hlslsmith_testing::tool_folders!()).unwrap();
    which::which_in(name, Some(folders), ".").unwrap_or_else(|_| panic!("{name} is missing"))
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
pub fn glsl(name: &str, source: &str, vulkan: &str) -> Vec<u8> {
    translate(&find("glslang"), &["-V", "--target-env", vulkan, "-o", "out"], name, source.as_bytes())
}

pub fn hlsl(source: &str) -> Vec<u8> {
    let arguments = ["-D", "-V", "-Od", "--target-env", "vulkan1.3", "-S", "comp", "-e", "main", "-o", "out"];
    translate(&find("glslang"), &arguments, "case.hlsl", source.as_bytes())
}

pub fn assemble(text: &str) -> Vec<u8> {
    translate(&find("spirv-as"), &["--target-env", "vulkan1.3", "-o", "out"], "case.spvasm", text.as_bytes())
}

pub fn optimise(module: &[u8], passes: &[&str]) -> Vec<u8> {
    translate(&find("spirv-opt"), &[passes, &["-o", "out"]].concat(), "case.spv", module)
}

/// `spirv-val`'s complaint, if it has one. `None` also where it crashes.
pub fn spirv_val(tool: &Path, module: &[u8], environment: &Environment) -> Option<Result<(), String>> {
    let (output, _) = run(tool, &environment.spirv_val_arguments(), "case.spv", module);
    output.status.code().map(|code| if code == 0 { Ok(()) } else { Err(said(&output)) })
}
