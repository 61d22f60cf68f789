use hlslsmith::{Campaign, Shader};

/// Your compiler goes here: it takes `shader.source()`, `shader.profile()` and `shader.flags()`, and gives SPIR-V
/// words or its diagnostics. This one is hlslsmith's own with a bug put in: it cannot bear a `switch`.
fn compile(shader: &Shader) -> Result<Vec<u32>, String> {
    assert!(!shader.source().contains("switch"), "cannot lower this statement");
    shader.compile_with_builtin()
}

fn main() -> Result<(), hlslsmith::Error> {
    let findings = Campaign::new("my-compiler", compile).cases(200).out("findings").run()?;
    for finding in &findings {
        println!("{finding}");
    }
    Ok(())
}
