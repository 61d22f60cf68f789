//! Lists the cases of `corpus/found` for the catalogue, and lets an instrumented library find the callbacks in
//! `src/worker.rs`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let is = |name: &str, value: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).is_ok_and(|it| it == value);
    if is("OS", "linux") && is("ARCH", "x86_64") {
        for callback in ["8bit_counters_init", "pcs_init"] {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=__sanitizer_cov_{callback}");
        }
    }
    list_found()
}

fn list_found() -> io::Result<()> {
    println!("cargo::rerun-if-changed=corpus/found");
    let folder = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let mut rows = String::new();
    for compiler in sorted(&folder("CARGO_MANIFEST_DIR").join("corpus/found"))?.into_iter().filter(|it| it.is_dir()) {
        for case in sorted(&compiler)?.into_iter().filter(|path| path.extension().is_some_and(|it| it == "hlsl")) {
            let [kind, name] = [&compiler, &case].map(|path| path.file_stem().unwrap_or_default());
            rows += &format!("({kind:?}, {name:?}, include_str!({case:?})),\n");
        }
    }
    fs::write(folder("OUT_DIR").join("found.rs"), format!("&[{rows}]"))
}

fn sorted(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
