//! A shader on its way from seed to mutant, with what the front end makes of it.

use hlslsmith_hlsl::case::{self, Case, Header, Loaded};
use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax::{self, ast::File};

pub(crate) struct Shader {
    /// How it is compiled and dispatched, without any values.
    pub header: Header,
    /// The header that it came with.
    pub written: Header,
    pub code: String,
    /// With the header applied.
    pub options: Options,
    base: Options,
    /// Of `code`, if that came from our printer, so that each node has a span of its own.
    tree: Option<File>,
    /// Or the kind of the first error.
    pub case: Result<Box<Case>, Code>,
}

impl Shader {
    pub fn read(text: &str, base: &Options) -> Option<Shader> {
        let written = Header::parse(text).ok()?;
        let Header { stage, dispatch, flags, allows_races, .. } = written.clone();
        let code = text.lines().filter_map(|line| match Header::position_in(line) {
            Some(at) => Some(&line[..at]).filter(|code| !code.trim().is_empty()),
            None => Some(line),
        });
        let header = Header { stage, dispatch, flags, allows_races, ..Header::default() };
        Some(Shader { written, ..Shader::new(header, code.flat_map(|line| [line, "\n"]).collect(), base)? })
    }

    /// `None` if the header has a bad flag.
    pub fn new(header: Header, code: String, base: &Options) -> Option<Shader> {
        let options = options_under(&header, base)?;
        let case = match case::load_with(Sources::new("", code.as_str()), header.clone(), base) {
            Loaded::WellFormed(case) => Ok(case),
            Loaded::IllFormed(refused) | Loaded::Outside(refused) => Err(refused.rejection.errors[0].code),
            Loaded::BadHeader(_) => Err(Code::Limit),
        };
        Some(Shader { written: header.clone(), header, code, options, base: base.clone(), tree: None, case })
    }

    /// `code` preprocessed, changed by `tidy` and printed. `None` if it does not parse.
    pub fn print(header: Header, code: &str, base: &Options, tidy: fn(&mut File, &Options)) -> Option<Shader> {
        let options = options_under(&header, base)?;
        let parse = |code: &str| syntax::parse_foreign(&mut Sources::new("", code), &options).ok();
        let mut file = parse(code)?;
        tidy(&mut file, &options);
        let code = syntax::print(&file);
        Some(Shader { tree: Some(parse(&code)?), ..Shader::new(header, code, base)? })
    }

    pub fn printed(&self, tidy: fn(&mut File, &Options)) -> Option<Shader> {
        let printed = Shader::print(self.header.clone(), &self.code, &self.base, tidy)?;
        Some(Shader { written: self.written.clone(), ..printed })
    }

    pub fn tree(&self) -> Option<&File> {
        self.tree.as_ref()
    }

    pub fn program(&self) -> Option<&Program> {
        self.case.as_ref().ok().map(|case| &case.program)
    }

    pub fn is_well_formed(&self) -> bool {
        self.case.is_ok()
    }

    /// Whether it is well-formed, and has no more than `other` that the checker cannot vouch for.
    pub fn is_as_sound_as(&self, other: &Shader) -> bool {
        let open = |program: &Program| program.doubts.len() + program.unchecked.len();
        self.program().is_some_and(|ours| other.program().is_none_or(|theirs| open(ours) <= open(theirs)))
    }

    /// A case with one of the other errors is `bad-case` before any compiler is asked.
    pub fn reaches_a_compiler(&self) -> bool {
        matches!(self.case, Ok(_) | Err(Code::Syntax | Code::Type | Code::Unsupported))
    }
}

fn options_under(header: &Header, base: &Options) -> Option<Options> {
    let mut options = Options { stage: header.stage.unwrap_or(base.stage), ..base.clone() };
    options.apply_flags(&header.flags).ok().map(|_| options)
}
