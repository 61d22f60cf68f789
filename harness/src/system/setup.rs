//! Installs the outside tools that registries have: from conda-forge, and Slang from its makers' wheel on PyPI.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::platform;
use super::tools::{self, Lavapipe, Tool};

/// The packages, with the oldest versions that will do.
const PACKAGES: [(&str, &str); 3] = [("spirv-tools", ">=2025.1"), ("glslang", ">=15"), ("clang", ">=21")];
/// Not built for every platform, so a failure to install these loses nothing else.
const VULKAN_PACKAGES: [(&str, &str); 2] = [("mesa-lavapipe", ""), ("libvulkan-loader", "")];
const CONDA_INSTALLERS: [&str; 4] = ["micromamba", "mamba", "conda", "pixi"];
/// Older wheels claim to suit any system, and hold programs for Linux and Windows only.
const SLANG_WHEEL: &str = "slangtorch>=1.3.22";

/// A group of tools that is installed in one go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Compilers,
    Vulkan,
    Slang,
}

impl Part {
    pub const ALL: [Part; 3] = [Part::Compilers, Part::Vulkan, Part::Slang];

    pub fn name(self) -> &'static str {
        match self {
            Part::Compilers => "SPIRV-Tools, glslang and Clang",
            Part::Vulkan => "lavapipe and the Vulkan loader",
            Part::Slang => "Slang",
        }
    }

    /// What to do instead, on a system (as [`std::env::consts::OS`] names it) for which no registry has this part.
    pub fn alternative_on(self, system: &str) -> Option<&'static str> {
        match (self, system) {
            (Part::Slang, "macos") => Some("PyPI has none for macOS; install the Vulkan SDK, and set VULKAN_SDK"),
            _ => None,
        }
    }

    pub fn is_installed(self, folder: &Path) -> bool {
        let has = |tool: Tool| tool.installed_in(folder).is_some();
        match self {
            Part::Compilers => [Tool::SpirvVal, Tool::SpirvOpt, Tool::Glslang, Tool::Clang].into_iter().all(has),
            Part::Vulkan => Lavapipe::installed_in(folder).is_some(),
            Part::Slang => has(Tool::Slang),
        }
    }

    /// Installs it under `folder`. The installer's own output goes to standard error. An error says what to do.
    pub fn install(self, folder: &Path) -> Result<(), String> {
        match self {
            Part::Compilers => install_packages(folder, &PACKAGES),
            Part::Vulkan => install_packages(folder, &VULKAN_PACKAGES),
            Part::Slang => install_slang(folder),
        }?;
        if self.is_installed(folder) { Ok(()) } else { Err("the installer succeeded, but left no such files".into()) }
    }
}

/// Makes the folder, and hides it from Git wherever it is.
fn prepare(folder: &Path) -> Result<(), String> {
    let is_new = !folder.exists();
    let made = fs::create_dir_all(folder);
    made.and_then(|()| if is_new { fs::write(folder.join(".gitignore"), "*\n") } else { Ok(()) })
        .map_err(|error| format!("cannot create {}: {error}", folder.display()))
}

fn run(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{program} failed ({status}); its own message is above")),
        Err(error) => Err(format!("cannot run {program}: {error}")),
    }
}

fn first_on_path<'a>(names: &[&'a str]) -> Option<(&'a str, PathBuf)> {
    names.iter().find_map(|&name| Some((name, which::which(name).ok()?)))
}

fn install_packages(folder: &Path, packages: &[(&str, &str)]) -> Result<(), String> {
    let (installer, program) = first_on_path(&CONDA_INSTALLERS).ok_or(
        "this needs micromamba, mamba, conda or pixi on PATH; micromamba is a single file, from \
         https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    )?;
    prepare(folder)?;
    let specs = packages.iter().map(|(name, version)| format!("{name}{version}"));
    if installer == "pixi" {
        let manifest = folder.join("pixi.toml");
        if !manifest.exists() {
            run(Command::new(&program).args(["init", "--channel", "conda-forge"]).arg(folder))?;
        }
        return run(Command::new(&program).args(["add", "--manifest-path"]).arg(manifest).args(specs));
    }
    let environment = folder.join(tools::ENVIRONMENT);
    let action = if environment.join("conda-meta").is_dir() { "install" } else { "create" };
    let flags = [action, "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
    run(Command::new(program).args(flags).arg(environment).args(specs))
}

/// The wheel is only unpacked: its dependencies, PyTorch among them, are not needed for the compiler in it.
fn install_slang(folder: &Path) -> Result<(), String> {
    let (_, python) =
        first_on_path(&if cfg!(windows) { ["py", "python", "python3"] } else { ["python3", "python", "py"] })
            .ok_or("this needs Python with pip on PATH; Slang also comes with the Vulkan SDK")?;
    prepare(folder)?;
    let failed = |error| format!("cannot unpack Slang in {}: {error}", folder.display());
    let scratch = tempfile::tempdir_in(folder).map_err(failed)?;
    let download =
        ["-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"];
    run(Command::new(&python).args(download).arg("--dest").arg(scratch.path()).arg(SLANG_WHEEL))?;
    let wheel = scratch.path().read_dir().map_err(failed)?.flatten().next().ok_or("pip downloaded nothing")?;
    let unpacked = scratch.path().join(tools::WHEEL);
    run(Command::new(&python).args(["-m", "zipfile", "--extract"]).arg(wheel.path()).arg(&unpacked))?;
    for program in unpacked.join("slangtorch/bin").read_dir().map_err(failed)?.flatten() {
        platform::make_executable(&program.path()).map_err(failed)?;
    }
    fs::rename(unpacked, folder.join(tools::WHEEL)).map_err(failed)
}
