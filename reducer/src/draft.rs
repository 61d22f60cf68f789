//! A shader on its way down, and the standard that its successors are held to.

use std::rc::Rc;

use hlslsmith_hlsl::case::{self, Case, Header, Loaded, Refused};
use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::features::{Feature, FeatureSet, Role};
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::source::{Sources, Span};
use hlslsmith_hlsl::syntax::{self, Style, ast};
use hlslsmith_interpreter::{self as interpreter, Avoided, Limits, Observations, Outcome};

use crate::tree::remove_declarations;
use crate::weight::Weight;
use crate::{Settings, header};

/// Every candidate is as sound as the shader that it comes from.
enum Standard {
    /// The front end refuses the shader, so nothing is known.
    Free,
    /// Refused for these reasons alone. `marked` are the errors and notes that `expect error at` points to.
    IllFormed {
        reasons: Vec<(Code, String)>,
        marked: Vec<String>,
    },
    WellFormed,
    /// Defined, with no new features and nothing that targets are free to differ on, either of which could lead to
    /// another bug.
    Defined {
        features: FeatureSet,
        avoided: Vec<Avoided>,
        limits: Limits,
        longest_expect: Option<usize>,
        needs_output: bool,
    },
}

pub(crate) struct Parts {
    pub header: Header,
    /// `#include` lines that could not be followed.
    pub includes: Vec<String>,
    pub code: String,
    pub is_printed: bool,
}

pub(crate) struct Draft {
    /// The header, the includes and the code.
    pub text: String,
    pub header: Header,
    pub includes: Vec<String>,
    /// Spans count from its start.
    pub code: String,
    /// The code came from our printer: it has no macros, so each node has a span of its own.
    pub is_printed: bool,
    pub weight: Weight,
    pub case: Option<Box<Case>>,
    standard: Rc<Standard>,
    /// Before the header's stage and flags; `None` where the text must be left uninterpreted.
    options: Option<Rc<Options>>,
}

fn parse(printed: &str) -> Option<ast::File> {
    syntax::parse_foreign(&mut Sources::new("", printed), &Options::default()).ok()
}

/// The message with all that it quotes left out.
fn shape(message: &str) -> String {
    message.split('`').step_by(2).collect::<String>().replace(|digit: char| digit.is_ascii_digit(), "")
}

/// The errors and their notes.
fn places(refused: &Refused) -> impl Iterator<Item = (u32, String)> {
    fn of(error: &Diagnostic) -> impl Iterator<Item = (Span, &String)> {
        [(error.span, &error.message)].into_iter().chain(error.notes.iter().map(|note| (note.span, &note.message)))
    }
    let places = refused.rejection.errors.iter().flat_map(of);
    places.filter_map(|(span, message)| Some((refused.sources.location(span)?.line, shape(message))))
}

impl Draft {
    fn new(parts: Parts, case: Option<Box<Case>>, standard: Rc<Standard>, options: Option<Rc<Options>>) -> Draft {
        let Parts { header, includes, code, is_printed } = parts;
        let body = includes.concat() + &code;
        let (text, weight) = (format!("{header}{body}"), Weight::of(&header, &body));
        Draft { text, header, includes, code, is_printed, weight, case, standard, options }
    }

    /// The text as mere tokens, header lines and all.
    pub(crate) fn opaque(text: &str) -> Draft {
        let parts = Parts { header: Header::default(), includes: Vec::new(), code: text.into(), is_printed: false };
        Draft::new(parts, None, Rc::new(Standard::Free), None)
    }

    /// The text with its header moved to the top, held to the highest standard that it meets.
    pub(crate) fn understand(text: &str, settings: &Settings) -> Option<Draft> {
        let header = Header::parse(text).ok()?;
        let parts = Parts { header, includes: Vec::new(), code: header::strip(text), is_printed: false };
        let options = Rc::new(settings.options.clone());
        let draft = Draft::new(parts, None, Rc::new(Standard::Free), Some(options));
        if draft.header.error_lines.is_empty() {
            return Some(draft.upgraded(settings));
        }
        let sources = Sources::new(settings.name, text);
        let refused = refusal(case::load_with(sources, header::bare(&draft.header), &settings.options), settings)?;
        let reasons = refused.rejection.errors.iter().map(|error| (error.code, shape(&error.message))).collect();
        let is_marked = |(line, _): &(u32, String)| draft.header.error_lines.contains(line);
        let marked = places(&refused).filter(is_marked).map(|(_, shape)| shape).collect();
        let draft = Draft { standard: Rc::new(Standard::IllFormed { reasons, marked }), ..draft };
        draft.successor(draft.parts(), &[], settings)
    }

    fn parts(&self) -> Parts {
        let (header, includes, code) = (self.header.clone(), self.includes.clone(), self.code.clone());
        Parts { header, includes, code, is_printed: self.is_printed }
    }

    /// The same text, held to a higher standard if it now meets one.
    pub(crate) fn upgraded(self, settings: &Settings) -> Draft {
        let (Standard::Free, Some(given), []) = (&*self.standard, &self.options, &self.includes[..]) else {
            return self;
        };
        let guesses = [(Stage::Compute, true), (Stage::Pixel, false), (Stage::Vertex, false)];
        let guesses =
            guesses.map(|(stage, enable_16bit_types)| Options { stage, enable_16bit_types, ..(**given).clone() });
        let guesses = guesses.into_iter().filter(|_| settings.guess_options).map(Rc::new);
        for options in [Rc::clone(given)].into_iter().chain(guesses) {
            let sources = Sources::new(settings.name, self.code.as_str());
            if let Loaded::WellFormed(case) = case::load_with(sources, self.header.clone(), &options) {
                let standard = Rc::new(Standard::of(&case, settings));
                return Draft { case: Some(case), standard, options: Some(options), ..self };
            }
        }
        self
    }

    /// The shader preprocessed and printed afresh, if it parses.
    pub(crate) fn printed(&self, settings: &Settings) -> Option<Draft> {
        let mut options = Options::clone(self.options.as_ref()?);
        options.stage = self.header.stage.unwrap_or(options.stage);
        options.apply_flags(&self.header.flags).ok()?;
        let parse = |code: &str| syntax::parse_foreign(&mut Sources::new(settings.name, code), &options).ok();
        let (includes, file) = parse(&self.code).map(|file| (Vec::new(), file)).or_else(|| {
            let is_include = |line: &&str| {
                line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with("include"))
            };
            let (includes, rest): (Vec<_>, Vec<_>) = self.code.split_inclusive('\n').partition(is_include);
            let bare = |line: &str| line.split("//").next().unwrap_or(line).trim().to_owned() + "\n";
            Some((includes.into_iter().map(bare).collect(), parse(&rest.concat())?))
        })?;
        let code = syntax::print_with(&file, Style::Compact).text;
        let parts = Parts { header: self.header.clone(), includes, code, is_printed: true };
        Some(self.successor(parts, &[], settings)?.upgraded(settings))
    }

    /// The same text, whose successors may use any feature.
    pub(crate) fn with_any_features(mut self) -> Draft {
        if let Standard::Defined { avoided, limits, longest_expect, needs_output, .. } = &*self.standard {
            self.standard = Rc::new(Standard::Defined {
                features: Feature::all().collect(),
                avoided: avoided.clone(),
                limits: *limits,
                longest_expect: *longest_expect,
                needs_output: *needs_output,
            });
        }
        self
    }

    /// The defined bits that a run leaves in each writable object; `None` if the shader is not known to be defined.
    pub(crate) fn results(&self) -> Option<Vec<Vec<u64>>> {
        let (Standard::Defined { limits, .. }, Some(case)) = (&*self.standard, &self.case) else { return None };
        let outcome = interpreter::run_within(case, *limits).ok()?;
        let written = case.objects.iter().zip(&outcome.objects).filter(|(object, _)| object.writable);
        Some(written.map(|(_, finals)| finals.iter().map(|last| last.bits & last.meaningful).collect()).collect())
    }

    pub(crate) fn tree(&self) -> Option<ast::File> {
        self.is_printed.then(|| parse(&self.code))?
    }

    /// Whether the front end vouches for each successor.
    pub(crate) fn is_checked(&self) -> bool {
        !matches!(*self.standard, Standard::Free)
    }

    pub(crate) fn features(&self) -> FeatureSet {
        self.case.as_ref().map(|case| case.program.features).unwrap_or_default()
    }

    /// What each expression gave, if the shader runs.
    pub(crate) fn observe(&self) -> Option<Observations> {
        let limits = match *self.standard {
            Standard::Defined { limits, .. } => limits,
            _ => Limits { steps: 1_000_000, ..Limits::default() },
        };
        interpreter::observe(self.case.as_ref()?, limits).ok().map(|(_, observations)| observations)
    }

    /// The draft of `parts`, with its header brought into step, if it meets this one's standard.
    pub(crate) fn successor(&self, mut parts: Parts, new_names: &[(&str, &str)], settings: &Settings) -> Option<Draft> {
        let load = |parts: &Parts| {
            let sources = Sources::new(settings.name, parts.code.as_str());
            Some(case::load_with(sources, header::bare(&parts.header), self.options.as_ref()?))
        };
        let mut case = None;
        match &*self.standard {
            Standard::Free => header::rename(&mut parts.header, new_names),
            Standard::IllFormed { reasons, marked } => {
                let loaded = load(&parts)?;
                let checks = matches!(loaded, Loaded::WellFormed(_));
                let Some(refused) = refusal(loaded, settings) else {
                    parts.header = header::bare(&parts.header);
                    let mended = || Draft::new(parts, None, Rc::new(Standard::Free), self.options.clone());
                    return (checks && settings.may_mend).then(mended);
                };
                parts.header = ill_formed_header(&parts.header, &refused, reasons, marked)?;
            }
            standard => {
                let Loaded::WellFormed(mut new) = load(&parts)? else { return None };
                (new.program.doubts.len() <= self.case.as_ref()?.program.doubts.len()).then_some(())?;
                // No later step in code that is not checked could be trusted, so such code goes with its last use.
                if new.program.unchecked.len() > self.case.as_ref()?.program.unchecked.len() {
                    let mut file = parse(&parts.code).filter(|_| parts.is_printed)?;
                    remove_declarations(&mut file, &new.program.unchecked).then_some(())?;
                    parts.code = syntax::print_with(&file, Style::Compact).text;
                    return self.successor(parts, new_names, settings);
                }
                header::carry_inputs(self.case.as_ref()?, &parts.header, new_names, &mut new)?;
                parts.header = standard.admit(&new)?;
                case = Some(new);
            }
        }
        Some(Draft::new(parts, case, Rc::clone(&self.standard), self.options.clone()))
    }
}

/// Why a shader that was loaded with no `expect error at` is ill-formed.
fn refusal(loaded: Loaded, settings: &Settings) -> Option<Box<Refused>> {
    match loaded {
        Loaded::Outside(refused) => Some(refused),
        Loaded::WellFormed(case) => {
            let Case { sources, header, program, .. } = *case;
            let rejection = settings.back_end_error?(&program)?.into();
            Some(Box::new(Refused { sources, header, options: program.options, rejection }))
        }
        Loaded::IllFormed(_) | Loaded::BadHeader(_) => None,
    }
}

fn ill_formed_header(old: &Header, refused: &Refused, reasons: &[(Code, String)], marked: &[String]) -> Option<Header> {
    let errors = &refused.rejection.errors;
    if errors.len() > reasons.len()
        || errors.iter().any(|error| !reasons.contains(&(error.code, shape(&error.message))))
    {
        return None;
    }
    let mut header = header::bare(old);
    let header_lines = header.to_string().lines().count() as u32 + 1;
    let is_marked = |(_, shape): &(u32, String)| marked.is_empty() || marked.contains(shape);
    header.error_lines = places(refused).filter(is_marked).map(|(line, _)| line + header_lines).collect();
    header.error_lines.sort_unstable();
    header.error_lines.dedup();
    (!header.error_lines.is_empty()).then_some(header)
}

fn has_output(case: &Case, outcome: &Outcome) -> bool {
    let mut scalars =
        case.objects.iter().zip(&outcome.objects).flat_map(|(object, finals)| object.initial.iter().zip(finals));
    outcome.discarded || scalars.any(|(before, after)| (before ^ after.bits) & after.meaningful != 0)
}

impl Standard {
    fn of(case: &Case, settings: &Settings) -> Standard {
        let longest_expect = case.header.expects.iter().map(|line| line.values.len()).max();
        let outcome = (settings.keep_defined || longest_expect.is_some()).then(|| interpreter::run(case).ok());
        let Some(outcome) = outcome.flatten() else { return Standard::WellFormed };
        let features = case.program.features.union(Role::Plain.features());
        // Many steps make a loop endless; this finds them out early.
        let limits = Limits { steps: 2 * outcome.steps + 10_000, ..Limits::default() };
        let avoided = outcome.avoided.iter().map(|&(kind, _)| kind).collect();
        let needs_output = settings.keep_output && has_output(case, &outcome);
        Standard::Defined { features, avoided, limits, longest_expect, needs_output }
    }

    /// The header to print above a well-formed `case`, if it meets this standard.
    fn admit(&self, case: &Case) -> Option<Header> {
        let mut header = case.header.clone();
        if let Standard::Defined { features, avoided, limits, longest_expect, needs_output } = self {
            if !case.program.features.difference(*features).is_empty() {
                return None;
            }
            let outcome = interpreter::run_within(case, *limits).ok()?;
            if outcome.avoided.iter().any(|(kind, _)| !avoided.contains(kind))
                || (*needs_output && !has_output(case, &outcome))
            {
                return None;
            }
            header.expects = longest_expect.map(|longest| header::expects(case, &outcome, longest)).unwrap_or_default();
        }
        Some(header)
    }
}
