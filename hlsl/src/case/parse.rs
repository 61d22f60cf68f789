//! Reads the header from raw text, before any preprocessing.

use super::{Header, Line, Region, Sampler, SamplerLine, Value, suggest};
use crate::diagnostic::{Code, Diagnostic};
use crate::flags::{DXC, Flag, Role, Takes};
use crate::limits::WAVE_SIZES;
use crate::options::{Options, Stage};
use crate::source::Span;

const PREFIX: &str = "hlslsmith";
const DIRECTIVES: [&str; 14] = [
    "stage",
    "dispatch",
    "flags",
    "allow",
    "memory",
    "size",
    "input",
    "expect",
    "wave",
    "sampler",
    "ddx",
    "ddy",
    "specialize",
    "tolerance",
];
/// What Vulkan promises for each dimension of a dispatch.
const MAX_GROUPS: u32 = 65535;

/// The switches that change the meaning, and are long enough for a near miss to be a misspelling.
fn long_switches() -> impl Iterator<Item = String> {
    let is_switch = |flag: &&Flag| matches!((flag.role, flag.takes), (Role::Modelled, Takes::Nothing));
    DXC.iter().filter(is_switch).map(|flag| flag.spellings[0].replacen('/', "-", 1)).filter(|name| name.len() > 16)
}

impl Header {
    /// Reads the header lines of a main file's `text`.
    pub fn parse(text: &str) -> Result<Header, Diagnostic> {
        let mut parser = Parser { text, header: Header::default() };
        for line in text.lines() {
            if let Some(comment) = comment(line) {
                parser.comment(comment)?;
            }
        }
        Ok(parser.header)
    }

    /// Where in this line of source a header comment starts, if it has one.
    pub fn position_in(line: &str) -> Option<usize> {
        comment(line)?.strip_prefix(PREFIX)?.trim_start().starts_with(':').then(|| line.find("//"))?
    }
}

fn comment(line: &str) -> Option<&str> {
    Some(line[line.find("//")?..].trim_start_matches('/').trim())
}

/// Splits off the leading run of letters, digits and underscores.
fn word(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}

struct Parser<'a> {
    text: &'a str,
    header: Header,
}

impl Parser<'_> {
    /// `part` is a slice of the text.
    fn span(&self, part: &str) -> Span {
        let start = (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Span { start, end: start + part.len() as u32 }
    }

    fn fail<T>(&self, part: &str, message: impl Into<String>) -> Result<T, Diagnostic> {
        Err(Diagnostic::new(Code::Syntax, self.span(part), message))
    }

    fn comment(&mut self, comment: &str) -> Result<(), Diagnostic> {
        let (prefix, rest) = comment.split_at(comment.find([':', ' ', '\t']).unwrap_or(comment.len()));
        let rest = rest.trim_start();
        match rest.strip_prefix(':') {
            Some(line) if prefix == PREFIX => self.directive(line.split(" //").next().unwrap_or(line).trim()),
            colon => {
                let is_near = (7..=12).contains(&prefix.len())
                    && strsim::damerau_levenshtein(&prefix.to_ascii_lowercase(), PREFIX) <= 2;
                if is_near && (colon.is_some() || DIRECTIVES.contains(&word(rest).0)) {
                    return self.fail(prefix, format!("this is almost a header line; did you mean `{PREFIX}:`?"));
                }
                Ok(())
            }
        }
    }

    fn directive(&mut self, line: &str) -> Result<(), Diagnostic> {
        let (directive, rest) = word(line);
        match directive {
            "stage" if self.header.stage.is_some() => self.fail(line, "the stage is given twice"),
            "dispatch" if self.header.dispatch.is_some() => self.fail(line, "the dispatch is given twice"),
            "stage" => self.stage(rest),
            "dispatch" => self.dispatch(line, rest),
            "flags" => self.flags(line, rest),
            "allow" if rest == "races" => {
                self.header.allows_races = true;
                Ok(())
            }
            "allow" if rest == "undefined" => {
                self.header.allows_undefined = true;
                Ok(())
            }
            "allow" => self.fail(line, format!("unknown allowance `{rest}`{}", suggest(rest, &["races", "undefined"]))),
            "wave" if self.header.wave.is_some() => self.fail(line, "the size of a wave is given twice"),
            "wave" => {
                self.header.wave = rest.parse().ok().filter(|lanes| WAVE_SIZES.contains(lanes));
                self.header.wave.map_or_else(|| self.fail(line, "a wave has 4, 8, 16, 32, 64 or 128 lanes"), |_| Ok(()))
            }
            "sampler" => self.sampler(line, rest),
            "memory" => self.region(line, rest),
            "expect" if !rest.contains('=') && strsim::damerau_levenshtein(word(rest).0, "error") <= 2 => {
                self.errors(line, rest)
            }
            _ if let Some(kind) = self.header.lists().iter().position(|(name, _)| *name == directive) => {
                let (name, list) = self.named_list(directive, line, rest)?;
                // Lists are most of a generated header. `collect` would not reserve, and `','` searches slower over
                // such short stretches.
                let mut values = Vec::with_capacity(list.len() / 4 + 1);
                for text in list.split_terminator([',']) {
                    values.push(self.value(text.trim())?);
                }
                let line = Line { span: self.span(line), ..Line::new(name, values) };
                self.header.lists_mut()[kind].push(line);
                Ok(())
            }
            _ => {
                let at = if directive.is_empty() { line } else { directive };
                self.fail(at, format!("unknown header line `{directive}`{}", suggest(directive, &DIRECTIVES)))
            }
        }
    }

    fn stage(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.header.stage = Stage::named(name);
        if self.header.stage.is_none() {
            return self.fail(
                name,
                format!("unknown stage `{name}`{}", suggest(name, &Vec::from_iter(Stage::all().map(Stage::name)))),
            );
        }
        Ok(())
    }

    fn count(&self, text: &str, what: &str, max: u32) -> Result<u32, Diagnostic> {
        match text.parse() {
            Ok(number) if (1..=max).contains(&number) => Ok(number),
            _ => self.fail(text, format!("{what} is a number from 1 to {max}, not `{text}`")),
        }
    }

    fn dispatch(&mut self, line: &str, rest: &str) -> Result<(), Diagnostic> {
        let counts = rest.split_whitespace().map(|text| self.count(text, "a workgroup count", MAX_GROUPS));
        match counts.collect::<Result<Vec<_>, _>>()?.try_into() {
            Ok(counts) => self.header.dispatch = Some(counts),
            Err(_) => return self.fail(line, "`dispatch` takes three workgroup counts, as in `dispatch 3 1 1`"),
        }
        Ok(())
    }

    fn flags(&mut self, line: &str, rest: &str) -> Result<(), Diagnostic> {
        let words: Vec<&str> = rest.split_whitespace().collect();
        let others = Options::default().apply_flags(&words).or_else(|error| self.fail(line, error.to_string()))?;
        for word in words.iter().filter(|word| others.iter().any(|other| other == *word)) {
            let distance = |flag: &String| strsim::damerau_levenshtein(word, flag);
            if let Some(flag) = long_switches().min_by_key(distance).filter(|flag| distance(flag) <= 3) {
                return self.fail(word, format!("unknown flag `{word}`; did you mean `{flag}`?"));
            }
        }
        self.header.flags.extend(words.into_iter().map(String::from));
        Ok(())
    }

    fn region(&mut self, line: &str, rest: &str) -> Result<(), Diagnostic> {
        let (name, rest) = word(rest);
        let parts = rest.strip_prefix(':').and_then(|rest| rest.strip_suffix(']')?.rsplit_once('['));
        let Some((element, count)) = parts.filter(|_| !name.is_empty()) else {
            return self.fail(line, "`memory` takes a name, a type and a count, as in `memory nodes : Node[4]`");
        };
        if self.header.regions.iter().any(|region| region.name == name) {
            return self.fail(name, format!("the memory `{name}` is declared twice"));
        }
        let count = self.count(count.trim(), "the count", u32::MAX)?;
        self.header.regions.push(Region { span: self.span(line), ..Region::new(name, element.trim(), count) });
        Ok(())
    }

    fn errors(&mut self, line: &str, rest: &str) -> Result<(), Diagnostic> {
        let (error, rest) = word(rest);
        let (at, numbers) = word(rest);
        if (error, at) != ("error", "at") {
            return self.fail(line, "this is almost a header line; did you mean `expect error at`, then line numbers?");
        }
        if !self.header.error_lines.is_empty() {
            return self.fail(line, "`expect error at` is given twice; list all the lines in one");
        }
        let last = self.text.lines().count() as u32;
        let lines = numbers.split(',').map(|text| self.count(text.trim(), "a line of this file", last));
        self.header.error_lines = lines.collect::<Result<_, _>>()?;
        self.header.error_span = self.span(line);
        Ok(())
    }

    /// The name in `NAME = [...]`, and what is between the brackets.
    fn named_list<'t>(&self, directive: &str, line: &str, rest: &'t str) -> Result<(&'t str, &'t str), Diagnostic> {
        let parts = rest
            .split_once('=')
            .and_then(|(name, list)| Some((name.trim(), list.trim().strip_prefix('[')?.strip_suffix(']')?.trim())));
        let example = if directive == "sampler" { "smooth = [linear, repeat]" } else { "data = [1, 2]" };
        let problem =
            || self.fail(line, format!("`{directive}` takes a name and a list, as in `{directive} {example}`"));
        parts.filter(|(name, _)| !name.is_empty()).map_or_else(problem, Ok)
    }

    fn sampler(&mut self, line: &str, rest: &str) -> Result<(), Diagnostic> {
        let ((name, list), mut sampler) = (self.named_list("sampler", line, rest)?, Sampler::default());
        if let Some(word) = list.split_terminator(',').map(str::trim).find(|word| sampler.apply(word).is_none()) {
            return self.fail(word, format!("a sampler takes {}; not `{word}`", Sampler::WORDS));
        } else if sampler.min_lod > sampler.max_lod {
            return self.fail(line, "`min-lod` is above `max-lod`");
        }
        self.header.samplers.push(SamplerLine { name: name.into(), sampler, span: self.span(line) });
        Ok(())
    }

    fn value(&self, text: &str) -> Result<Value, Diagnostic> {
        let value = text.strip_prefix('&').map_or_else(|| number(text), address);
        value.map_or_else(|| self.fail(text, format!("`{text}` is not a number or an address within range")), Ok)
    }
}

fn number(text: &str) -> Option<Value> {
    // Most are small and whole, and an image has hundreds.
    if let Ok(number) = text.parse::<u32>() {
        return Some(Value::Integer(number.into()));
    } else if let Some(Ok(number)) = text.strip_suffix(".0").map(str::parse::<u32>) {
        return Some(Value::Float(number.into()));
    }
    let integer = text.trim_end_matches(['u', 'U', 'l', 'L']);
    if let Some(digits) = integer.strip_prefix("0x").or_else(|| integer.strip_prefix("0X")) {
        return u64::from_str_radix(digits, 16).ok().map(Value::Bits);
    }
    if let Ok(number) = integer.parse() {
        return Some(Value::Integer(number));
    }
    match text {
        "false" => Some(Value::Integer(0)),
        "true" => Some(Value::Integer(1)),
        "nan" => Some(Value::Float(f64::NAN)),
        "inf" => Some(Value::Float(f64::INFINITY)),
        "-inf" => Some(Value::Float(f64::NEG_INFINITY)),
        _ => {
            let number: f64 = text.strip_suffix(['f', 'F', 'h', 'H', 'l', 'L']).unwrap_or(text).parse().ok()?;
            number.is_finite().then_some(Value::Float(number))
        }
    }
}

fn address(text: &str) -> Option<Value> {
    let (region, rest) = word(text);
    let (element, rest) = match rest.strip_prefix('[') {
        Some(rest) => rest.split_once(']')?,
        None => ("0", rest),
    };
    let bytes = if rest.is_empty() { "0" } else { rest.trim_start().strip_prefix('+')? };
    let (element, bytes) = (element.trim().parse().ok()?, bytes.trim().parse().ok()?);
    (!region.is_empty()).then(|| Value::Address { region: region.into(), element, bytes })
}
