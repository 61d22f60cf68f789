//! Runs modules on a Vulkan driver, which may crash or hang, and therefore in a child process: this same program,
//! started with [`SUBCOMMAND`].

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, io};

use hlslsmith_spirv::{self as spirv, Dispatch, Outcome, VulkanError};
use serde::{Deserialize, Serialize};

use super::process::{self, Exit, Limits};
use super::tools::{Lavapipe, vulkan_sdk};

/// The hidden subcommand that takes a folder and calls [`serve`].
pub const SUBCOMMAND: &str = "vulkan-child";
const REQUEST: &str = "request.json";
const REPLY: &str = "reply.json";
const TIME: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Request {
    loader: Option<PathBuf>,
    /// A module and its inputs; `None` asks for the device's name.
    run: Option<(Vec<u8>, Dispatch)>,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Device(String),
    Outcome(Outcome),
}

/// The child's side: answers the request in `folder`.
pub fn serve(folder: &Path) -> io::Result<()> {
    let Request { loader, run } = serde_json::from_slice(&fs::read(folder.join(REQUEST))?)?;
    let reply = match run {
        Some((module, dispatch)) => spirv::run_on_vulkan(&module, &dispatch, loader.as_deref()).map(Reply::Outcome),
        None => spirv::vulkan_device(loader.as_deref()).map(Reply::Device),
    };
    fs::write(folder.join(REPLY), serde_json::to_vec(&reply)?)
}

/// The name of the device that runs modules.
pub fn device() -> Result<&'static str, VulkanError> {
    static DEVICE: OnceLock<Result<String, VulkanError>> = OnceLock::new();
    let ask = || match ask(None)? {
        Reply::Device(name) => Ok(name),
        Reply::Outcome(_) => Err(VulkanError::Failed("the child answered another question".into())),
    };
    DEVICE.get_or_init(ask).as_deref().map_err(Clone::clone)
}

pub(crate) fn run(module: &[u8], dispatch: &Dispatch) -> Result<Outcome, VulkanError> {
    device()?;
    match ask(Some((module.to_vec(), dispatch.clone())))? {
        Reply::Outcome(outcome) => Ok(outcome),
        Reply::Device(_) => Err(VulkanError::Failed("the child answered another question".into())),
    }
}

/// Uses lavapipe where it is installed, unless the user has chosen a driver in the loader's own way.
fn ask(run: Option<(Vec<u8>, Dispatch)>) -> Result<Reply, VulkanError> {
    let unavailable = |error: io::Error| VulkanError::Unavailable(error.to_string());
    let program = super::worker::program()
        .ok_or_else(|| VulkanError::Unavailable("only the hlslsmith program runs it".into()))?;
    let folder = tempfile::Builder::new().prefix("hlslsmith-").tempdir().map_err(unavailable)?;
    let mut command = Command::new(program);
    command.arg(SUBCOMMAND).arg(folder.path());
    // Each module runs once, on a few threads, so lavapipe gains nothing by optimising or caching its machine code.
    command.env("MESA_SHADER_CACHE_DISABLE", "true").env("GALLIVM_PERF", "nopt");
    let lavapipe = Lavapipe::find();
    let is_chosen = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].iter().any(|name| env::var_os(name).is_some());
    if let Some(lavapipe) = lavapipe.as_ref().filter(|_| !is_chosen) {
        command.env("VK_DRIVER_FILES", &lavapipe.manifest);
    }
    // macOS has no loader of its own.
    let of_sdk = || Some(vulkan_sdk()?.join("lib/libvulkan.1.dylib")).filter(|path| path.exists());
    let request = serde_json::to_vec(&Request { loader: lavapipe.map(|found| found.loader).or_else(of_sdk), run });
    request.map_err(Into::into).and_then(|bytes| fs::write(folder.path().join(REQUEST), bytes)).map_err(unavailable)?;
    let finished = process::run(command, Limits::of_time(TIME)).map_err(unavailable)?;
    let reply = fs::read(folder.path().join(REPLY)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    reply.unwrap_or_else(|| match finished.exit {
        Exit::Died(signal) => Err(VulkanError::Failed(format!("the driver crashed with {signal}"))),
        Exit::Code(_) => Err(VulkanError::Unavailable(finished.output().trim().into())),
        _ => Err(VulkanError::Failed("the driver did not finish".into())),
    })
}
