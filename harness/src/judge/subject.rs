//! A case as text, and what the front end and the reference make of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hlslsmith_hlsl::case::{self, Case, Header, Loaded, Refused};
use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::{self, Sources};
use hlslsmith_hlsl::{Rejection, analyze};
use hlslsmith_interpreter::{Outcome, StopKind};

use super::JudgeError;
use crate::target::Level;
use crate::verdict::{Judgement, Verdict};
use crate::{offload, signature};

/// A case as text. What the reference makes of it is worked out once, however many targets judge it.
pub struct Subject {
    pub(super) name: String,
    text: Arc<str>,
    /// Where its includes are, if it came from a file.
    pub(super) folder: Option<PathBuf>,
    /// Or the verdict on a text that cannot be a case.
    pub(super) header: Result<Header, Box<Judgement>>,
    is_unread: bool,
    meanings: Mutex<Vec<(Options, Arc<Meaning>)>>,
}

/// What a text is under some options.
pub(super) enum Meaning {
    Defined(Box<Case>, Outcome),
    /// Well-formed, but the reference cannot tell its values, for the reason in the `unsupported` judgement.
    Opaque(Box<Case>, Judgement),
    /// With `expect error at`.
    IllFormed(Box<Refused>),
    /// Refused by our front end, though it may be HLSL. The judgement is for a target that refuses it too.
    Foreign(Judgement),
    /// `bad-case` or `undefined`.
    Unfit(Judgement),
}

impl Subject {
    /// `name` is for diagnostics.
    pub fn new(name: &str, text: impl Into<String>) -> Subject {
        let text: Arc<str> = text.into().into();
        let header = Header::parse(&text)
            .map_err(|error| Box::new(located(Verdict::BadCase, &error, &Sources::new(name, text.clone()))));
        Subject { name: name.into(), text, folder: None, header, is_unread: false, meanings: Mutex::default() }
    }

    /// Reads a shader, or an offload-test-suite `.test` file, in any encoding that editors save. A file that holds no
    /// text gives a subject whose verdict is `bad-case`.
    pub fn read(path: &Path) -> Result<Subject, JudgeError> {
        let name = path.display().to_string();
        let unfit = |verdict, signature: &str, detail: String| Subject {
            header: Err(Box::new(Judgement::new(verdict, signature, detail))),
            ..Subject::new(&name, "")
        };
        let subject = match source::read_text(path) {
            Err(error) if !path.is_file() => return Err(JudgeError::Failed(error.to_string())),
            Err(error) => unfit(Verdict::BadCase, "not a text file", error.to_string()),
            Ok(text) if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("test")) => {
                match offload::read(&name, &text, &Options::default()) {
                    Ok(text) => Subject::new(&name, text),
                    Err(offload::Error::Unsupported(reason)) => {
                        unfit(Verdict::Unsupported, &signature::message(&reason, ""), reason)
                    }
                    Err(offload::Error::Malformed(reason)) => unfit(Verdict::BadCase, "malformed test", reason),
                }
            }
            Ok(text) => Subject::new(&name, text),
        };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Subject { folder: Some(folder.into()), ..subject })
    }

    /// A shader that our front end is not asked about, so that it always reaches the compiler, as under a user's script.
    /// Only crashes and validity are judged.
    pub fn unread(name: &str, text: impl Into<String>) -> Subject {
        Subject { is_unread: true, ..Subject::new(name, text) }
    }

    /// The same case with other text: includes are looked for in the same folder.
    pub fn with_text(&self, text: impl Into<String>) -> Subject {
        Subject { folder: self.folder.clone(), ..Subject::new(&self.name, text) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `options` already hold the header's stage and flags.
    pub(super) fn meaning(&self, header: &Header, options: &Options) -> Arc<Meaning> {
        let mut known = self.meanings.lock().unwrap_or_else(|poison| poison.into_inner());
        if let Some((_, meaning)) = known.iter().find(|(key, _)| key == options) {
            return meaning.clone();
        }
        let meaning = Arc::new(self.work_out(Header { flags: Vec::new(), stage: None, ..header.clone() }, options));
        known.push((options.clone(), meaning.clone()));
        meaning
    }

    fn work_out(&self, header: Header, options: &Options) -> Meaning {
        if self.is_unread {
            return Meaning::Foreign(Judgement::new(Verdict::Unsupported, "unread", ""));
        }
        let sources = || Sources::new(self.name.clone(), self.text.clone());
        let expects_error = (!header.error_lines.is_empty()).then(|| header.clone());
        match case::load_with(sources(), header, options) {
            Loaded::WellFormed(case) => interpret(case),
            Loaded::IllFormed(refused) => Meaning::IllFormed(refused),
            Loaded::Outside(refused) => outside(&refused),
            Loaded::BadHeader(bad) => {
                expects_error.and_then(|header| refused_by_back_end(sources(), header, options)).map_or_else(
                    || Meaning::Unfit(located(Verdict::BadCase, &bad.error, &bad.sources)),
                    Meaning::IllFormed,
                )
            }
        }
    }
}

impl Meaning {
    pub fn case(&self) -> Option<&Case> {
        match self {
            Meaning::Defined(case, _) | Meaning::Opaque(case, _) => Some(case),
            _ => None,
        }
    }

    pub fn features(&self) -> FeatureSet {
        match self {
            Meaning::Defined(case, _) | Meaning::Opaque(case, _) => case.program.features,
            Meaning::IllFormed(refused) => refused.rejection.features,
            Meaning::Foreign(_) => FeatureSet::default(),
            Meaning::Unfit(judgement) => judgement.features,
        }
    }
}

fn located(verdict: Verdict, error: &Diagnostic, sources: &Sources) -> Judgement {
    let signature = signature::message(&error.message, sources.text());
    Judgement { output: error.render(sources, false), ..Judgement::new(verdict, signature, error.summary(sources)) }
}

fn interpret(case: Box<Case>) -> Meaning {
    let features = case.program.features;
    match hlslsmith_interpreter::run(&case) {
        Ok(outcome) => match outcome.contradiction(&case) {
            None => Meaning::Defined(case, outcome),
            Some(mismatch) => {
                let detail = format!("the reference contradicts an `expect` line: {mismatch}");
                Meaning::Unfit(Judgement {
                    features,
                    ..Judgement::new(Verdict::BadCase, "contradicts `expect`", detail)
                })
            }
        },
        Err(stop) => {
            let stopped = |verdict| Judgement { features, ..located(verdict, &stop.diagnostic, &case.sources) };
            let by_kind = |verdict| Judgement { signature: stop.kind.name().into(), ..stopped(verdict) };
            match stop.kind {
                StopKind::Undefined(_) => Meaning::Unfit(by_kind(Verdict::Undefined)),
                StopKind::StepLimit | StopKind::MemoryLimit => Meaning::Unfit(by_kind(Verdict::BadCase)),
                StopKind::Unsupported => {
                    let judgement = stopped(Verdict::Unsupported);
                    Meaning::Opaque(case, judgement)
                }
            }
        }
    }
}

/// Our front end cannot always tell a mistake from HLSL that it does not know. A file that gives inputs or results
/// means to be a case, so there a mistake is taken for one; elsewhere the target has a say.
fn outside(refused: &Refused) -> Meaning {
    let errors = &refused.rejection.errors;
    let means_to_be_a_case = !(refused.header.inputs.is_empty() && refused.header.expects.is_empty());
    let bad_case = || located(Verdict::BadCase, &errors[0], &refused.sources);
    match (errors.iter().find(|error| error.code == Code::Unsupported), errors[0].code) {
        (Some(error), _) => Meaning::Foreign(located(Verdict::Unsupported, error, &refused.sources)),
        (None, Code::Syntax | Code::Type) if !means_to_be_a_case => Meaning::Foreign(bad_case()),
        (None, _) => Meaning::Unfit(bad_case()),
    }
}

/// Whether logical addressing can express a use of a pointer only shows once the calls are resolved.
fn refused_by_back_end(mut sources: Sources, header: Header, options: &Options) -> Option<Box<Refused>> {
    let program = analyze(&mut sources, options).ok()?;
    let error =
        hlslsmith_compiler::compile(&program, Level::O0).err().filter(|error| error.code == Code::LogicalPointer)?;
    let rejection = Rejection { errors: vec![error], features: program.features };
    Some(Box::new(Refused { sources, header, options: options.clone(), rejection }))
}
