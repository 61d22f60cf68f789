//! Lists the cases of `corpus/found` for the catalogue in `src/report/catalogue.rs`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn main() -> io::Result<()> {
    let folder = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let found = folder("CARGO_MANIFEST_DIR").join("../corpus/found");
    println!("cargo::rerun-if-changed={}", found.display());
    let mut rows = String::new();
    for compiler in sorted(&found)?.into_iter().filter(|path| path.is_dir()) {
        for case in sorted(&compiler)?.into_iter().filter(|path| path.extension().is_some_and(|it| it == "hlsl")) {
            let [kind, name] = [&compiler, &case].map(|path| path.file_stem().unwrap_or_default());
            rows += &format!("({kind:?}, {name:?}, include_str!({case:?})),\n");
        }
    }
    fs::write(folder("OUT_DIR").join("found.rs"), format!("&[{rows}]"))
}
