//! `hlslsmith validate`.

use std::io::Read;
use std::path::{Path, PathBuf};

use hlslsmith_harness::oracle::{self, Validity};
use hlslsmith_spirv::{BlockLayout, Environment, VulkanVersion};

use crate::{Error, Status, terminal};

const MODULE_BYTES: u64 = 256 << 20;

/// Check SPIR-V modules with our structural validator, and with spirv-val where it is installed
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "MODULE")]
    modules: Vec<PathBuf>,
    /// vulkan1.0 to vulkan1.4 [default: the oldest that takes the module's SPIR-V version]
    #[arg(long, value_name = "ENV", value_parser = |name: &str| VulkanVersion::from_name(name).ok_or("choose from vulkan1.0 to vulkan1.4"))]
    target_env: Option<VulkanVersion>,
    /// Allow the scalar block layout, which -fvk-use-scalar-layout and -fvk-use-dx-layout need
    #[arg(long)]
    scalar_block_layout: bool,
}

pub fn read_module(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MODULE_BYTES + 1).read_to_end(&mut bytes));
    match read.map_err(|error| format!("cannot read `{}`: {error}", path.display()))? as u64 {
        ..=MODULE_BYTES => Ok(bytes),
        _ => Err(format!("`{}` is past the size limit of {MODULE_BYTES} bytes", path.display()).into()),
    }
}

pub fn run(args: Args) -> Result<Status, Error> {
    let layout = if args.scalar_block_layout { BlockLayout::Scalar } else { BlockLayout::Relaxed };
    let mut worst = Status::Clean;
    for path in &args.modules {
        let validity = read_module(path).and_then(|module| {
            let vulkan = args.target_env.unwrap_or_else(|| VulkanVersion::of_module(&module));
            Ok(oracle::validate(&module, &Environment { vulkan, layout })?)
        });
        worst = worst.max(match validity {
            Ok(validity) => print(path, &validity)?,
            Err(error) => {
                terminal::error(error);
                Status::Failed
            }
        });
    }
    Ok(worst)
}

fn print(path: &Path, validity: &Validity) -> Result<Status, Error> {
    let (status, text) = match (&validity.ours, &validity.spirv_val) {
        (Ok(()), None | Some(Ok(()))) => (Status::Clean, "valid".to_owned()),
        (Err(violation), Some(Ok(()))) => {
            (Status::Clean, format!("valid to spirv-val, which overrules our own {violation}"))
        }
        (Err(violation), _) => (Status::Found, format!("invalid: {violation}\n  {}", violation.rule.explanation())),
        (Ok(()), Some(Err(_))) => (Status::Found, "invalid".to_owned()),
    };
    terminal::line(format_args!("{}: {text}", path.display()))?;
    if let Some(Err(words)) = &validity.spirv_val {
        terminal::line(format_args!("  spirv-val: {}", words.trim_end().replace('\n', "\n  ")))?;
    }
    Ok(status)
}
