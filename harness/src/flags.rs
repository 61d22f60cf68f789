//! Sorts the flags of a user or a header: those that [`Options`] model, which each target spells in its own way, and
//! the rest, which reach the compiler as they are.

use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options};
use hlslsmith_hlsl::types::Orientation;

use crate::dialect::Dialect;
use crate::target::Level;

/// How the DXC flags start that change what a shader computes or how it is bound, beyond what [`Options`] can say.
const UNMODELLED: [&str; 12] = [
    "-fvk-invert-y",
    "-fvk-use-dx-position-w",
    "-fvk-bind-",
    "-fvk-support-nonzero-base-",
    "-fvk-stage-io-order",
    "-fvk-auto-shift-bindings",
    "-fspv-flatten-resource-arrays",
    "-fspv-target-env=universal",
    "-flegacy-",
    "-fnew-inlining-behavior",
    "-Gec",
    "-HV",
];
/// How the DXC flags start that leave the meaning alone, so that a target without them loses nothing.
const NEUTRAL: [&str; 9] = [
    "-W",
    "-Zi",
    "-Zs",
    "-Gis",
    "-Ges",
    "-Vd",
    "-fspv-extension=",
    "-fspv-reflect",
    "-fspv-enable-maximal-reconvergence",
];
/// Flags after which the compiler makes no finished module for us to judge.
const UNFINISHED: [&str; 7] = ["-fcgl", "-Fo", "-o", "-P", "-ast-dump", "-fsyntax-only", "-emit-pristine-llvm"];
/// Flags whose next word belongs to another program.
const FORWARDING: [&str; 3] = ["-Xclang", "-mllvm", "-Xspirv-opt"];
/// How the flag starts that names a version of Vulkan.
pub(crate) const ENVIRONMENT: &str = "-fspv-target-env=";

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
    /// Adds the user's flags, in DXC's spelling or the compiler's own.
    pub fn add_users(&mut self, words: &[String], dialect: &Dialect) -> Result<(), String> {
        let mut words: Vec<String> = words.iter().flat_map(|word| split(word)).collect();
        for (own, dxc) in dialect.synonyms {
            let own: Vec<&str> = own.split(' ').collect();
            if let Some(at) = words.windows(own.len()).position(|window| window == own) {
                words.splice(at..at + own.len(), dxc.split_whitespace().map(String::from));
            }
        }
        self.names_environment |= words.iter().any(|word| word.starts_with(ENVIRONMENT));
        for word in self.add(&words)? {
            if UNFINISHED.contains(&word.as_str()) {
                return Err(format!("`{word}` cannot be used: it leaves no finished module to judge"));
            }
            self.pass(word, dialect);
        }
        Ok(())
    }

    /// Adds a header's flags, on top of the user's. Fails with a flag that the target has no match for.
    pub fn add_headers(&mut self, words: &[String], dialect: &Dialect) -> Result<(), String> {
        let level = self.level;
        for word in self.add(words)? {
            let is_neutral = starts_with_any(&word, &NEUTRAL);
            // A case is no trusted source of flags that name files.
            let is_safe =
                is_neutral || starts_with_any(&word, &["-fvk-", "-fspv-", "-HV"]) || word.parse::<u32>().is_ok();
            if dialect.takes_dxc_flags && is_safe {
                self.pass(word, dialect);
            } else if !is_neutral {
                return Err(word);
            }
        }
        self.level = level.or(self.level);
        Ok(())
    }

    /// For a compiler that has no flags but those that are modelled.
    pub fn refuse_unknown(&self) -> Result<(), String> {
        let unknown = self.passed.iter().find(|word| !starts_with_any(word, &NEUTRAL));
        unknown.map_or(Ok(()), |word| Err(format!("it does not take `{word}`")))
    }

    fn pass(&mut self, word: String, dialect: &Dialect) {
        if starts_with_any(&word, &UNMODELLED) || starts_with_any(&word, dialect.unmodelled) {
            self.unmodelled.get_or_insert_with(|| word.clone());
        }
        self.passed.push(word);
    }

    /// Takes in what is modelled, and returns the other words.
    fn add(&mut self, words: &[String]) -> Result<Vec<String>, String> {
        let (mut modelled, mut others) = (Vec::new(), Vec::new());
        let mut words = words.iter().cloned();
        while let Some(word) = words.next() {
            let mut value = |flag: &str| match &word[flag.len()..] {
                "" => words.next().ok_or_else(|| format!("`{flag}` needs a value")),
                joined => Ok(joined.to_owned()),
            };
            if let Some(level) = Level::from_flag(&word) {
                self.level = Some(level);
            } else if FORWARDING.contains(&word.as_str()) {
                let forwarded = value(&word)?;
                others.extend([word, forwarded]);
            } else if word.starts_with("-T") {
                let profile = value("-T")?;
                if self.options.apply_flags(&["-T", &profile]).is_err() {
                    self.unmodelled = Some(format!("-T {profile}"));
                }
                self.profile = Some(profile);
            } else if word.starts_with("-HV") {
                let version = value("-HV")?;
                let is_older = ["2016", "2017", "2018"].contains(&version.as_str());
                if is_older { &mut others } else { &mut modelled }.extend(["-HV".to_owned(), version]);
            } else if word == "-fspv-target-env=vulkan1.4" || word.starts_with("-fspv-target-env=universal") {
                others.push(word);
            } else if word != "-spirv" {
                modelled.push(word);
            }
        }
        others.extend(self.options.apply_flags(&modelled).map_err(|error| error.to_string())?);
        Ok(others)
    }
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.starts_with(start))
}

/// `--flag '-HV 202x'` is two words, though a path or a definition may hold spaces.
fn split(flag: &str) -> Vec<String> {
    match flag.split_once(' ') {
        Some((name @ ("-I" | "-D"), value)) => vec![name.into(), value.into()],
        Some((name, _)) if name.starts_with('-') && !name.contains('=') && !starts_with_any(name, &["-I", "-D"]) => {
            flag.split_whitespace().map(String::from).collect()
        }
        _ => vec![flag.into()],
    }
}

/// The flag that selects these layout rules, if one does.
pub(crate) fn layout_flag(rules: LayoutRules) -> Option<&'static str> {
    match rules {
        LayoutRules::Gl => Some("-fvk-use-gl-layout"),
        LayoutRules::DirectX => Some("-fvk-use-dx-layout"),
        LayoutRules::Scalar => Some("-fvk-use-scalar-layout"),
        LayoutRules::Relaxed | LayoutRules::Glslang | LayoutRules::Slang => None,
    }
}

/// The flags that give DXC these options, but for the stage, the entry point and the preprocessor's.
pub(crate) fn dxc_flags(options: &Options) -> Vec<String> {
    let version = if options.language == Language::Hlsl202x { "202x" } else { "2021" };
    let mut flags = vec!["-HV".into(), version.into(), format!("{ENVIRONMENT}{}", options.vulkan.name())];
    let switches = [
        options.enable_16bit_types.then_some("-enable-16bit-types"),
        layout_flag(options.layout),
        (options.orientation == Orientation::RowMajor).then_some("-Zpr"),
        options.legacy_buffer_matrix_order.then_some("-fspv-use-legacy-buffer-matrix-order"),
    ];
    flags.extend(switches.into_iter().flatten().map(String::from));
    flags.extend(shift_flags(options));
    if options.default_set != 0 {
        flags.extend(["-auto-binding-space".into(), options.default_set.to_string()]);
    }
    flags
}

pub(crate) fn shift_flags(options: &Options) -> impl Iterator<Item = String> {
    options.binding_shifts.iter().flat_map(|shift| {
        let space = shift.space.map_or("all".into(), |space| space.to_string());
        [format!("-fvk-{}-shift", shift.letter), shift.amount.to_string(), space]
    })
}
