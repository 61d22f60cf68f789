//! `hlslsmith setup`.

use hlslsmith_harness::system::setup::Part;
use hlslsmith_harness::system::tools::{self, Tool};

use crate::{Error, Status, terminal};

/// Install the outside tools: SPIRV-Tools, glslang, Clang, lavapipe and Slang.
///
/// They go into .hlslsmith/, or the folder that HLSLSMITH_TOOLS names, and nowhere else. The first four come from
/// conda-forge, by micromamba, mamba, conda or pixi; Slang comes from PyPI, by pip.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Error> {
    let folder = tools::folder();
    let mut status = Status::Clean;
    for part in Part::ALL {
        if let Some(advice) = part.alternative_on(std::env::consts::OS) {
            terminal::line(format_args!("{}: {advice}", part.name()))?;
            continue;
        } else if !part.is_installed(&folder) {
            terminal::note(format_args!("installing {}", part.name()));
            if let Err(reason) = part.install(&folder) {
                terminal::error(format_args!("cannot install {}: {reason}", part.name()));
                status = Status::Failed;
                continue;
            }
        }
        terminal::line(format_args!("{}: in {}", part.name(), folder.display()))?;
    }
    match Tool::Dxc.find() {
        Some(path) => terminal::line(format_args!("DXC: {}", path.display()))?,
        None => terminal::line(format_args!("DXC: in no registry. {}.", Tool::Dxc.advice()))?,
    }
    Ok(status)
}
