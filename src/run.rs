//! `hlslsmith run`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hlslsmith_harness::evaluate::{self, Ran, Runner};
use hlslsmith_harness::model::{Artifact, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::target::Descriptor;
use serde_json::{Value, json};

use crate::{Error, Status, terminal};

/// Run a case and print what it leaves in its buffers and outputs
///
/// The reference interpreter runs it, unless --spirv or --vulkan is given. A module's values are compared with the
/// reference's, and the exit status is 1 if they differ.
#[derive(clap::Args)]
pub struct Args {
    /// The case: a shader, with its inputs in `// hlslsmith:` lines
    file: PathBuf,
    /// Run this module of the case on the SPIR-V executor
    #[arg(long, value_name = "MODULE")]
    spirv: Option<PathBuf>,
    /// The compiler that made the module, whose layout rule the buffers follow [default: DXC's rule]
    #[arg(long, value_name = "KIND", requires = "spirv",
          value_parser = PossibleValuesParser::new(Descriptor::ALL.into_iter().filter(|kind| kind.artifact == Artifact::SpirV).map(|kind| kind.name)).try_map(|name| Descriptor::named(&name).ok_or("no such kind")))]
    made_by: Option<&'static Descriptor>,
    /// Run the module, or else the built-in compiler's, on a Vulkan driver
    #[arg(long)]
    vulkan: bool,
    /// A DXC flag that changes the meaning, such as -Zpr or -DNAME [repeatable]
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    flag: Vec<String>,
    /// Print one object: verdict, detail, values
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let module = args.spirv.as_deref().map(crate::validate::read_module).transpose()?;
    let runner = Runner { module, maker: args.made_by, vulkan: args.vulkan, flags: args.flag };
    let ran = evaluate::run(&TestCase::read(&args.file)?, &runner)?;
    let Ran { evaluation, values, .. } = &ran;
    if args.json {
        terminal::json(&json_of(&ran))?;
    } else {
        for object in values {
            let scalars: Vec<&str> = object.scalars.iter().map(|scalar| scalar.as_deref().unwrap_or("?")).collect();
            terminal::line(format_args!("{} = [{}]", object.name, scalars.join(", ")))?;
        }
    }
    match (evaluation.verdict(), evaluation.output.trim_end()) {
        (Verdict::Pass, _) => return Ok(Status::Clean),
        (verdict, "") => terminal::error(format_args!("{verdict}: {}", evaluation.detail)),
        (verdict, diagnostic) => terminal::note(format_args!("{diagnostic}\n{}: {verdict}", args.file.display())),
    }
    // A module that cannot be run leaves the job undone, whoever is at fault.
    Ok(if evaluation.verdict().is_finding() && evaluation.verdict() != Verdict::Invalid {
        Status::Found
    } else {
        Status::Failed
    })
}

/// JSON has no infinities and no NaNs, so those stay text; an undefined scalar is null.
fn json_of(ran: &Ran) -> Value {
    let scalar =
        |text: &Option<String>| text.as_ref().map(|text| serde_json::from_str(text).unwrap_or_else(|_| json!(text)));
    let object = |one: &evaluate::Values| (one.name.clone(), one.scalars.iter().map(scalar).collect::<Value>());
    let values: serde_json::Map<_, _> = ran.values.iter().map(object).collect();
    json!({ "verdict": ran.evaluation.verdict(), "detail": ran.evaluation.detail, "values": values })
}
