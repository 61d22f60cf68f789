//! Sorts flags by where they come from and by their role in the tables: those that [`Options`] model, which each
//! target spells in its own way, and the rest, which reach the compiler as they are.

use hlslsmith_hlsl::flags::{self, Argument, DXC, Flag, FlagError, Role};
use hlslsmith_hlsl::options::{Language, Options, Vulkan};
use hlslsmith_hlsl::types::Orientation;
use hlslsmith_spirv::{Environment, VulkanVersion};

use super::Descriptor;
use crate::model::{Artifact, Level};

#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    /// As DXC would understand them: not yet adapted to a dialect.
    pub options: Options,
    /// For the compiler, unchanged.
    pub passed: Vec<String>,
    pub level: Option<Level>,
    /// The value of `-T`.
    pub profile: Option<String>,
    /// A flag under which only crashes and validity can be judged.
    pub unmodelled: Option<String>,
    /// The user has chosen the version of Vulkan, though it may be the default.
    pub names_environment: bool,
}

impl Flags {
    /// What a command says for itself. It is the compiler's to find fault with.
    pub fn of_command(arguments: &[Argument], descriptor: &Descriptor) -> Flags {
        let mut flags = Flags::default();
        let is_fixed = |argument: &&Argument| !argument.written.iter().any(|word| word.contains('{'));
        for argument in arguments.iter().filter(is_fixed) {
            let is_followed = match argument.role() {
                Some(Role::Synonym(meaning)) if meaning(argument.value()).is_none() => true,
                Some(Role::Modelled | Role::Synonym(_) | Role::Unmodelled) => flags.add(argument).is_ok(),
                _ => true,
            };
            flags.unmodelled = flags.unmodelled.or((!is_followed).then(|| argument.written.join(" ")));
        }
        if let Err(unmatched) = (descriptor.dialect.adapt)(&mut flags.options.clone()) {
            let Options { stage, entry, defines, include_dirs, .. } = flags.options;
            flags.options = Options { stage, entry, defines, include_dirs, ..Options::default() };
            flags.unmodelled = Some(unmatched.into());
        }
        Flags { passed: Vec::new(), ..flags }
    }

    /// What the module is held to.
    pub fn environment(&self) -> Environment {
        let usual = super::environment(&self.options);
        match self.passed.iter().rev().find_map(|flag| flag.strip_prefix(Vulkan::FLAG)) {
            Some(name) => {
                Environment { vulkan: VulkanVersion::from_name(name).unwrap_or(VulkanVersion::Universal), ..usual }
            }
            None => usual,
        }
    }

    /// Adds the user's flags, in DXC's spelling or the compiler's own.
    pub fn add_users(&mut self, words: &[String], descriptor: &Descriptor) -> Result<(), String> {
        for argument in read_users(words, descriptor).map_err(|error| error.to_string())? {
            let word = &argument.written[0];
            match argument.role() {
                Some(Role::NoModule | Role::Module) => {
                    return Err(format!("`{word}` cannot be used: it leaves no finished module to judge"));
                }
                Some(Role::Output | Role::ErrorFile) => {}
                role => {
                    let passed = self.passed.len();
                    self.add(&argument).map_err(|error| error.to_string())?;
                    // Our own compiler has no flags but those that are modelled.
                    if descriptor.dialect.is_complete
                        && self.passed.len() > passed
                        && !matches!(role, Some(Role::Neutral))
                    {
                        return Err(format!("it does not take `{word}`"));
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds a header's flags, on top of the user's. Fails with a flag that the target has no match for.
    pub fn add_headers(&mut self, words: &[String], descriptor: &Descriptor) -> Result<(), String> {
        let level = self.level;
        for argument in flags::parse(words, &[DXC]).map_err(|error| error.to_string())? {
            let passed = self.passed.len();
            self.add(&argument).map_err(|error| error.to_string())?;
            if self.passed.len() > passed && !(descriptor.dialect.takes_dxc_flags && is_inert(&argument)) {
                self.passed.truncate(passed);
                if !matches!(argument.role(), Some(Role::Neutral)) {
                    return Err(argument.written[0].clone());
                }
            }
        }
        self.level = level.or(self.level);
        Ok(())
    }

    fn add(&mut self, argument: &Argument) -> Result<(), FlagError> {
        match argument.role() {
            Some(Role::Modelled) => self.add_modelled(argument)?,
            Some(Role::Synonym(meaning)) if let Some(words) = meaning(argument.value()) => {
                let words: Vec<&str> = words.split(' ').collect();
                flags::parse(&words, &[DXC])?.iter().try_for_each(|argument| self.add(argument))?;
            }
            Some(Role::Synonym(_) | Role::Unmodelled) => self.pass_unmodelled(argument),
            Some(Role::Level) => self.level = Level::from_flag(&argument.name),
            // A warning is no bug, and every target makes SPIR-V unasked.
            Some(Role::WarningsAsErrors) => {}
            _ if argument.name == "-spirv" => {}
            _ => {
                self.options.apply(argument)?;
                self.passed.extend(argument.words())
            }
        }
        Ok(())
    }

    /// DXC takes some values that [`Options`] cannot hold.
    fn add_modelled(&mut self, argument: &Argument) -> Result<(), FlagError> {
        let (name, value) = (argument.name.as_str(), argument.value());
        self.names_environment |= name == Vulkan::FLAG;
        self.profile = (name == "-T").then(|| value.into()).or(self.profile.take());
        match (self.options.apply(argument), name, value) {
            (Ok(true), ..) => {}
            (Ok(false), _, "vulkan1.4") => self.passed.extend(argument.words()),
            (Ok(false), ..) => self.pass_unmodelled(argument),
            (_, "-T", _) => self.unmodelled = Some(argument.words().join(" ")),
            (Err(error), ..) => return Err(error),
        }
        Ok(())
    }

    fn pass_unmodelled(&mut self, argument: &Argument) {
        self.unmodelled.get_or_insert_with(|| argument.words().swap_remove(0));
        self.passed.extend(argument.words());
    }
}

fn read_users(words: &[String], descriptor: &Descriptor) -> Result<Vec<Argument>, FlagError> {
    let tables = [DXC, descriptor.command_line.flags];
    flags::parse(&words.iter().flat_map(|word| split(word, &tables)).collect::<Vec<_>>(), &tables)
}

/// `--flag '-HV 202x'` is two words, though a path or a definition may hold spaces.
fn split(flag: &str, tables: &[&'static [Flag]]) -> Vec<String> {
    let Some((first, rest)) = flag.split_once(' ') else { return vec![flag.into()] };
    let argument = flags::parse(&[first, "", "", "", ""], tables).ok().and_then(|found| found.into_iter().next());
    let takes_text = |argument: &Argument| {
        ["-I", "-D"].contains(&argument.name.as_str()) || argument.role().is_some_and(Role::names_output)
    };
    match argument {
        Some(argument) if takes_text(&argument) && argument.written.len() > 1 => vec![first.into(), rest.into()],
        Some(argument)
            if !takes_text(&argument)
                && (!first.contains('=') || argument.flag.is_some() && rest.starts_with('-'))
                && (argument.flag.is_some() || first.starts_with('-')) =>
        {
            flag.split_whitespace().map(String::from).collect()
        }
        _ => vec![flag.into()],
    }
}

/// Whether it names nothing to write or to run, even to a compiler that takes its values for flags.
fn is_inert(argument: &Argument) -> bool {
    let is_word = |value: &String| !value.starts_with(['-', '/', '@']);
    match argument.role() {
        Some(Role::Modelled) if ["-I", "-D"].contains(&argument.name.as_str()) => true,
        Some(role) => role.is_inert() && argument.values.iter().all(is_word),
        // The value of a flag that the tables know only by its start.
        None => argument.name.parse::<u32>().is_ok(),
    }
}

/// The flags among the user's `words` that name further files to write. They are left out.
pub(crate) fn outputs_in(words: &[String], descriptor: &Descriptor) -> Vec<String> {
    let arguments = read_users(words, descriptor).unwrap_or_default().into_iter();
    arguments
        .filter(|argument| argument.role().is_some_and(Role::names_output))
        .map(|it| it.written.join(" "))
        .collect()
}

/// Fails with the first of the flags of a stored finding, on a `kind` of compiler, that only the user may give: one
/// that can load or run something, or that no table knows. Those that name outputs pass, since they are left out.
pub fn vet_stored(words: &[String], kind: &str) -> Result<(), String> {
    let arguments = read_users(words, Descriptor::of_kind(kind)).map_err(|_| words.join(" "))?;
    let is_harmless = |argument: &&Argument| is_inert(argument) || argument.role().is_some_and(Role::names_output);
    arguments.iter().find(|argument| !is_harmless(argument)).map_or(Ok(()), |argument| Err(argument.written.join(" ")))
}

/// The folders that `words` name after `-I`, in any spelling.
pub fn include_folders(words: &[String]) -> Vec<std::path::PathBuf> {
    let words: Vec<String> = words.iter().flat_map(|word| split(word, &[DXC])).collect();
    // Word by word, since another compiler's flags may look like those of DXC that take a value.
    let at = |start: usize| flags::parse(&[&words[start], words.get(start + 1).unwrap_or(&words[start])], &[DXC]).ok();
    let arguments = (0..words.len()).filter_map(|start| at(start)?.into_iter().next());
    arguments.filter(|argument| argument.name == "-I").map(|argument| argument.value().into()).collect()
}

/// The flags that give DXC these options, but for the stage, the entry point and the preprocessor's.
pub(crate) fn dxc_flags(options: &Options) -> Vec<String> {
    let version = if options.language == Language::Hlsl202x { "202x" } else { "2021" };
    let mut flags = vec!["-HV".into(), version.into(), options.vulkan.flag()];
    let switches = [
        options.enable_16bit_types.then_some("-enable-16bit-types"),
        options.layout.flag(),
        (options.orientation == Orientation::RowMajor).then_some("-Zpr"),
        options.legacy_buffer_matrix_order.then_some("-fspv-use-legacy-buffer-matrix-order"),
    ];
    flags.extend(switches.into_iter().flatten().map(String::from));
    flags.extend(options.shift_flags());
    if options.default_set != 0 {
        flags.extend(["-auto-binding-space".into(), options.default_set.to_string()]);
    }
    flags
}

/// Whether the flag that starts with this word means nothing but for SPIR-V.
pub(crate) fn is_for_spirv(word: &str) -> bool {
    ["-spirv", "-fspv-", "-fvk-", "-vkbr", "-Oconfig"].iter().any(|start| word.starts_with(start))
}

/// `words`, without the flags that are for another artifact.
pub(super) fn for_artifact(words: Vec<String>, artifact: Artifact) -> Vec<String> {
    match flags::parse(&words, &[DXC]) {
        Ok(arguments) if artifact == Artifact::Dxil => {
            arguments.into_iter().filter(|it| !is_for_spirv(&it.name)).flat_map(|it| it.written).collect()
        }
        _ => words,
    }
}

/// For a compiler that numbers bindings in its own way: the flag behind `options` that would move them.
pub(super) fn binding_flag(options: &Options) -> Option<&'static str> {
    let shift = options.binding_shifts.first().map(|shift| match shift.letter {
        'b' => "-fvk-b-shift",
        's' => "-fvk-s-shift",
        't' => "-fvk-t-shift",
        _ => "-fvk-u-shift",
    });
    (options.default_set != 0).then_some("-auto-binding-space").or(shift)
}

/// The profile for one of the names in `stages`, which pairs the start of a profile with another compiler's name for it.
pub(super) fn profile_flag(stages: &[(&str, &str)], name: &str) -> Option<String> {
    let prefix = stages.iter().find(|(_, own)| *own == name).map_or("lib", |(prefix, _)| prefix);
    Some(format!("-T {prefix}_6_6"))
}

/// The other way round. The first row stands for all profiles that no row names.
pub(super) fn stage_name<'a>(stages: &[(&str, &'a str)], prefix: &str) -> &'a str {
    stages.iter().find(|(known, _)| *known == prefix).unwrap_or(&stages[0]).1
}
