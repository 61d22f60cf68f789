//! Lets an instrumented library find the callbacks in `src/worker.rs`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).is_ok_and(|it| it == value);
    if is("OS", "linux") && is("ARCH", "x86_64") {
        for callback in ["8bit_counters_init", "pcs_init"] {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=__sanitizer_cov_{callback}");
        }
    }
}
