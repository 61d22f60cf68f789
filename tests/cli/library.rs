//! The library, as a compiler's own tests would use it.

use hlslsmith::{Campaign, Shader};

#[test]
fn finds_and_reduces_a_panic_in_a_compiler_in_this_process() {
    let compile = |shader: &Shader| {
        assert!(!shader.source().contains("switch"), "cannot lower this statement");
        shader.compile_with_builtin()
    };
    let out = tempfile::tempdir().unwrap();
    let findings = Campaign::new("mine", compile).cases(20).seed(1).jobs(2).out(out.path()).run().unwrap();
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!(finding.verdict(), "crash");
    assert!(finding.signature().contains("cannot lower this statement"), "{finding}");
    let case = std::fs::read_to_string(finding.dir().join("case.hlsl")).unwrap();
    assert!(case.contains("switch") && case.lines().count() <= 12, "{case}");
}

#[test]
fn a_compiler_that_compiles_nothing_is_an_error() {
    let out = tempfile::tempdir().unwrap();
    let error = Campaign::new("mine", |_| Err("case.hlsl:1:1: error: no".into())).out(out.path()).run().unwrap_err();
    assert!(error.to_string().contains("refuses even the plainest shader"), "{error}");
}
