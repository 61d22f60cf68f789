//! How the shaders of someone's project are meant to be compiled: by their `RUN:` lines, their entry points and their names.

pub(crate) mod entry_points;
pub(crate) mod run_lines;

use std::path::Path;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::flags::{self, DXC, Role};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax;

use super::TestCase;
use crate::system::files::folder_of;

/// Those of [`entry_points::EXTENSIONS`] are shaders too.
const EXTENSIONS: [&str; 6] = ["hlsl", "fx", "usf", "shader", "compute", "test"];

pub fn is_shader(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    EXTENSIONS.contains(&extension.as_str()) || entry_points::stage_of_extension(&extension).is_some()
}

/// Whether a flag of a `RUN:` line bears on the module, and can be written in a header.
pub(crate) fn bears_on_module(argument: &flags::Argument) -> bool {
    match argument.role() {
        Some(Role::Modelled) => true,
        Some(Role::Unmodelled | Role::Neutral | Role::Tuning) => {
            !["-spirv", "-Vd", "-W", "-Vi", "-fdiagnostics-", "-fspv-max-id"].contains(&argument.name.as_str())
        }
        _ => false,
    }
}

/// Where a shader was found, and what the user has said of it.
pub struct Whereabouts<'a> {
    pub path: &'a Path,
    /// The folder that the user named. Includes are also looked for in the folders between.
    pub root: Option<&'a Path>,
    pub options: &'a Options,
    pub has_profile: bool,
}

impl Whereabouts<'_> {
    /// A case for each way in which `case` is meant to be compiled. There is none for a file in a folder that is only included.
    pub fn ways(&self, case: TestCase) -> Vec<TestCase> {
        let Some(header) =
            case.header.as_ref().ok().filter(|header| header.stage.is_none() && header.error_lines.is_empty())
        else {
            return vec![case];
        };
        let has_say = *header == Header::default() && !self.has_profile;
        let mut commands = if has_say { run_lines::commands(case.text(), self.path) } else { Vec::new() };
        if commands.is_empty() {
            commands.push(Vec::new());
        }
        let mut headers = Vec::new();
        for words in commands {
            let arguments = flags::parse(&words, &[DXC]).unwrap_or_default();
            let own = arguments.iter().filter(|argument| bears_on_module(argument)).flat_map(flags::Argument::words);
            let header = Header { flags: header.flags.iter().cloned().chain(own).collect(), ..header.clone() };
            let news =
                Vec::from_iter(self.complete(header, case.text()).into_iter().filter(|new| !headers.contains(new)));
            headers.extend(news);
        }
        headers.into_iter().map(|header| case.with_header(header)).collect()
    }

    fn complete(&self, mut header: Header, text: &str) -> Vec<Header> {
        let mut options = self.options.clone();
        let has = |name: &str| header.flags.iter().any(|word| word.starts_with(name));
        let (has_profile, has_entry) = (self.has_profile || has("-T"), has("-E") || options.entry != "main");
        if options.apply_flags(&header.flags).is_err() {
            return vec![header];
        }
        let sources = || Sources::new(self.path.to_string_lossy(), text);
        if let Some(root) =
            self.root.filter(|_| text.contains("include") && syntax::preprocessed(&mut sources(), &options).is_err())
        {
            for folder in folder_of(self.path).ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
                header.flags.push(format!("-I{}", folder.display()));
                options.include_dirs.push(folder.into());
            }
        }
        let Ok(code) = syntax::preprocessed(&mut sources(), &options) else { return vec![header] };
        let has_main = pattern!(r"\bmain\b").is_match(&code);
        let is_a_case = !header.leaves_inputs_open();
        if has_profile && (has_entry || has_main || options.stage.is_in_library()) || is_a_case {
            return vec![header];
        }
        let mut found = entry_points::headers(self.path, &code, &header, &options);
        found.retain(|one| {
            let is_named = !one.flags[header.flags.len()..].contains(&"-E".into());
            (!has_entry || is_named) && (!has_profile || one.stage == Some(options.stage))
        });
        let is_included = self.root.is_some()
            && !has_main
            && !has_entry
            && !text.trim().is_empty()
            && syntax::parse_foreign(&mut sources(), &options).is_ok();
        if found.is_empty() && !is_included { vec![header] } else { found }
    }
}
