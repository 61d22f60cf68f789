//! A case: HLSL whose `// hlslsmith:` comments say how to run it and what must come out.
//!
//! [`load`] reads the [`Header`], checks the shader and resolves the header's values into [`Object`]s, which hold
//! scalars in declaration order and know nothing of offsets. Any text loads as one of the kinds of [`Loaded`].

mod grid;
mod header;
mod neighbours;
mod object;
mod parse;
mod resolve;
pub mod sampler;
mod values;

pub use grid::Grid;
pub use header::{Header, Line, Region, Value};
pub use object::{Extent, Home, Object, Stored, Tolerance, path, region_address, region_layout};
pub use sampler::{Sampler, SamplerLine};

use crate::Rejection;
use crate::diagnostic::{Code, Diagnostic};
use crate::options::Options;
use crate::program::Program;
use crate::source::Sources;

/// A well-formed shader with its inputs.
#[derive(Clone, Debug)]
pub struct Case {
    pub sources: Sources,
    pub header: Header,
    /// Its options are those given to [`load`], with the header's stage and flags on top.
    pub program: Program,
    /// Descriptors in order of declaration, then globals, then regions. None if the program is not run.
    pub objects: Vec<Object>,
    /// The id of each specialisation constant that the header gives a value, with its bits.
    pub specialized: Vec<(u32, u64)>,
}

/// Lanes in a wave, where nothing says otherwise.
const WAVE_SIZE: u32 = 32;

/// What a file turned out to be.
#[derive(Clone, Debug)]
pub enum Loaded {
    WellFormed(Box<Case>),
    /// The header has `expect error at`, and the front end refuses the shader too, on those lines or not.
    IllFormed(Box<Refused>),
    /// The front end refuses the shader though the header expects no error: it is outside our language, or wrong.
    Outside(Box<Refused>),
    /// The header is malformed, does not fit the shader, or expects an error in a well-formed shader.
    BadHeader(Box<BadHeader>),
}

#[derive(Clone, Debug)]
pub struct Refused {
    pub sources: Sources,
    pub header: Header,
    /// With the header's stage and flags applied.
    pub options: Options,
    pub rejection: Rejection,
}

#[derive(Clone, Debug)]
pub struct BadHeader {
    pub sources: Sources,
    pub error: Diagnostic,
}

/// Loads the main file of `sources`. The header's stage and flags apply on top of `base`.
pub fn load(sources: Sources, base: &Options) -> Loaded {
    match Header::parse(sources.text()) {
        Ok(header) => load_with(sources, header, base),
        Err(error) => bad_header(sources, error),
    }
}

/// As [`load`], with a header that stands in for whatever the text holds.
pub fn load_with(mut sources: Sources, header: Header, base: &Options) -> Loaded {
    let mut options = base.clone();
    options.stage = header.stage.unwrap_or(options.stage);
    if let Err(error) = options.apply_flags(&header.flags) {
        return bad_header(sources, Diagnostic::new(Code::Syntax, Default::default(), error.to_string()));
    }
    match (crate::analyze(&mut sources, &options), header.error_lines.is_empty()) {
        (Ok(program), true) => match resolve::resolve(&header, &program) {
            Ok((objects, specialized)) => {
                Loaded::WellFormed(Box::new(Case { sources, header, program, objects, specialized }))
            }
            Err(error) => bad_header(sources, error),
        },
        (Ok(_), false) => {
            let message = "the header expects an error, but the shader is well-formed";
            bad_header(sources, Diagnostic::new(Code::Type, header.error_span, message))
        }
        (Err(rejection), true) => Loaded::Outside(Box::new(Refused { sources, header, options, rejection })),
        (Err(rejection), false) => Loaded::IllFormed(Box::new(Refused { sources, header, options, rejection })),
    }
}

fn bad_header(sources: Sources, error: Diagnostic) -> Loaded {
    Loaded::BadHeader(Box::new(BadHeader { sources, error }))
}

impl Loaded {
    /// The well-formed case, or else the first error, rendered without colour.
    pub fn well_formed(self) -> Result<Case, String> {
        match self {
            Loaded::WellFormed(case) => Ok(*case),
            Loaded::IllFormed(refused) | Loaded::Outside(refused) => {
                Err(refused.rejection.errors[0].render(&refused.sources, false))
            }
            Loaded::BadHeader(bad) => Err(bad.error.render(&bad.sources, false)),
        }
    }
}

impl Case {
    /// Gives the same shader another header, whose stage and flags are taken to be the same.
    pub fn set_header(&mut self, header: Header) -> Result<(), Diagnostic> {
        (self.objects, self.specialized) = resolve::resolve(&header, &self.program)?;
        self.header = header;
        Ok(())
    }

    pub fn wave_size(&self) -> u32 {
        self.program.entry.wave_size.or(self.header.wave).unwrap_or(WAVE_SIZE)
    }

    /// The line that gives the leading scalars of `object` these bits.
    pub fn line(&self, object: &Object, bits: &[u64]) -> Line {
        let value = |(&bits, stored): (&u64, Stored)| {
            let address = (stored.scalar == crate::types::Scalar::U64).then(|| self.address(bits));
            address.flatten().unwrap_or_else(|| stored.value(bits))
        };
        Line::new(&object.name, bits.iter().zip(object.stored(&self.program.types)).map(value).collect())
    }

    /// `bits` as an address, if they point into a region or just past it.
    fn address(&self, bits: u64) -> Option<Value> {
        let home = Home::Region(((bits >> 32) as u32).checked_sub(1)?);
        let object = self.objects.iter().find(|object| object.home == home)?;
        let stride = region_layout(&self.program, object.ty).1;
        let (element, bytes) = ((bits as u32).checked_div(stride)?, bits as u32 % stride);
        let is_inside = (element as usize, bytes) <= (object.extent.count(), 0);
        is_inside.then(|| Value::Address { region: object.name.clone(), element, bytes })
    }
}

/// The end of a message about an unknown `word`: the nearest of `known`, or else the first few.
fn suggest(word: &str, known: &[&str]) -> String {
    let distance = |name: &&&str| strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase());
    let is_near = |name: &&&str| distance(name) <= (word.len() / 3).max(1) || name.starts_with(word);
    match known.iter().filter(|_| (1..=100).contains(&word.len())).filter(is_near).min_by_key(distance) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if known.is_empty() => String::new(),
        None => format!("; choose from `{}`", known[..known.len().min(8)].join("`, `")),
    }
}
