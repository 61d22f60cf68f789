//! The type checker: HLSL in; a program, or an error, out.

mod accepted;
mod faults;
mod features;
mod limits;
mod refused;
mod stages;

use hlslsmith_hlsl::Rejection;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Sources;

/// Declarations, and the statements of `main`.
type Snippet = (&'static str, &'static str);

fn shader((declarations, statements): (&str, &str)) -> String {
    format!(
        "[[vk::binding(0)]] RWStructuredBuffer<uint> result;\n{declarations}\n\
         [numthreads(1, 1, 1)]\nvoid main() {{\n{statements}\n}}\n"
    )
}

fn analyze_with(text: &str, options: &Options) -> (Sources, Result<Program, Rejection>) {
    let mut sources = Sources::new("case.hlsl", text);
    let result = hlslsmith_hlsl::analyze(&mut sources, options);
    (sources, result)
}

fn analyze(text: &str) -> (Sources, Result<Program, Rejection>) {
    analyze_with(text, &Options::default())
}

fn program(text: &str) -> Program {
    let (sources, result) = analyze(text);
    result.unwrap_or_else(|rejection| panic!("{text}\n{}", rejection.errors[0].render(&sources, false)))
}

/// The snippets on which DXC's front end does not do as `accepts` says.
fn dxc_disagrees(snippets: impl Iterator<Item = Snippet>, accepts: bool) -> Vec<String> {
    let dxc = std::env::var_os("DXC").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("case.hlsl");
    let disagreement = |snippet: Snippet| {
        std::fs::write(&file, shader(snippet)).unwrap();
        let flags = ["-T", "cs_6_6", "-spirv", "-fspv-target-env=vulkan1.3", "-fcgl", "-Vd"];
        let output = std::process::Command::new(&dxc).args(flags).arg(&file).output().unwrap();
        (output.status.success() != accepts)
            .then(|| format!("{snippet:?}\n{}", String::from_utf8_lossy(&output.stderr)))
    };
    snippets.filter_map(disagreement).collect()
}
