//! Finds the outside programs: on `PATH`, or where `hlslsmith setup` put them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::files::trusted_ancestors;
use super::process::{self, Limits};

const FOLDER: &str = ".hlslsmith";
/// The conda environment, inside the tools folder.
pub(crate) const ENVIRONMENT: &str = "env";
/// Where pixi keeps its environment instead.
const PIXI_ENVIRONMENT: &str = ".pixi/envs/default";
/// The unpacked wheel that holds Slang.
pub(crate) const WHEEL: &str = "slang";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Dxc,
    Clang,
    Slang,
    Glslang,
    SpirvOpt,
    SpirvVal,
}

impl Tool {
    pub const ALL: [Tool; 6] = [Self::Dxc, Self::Clang, Self::Slang, Self::Glslang, Self::SpirvOpt, Self::SpirvVal];

    /// The name of its program.
    pub fn program(self) -> &'static str {
        match self {
            Self::Dxc => "dxc",
            Self::Clang => "clang",
            Self::Slang => "slangc",
            Self::Glslang => "glslang",
            Self::SpirvOpt => "spirv-opt",
            Self::SpirvVal => "spirv-val",
        }
    }

    /// How the names of its shared libraries start, after `lib`.
    pub(crate) fn libraries(self) -> &'static [&'static str] {
        match self {
            Self::Dxc => &["dxcompiler"],
            Self::Clang => &["clang", "LLVM"],
            Self::Slang => &["slang"],
            Self::Glslang => &["glslang", "SPIRV"],
            Self::SpirvOpt | Self::SpirvVal => &["SPIRV-Tools"],
        }
    }

    /// What to tell a user who lacks it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Dxc => {
                "DXC comes with the Vulkan SDK, from NuGet (Microsoft.Direct3D.DXC), from \
                 https://github.com/microsoft/DirectXShaderCompiler/releases, or from your own build; put it on PATH \
                 or use `--target dxc=PATH`"
            }
            _ => "`hlslsmith setup` installs it",
        }
    }

    /// The first that is recent enough: one that `$DXC` names, one on `PATH`, one that `setup` installed, the Vulkan
    /// SDK's. The Windows SDK's `dxc` makes no SPIR-V, so it comes last.
    pub fn find(self) -> Option<PathBuf> {
        let named = env::var_os("DXC").filter(|_| self == Self::Dxc).and_then(|path| which::which(path).ok());
        let other_name = || which::which("glslangValidator").ok().filter(|_| self == Self::Glslang);
        let on_path = which::which(self.program()).ok().or_else(other_name).filter(|path| self.is_recent(path));
        let is_of_windows_sdk = |path: &PathBuf| path.iter().any(|part| part.eq_ignore_ascii_case("Windows Kits"));
        let installed = || folders().iter().find_map(|folder| self.installed_in(folder));
        let of_vulkan_sdk = || self.in_vulkan_sdk().filter(|path| self.is_recent(path));
        let preferred = on_path.clone().filter(|path| !is_of_windows_sdk(path));
        named.or(preferred).or_else(installed).or_else(of_vulkan_sdk).or(on_path)
    }

    fn in_vulkan_sdk(self) -> Option<PathBuf> {
        let root = vulkan_sdk()?;
        which::which_in(self.program(), Some(root.join("bin")), root).ok()
    }

    pub(crate) fn installed_in(self, folder: &Path) -> Option<PathBuf> {
        let environments =
            environments(folder).into_iter().flat_map(|root| [root.join("bin"), root.join("Library/bin")]);
        let places = environments.chain([folder.join(WHEEL).join("slangtorch/bin")]);
        which::which_in(self.program(), env::join_paths(places).ok(), folder).ok()
    }

    /// An older Clang has no usable HLSL mode, and an older validator lacks rules that ours has.
    fn is_recent(self, path: &Path) -> bool {
        let oldest = match self {
            Self::Clang => 21,
            Self::SpirvOpt | Self::SpirvVal => 2025,
            _ => return true,
        };
        let major = || pattern!(r"(\d+)\.\d").captures(&version(path, "--version")?)?[1].parse::<u32>().ok();
        major().is_none_or(|major| major >= oldest)
    }

    /// The line in which the program at `path` gives its version.
    pub fn version(self, path: &Path) -> Option<String> {
        version(path, if self == Self::Slang { "-v" } else { "--version" })
    }
}

fn version(path: &Path, flag: &str) -> Option<String> {
    let mut command = Command::new(path);
    command.arg(flag);
    let finished = process::run(command, Limits::of_time(Duration::from_secs(5))).ok()?;
    let output = finished.succeeded().then(|| finished.output())?;
    let line = output.lines().find(|line| line.contains(|c: char| c.is_ascii_digit()))?;
    Some(line.trim().chars().take(200).collect())
}

/// The folder that `setup` installs into: `$HLSLSMITH_TOOLS`, the nearest `.hlslsmith`, or a new one here.
pub fn folder() -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    named_folder().or_else(|| nearest(&here)).unwrap_or_else(|| here.join(FOLDER))
}

/// Its installers set this variable.
pub(super) fn vulkan_sdk() -> Option<PathBuf> {
    std::path::absolute(env::var_os("VULKAN_SDK")?).ok()
}

fn named_folder() -> Option<PathBuf> {
    std::path::absolute(env::var_os("HLSLSMITH_TOOLS")?).ok()
}

fn nearest(start: &Path) -> Option<PathBuf> {
    trusted_ancestors(start).map(|folder| folder.join(FOLDER)).find(|folder| folder.is_dir())
}

/// A binary that was built in a checkout finds that checkout's tools from anywhere.
fn folders() -> Vec<PathBuf> {
    let beside_binary = env::current_exe().ok().filter(|_| named_folder().is_none()).and_then(|path| nearest(&path));
    let here = named_folder().or_else(|| nearest(&env::current_dir().ok()?));
    [here, beside_binary].into_iter().flatten().collect()
}

fn environments(folder: &Path) -> [PathBuf; 2] {
    [folder.join(ENVIRONMENT), folder.join(PIXI_ENVIRONMENT)]
}

/// A Vulkan loader, and the manifest of the lavapipe driver beside it.
#[derive(Clone, Debug)]
pub(crate) struct Lavapipe {
    pub loader: PathBuf,
    pub manifest: PathBuf,
}

impl Lavapipe {
    /// The one that `setup` installed, or one in an environment whose `bin` is on `PATH`.
    pub fn find() -> Option<Lavapipe> {
        let path = env::var_os("PATH").unwrap_or_default();
        let mut on_path = env::split_paths(&path).filter_map(|bin| Some(bin.parent()?.to_owned()));
        let installed = folders().iter().find_map(|folder| Self::installed_in(folder));
        installed.or_else(|| on_path.find_map(|root| Self::under(&root)))
    }

    pub fn installed_in(folder: &Path) -> Option<Lavapipe> {
        environments(folder).iter().find_map(|root| Self::under(root).or_else(|| Self::under(&root.join("Library"))))
    }

    fn under(root: &Path) -> Option<Lavapipe> {
        let loaders = ["lib/libvulkan.so.1", "lib/libvulkan.1.dylib", "bin/vulkan-1.dll"];
        let loader = loaders.iter().map(|name| root.join(name)).find(|path| path.exists())?;
        let mut manifests = root.join("share/vulkan/icd.d").read_dir().ok()?.flatten();
        let manifest = manifests.find(|entry| entry.file_name().to_string_lossy().starts_with("lvp_icd"))?.path();
        Some(Lavapipe { loader, manifest })
    }
}
