//! A test case as text.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::{self, Sources};

use super::expectation::{Expectation, Inputs, bad_case, located};
use super::offload;
use crate::diagnose::generalised;
use crate::model::{Error, Evaluation, Excuse, Outcome};
use crate::system::files::folder_of;
use crate::system::lock;

/// What the reference makes of it is worked out once, however many targets it is given to.
pub struct TestCase {
    name: String,
    text: Arc<str>,
    /// Where its includes are, if it came from a file.
    pub(crate) folder: Option<PathBuf>,
    /// Or the evaluation of a text that cannot be a case.
    pub(crate) header: Result<Header, Box<Evaluation>>,
    /// Our front end is not asked about it, and it reaches the compiler as it is. Only crashes and validity are judged.
    pub(crate) is_unread: bool,
    /// Unless it fails there, it is compiled at this end of a target's levels only.
    pub(crate) sampled: Option<End>,
    /// If it is ill-formed, a time-out is not confirmed with a longer limit.
    pub(crate) spares_ill_formed_hang: bool,
    inputs: Inputs,
    expectations: Mutex<Vec<(Options, Arc<Expectation>)>>,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Lowest,
    Highest,
}

impl TestCase {
    /// `name` is for diagnostics.
    pub fn new(name: &str, text: impl Into<String>) -> TestCase {
        let text: Arc<str> = text.into().into();
        let header = Header::parse(&text)
            .map_err(|error| Box::new(located(bad_case, &error, &Sources::new(name, text.clone()))));
        TestCase {
            name: name.into(),
            text,
            folder: None,
            header,
            is_unread: false,
            sampled: None,
            spares_ill_formed_hang: false,
            inputs: Inputs::Given,
            expectations: Mutex::default(),
        }
    }

    /// Reads a shader, or an offload-test-suite `.test` file, in any encoding that editors save. A file that holds no
    /// text gives a case whose verdict is `bad-case`.
    pub fn read(path: &Path) -> Result<TestCase, Error> {
        Ok(TestCase::read_all(path)?.pop().expect("there is at least one"))
    }

    /// As [`TestCase::read`], which gives the last. A `.test` file has a case for each shader of each pipeline.
    pub fn read_all(path: &Path) -> Result<Vec<TestCase>, Error> {
        let name = path.display().to_string();
        let unfit = |outcome, detail: String| {
            vec![TestCase { header: Err(Box::new(Evaluation::new(outcome, detail))), ..TestCase::new(&name, "") }]
        };
        let of_part =
            |part: offload::Part| TestCase { inputs: Inputs::Several(part.further), ..TestCase::new(&name, part.text) };
        let cases = match source::read_text(path) {
            Err(error) if !path.is_file() => return Err(Error::failed(error)),
            Err(error) => unfit(bad_case("not a text file".into()), error.to_string()),
            Ok(text) if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("test")) => {
                match offload::read_all(&name, &text, &Options::default()) {
                    Ok(parts) => parts.into_iter().map(of_part).collect(),
                    Err(offload::Error::Unsupported(reason)) => {
                        unfit(Outcome::excused(Excuse::Undecided, generalised(&reason, "")), reason)
                    }
                    Err(offload::Error::Malformed(reason)) => unfit(bad_case("malformed test".into()), reason),
                }
            }
            Ok(text) => vec![TestCase::new(&name, text)],
        };
        Ok(cases.into_iter().map(|case| TestCase { folder: Some(folder_of(path).into()), ..case }).collect())
    }

    /// If its header gives no inputs, it is run on zeros and on so many random sets.
    pub fn with_drawn_inputs(self, runs: u32) -> TestCase {
        let inputs = if let Inputs::Given = self.inputs { Inputs::Drawn(runs) } else { self.inputs };
        TestCase { inputs, expectations: Mutex::default(), ..self }
    }

    /// With a header that stands in for the one in its text.
    pub(super) fn with_header(&self, header: Header) -> TestCase {
        TestCase { header: Ok(header), inputs: self.inputs.clone(), ..self.with_text(&*self.text) }
    }

    /// With these of DXC's flags after those of its header.
    pub fn with_flags(mut self, flags: &[String]) -> TestCase {
        self.header.iter_mut().for_each(|header| header.flags.extend_from_slice(flags));
        TestCase { expectations: Mutex::default(), ..self }
    }

    /// In its text.
    pub(crate) fn has_no_header(&self) -> bool {
        Header::parse(&self.text).is_ok_and(|header| header == Header::default())
    }

    /// The stage and the flags that it is compiled with, as header lines.
    pub fn compilation(&self) -> Header {
        self.header.as_ref().map(Header::of_compilation).unwrap_or_default()
    }

    /// The case whose text says all that led to `evaluation`, with the inputs that it failed on. Line numbers stay.
    pub fn pinned(&self, evaluation: &Evaluation) -> TestCase {
        let is_written =
            |header: &&Header| Header::parse(&self.text).is_ok_and(|written| written.to_string() == header.to_string());
        let Some(header) =
            evaluation.header.as_deref().or(self.header.as_ref().ok()).filter(|it| !is_written(it) && !self.is_unread)
        else {
            return self.with_text(&*self.text);
        };
        let code = self.text.lines().map(|line| Header::position_in(line).map_or(line, |at| &line[..at]));
        self.with_text(code.flat_map(|line| [line, "\n"]).collect::<String>() + &header.to_string())
    }

    /// The same case with other text: includes are looked for in the same folder.
    pub fn with_text(&self, text: impl Into<String>) -> TestCase {
        let case = TestCase { folder: self.folder.clone(), ..TestCase::new(&self.name, text) };
        if self.is_unread { case.into_unread() } else { case }
    }

    pub(crate) fn sampled_at(self, sampled: Option<End>) -> TestCase {
        TestCase { sampled, ..self }
    }

    /// For a command that says all there is to say about the shader.
    pub fn into_unread(self) -> TestCase {
        TestCase { header: Ok(Header::default()), is_unread: true, expectations: Mutex::default(), ..self }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `options` already hold the header's stage and flags.
    pub(crate) fn expectation(&self, header: &Header, options: &Options) -> Arc<Expectation> {
        let mut known = lock(&self.expectations);
        if let Some((_, expectation)) = known.iter().find(|(key, _)| key == options) {
            return expectation.clone();
        }
        let expectation = Arc::new(match self.is_unread {
            true => {
                Expectation::Foreign(Evaluation::new(Outcome::excused(Excuse::Undecided, "unread"), "it was not read"))
            }
            false => {
                let sources = Sources::new(self.name.clone(), self.text.clone());
                Expectation::of(
                    sources,
                    Header { flags: Vec::new(), stage: None, ..header.clone() },
                    options,
                    &self.inputs,
                )
            }
        });
        known.push((options.clone(), expectation.clone()));
        expectation
    }
}
