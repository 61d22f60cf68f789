//! Holds the reference's values to the `CHECK` lines of a test that has no `Results`.
//!
//! The lines are about the buffers as the suite's runner prints them. Only names, counters and data are printed here, so
//! lines about anything else are passed over, and `CHECK-NEXT` counts as `CHECK`.

use regex::Regex;

use super::Error;
use super::data::Format;

/// A buffer after the run.
pub struct Printed {
    pub name: String,
    pub format: Format,
    /// Of each resource in the array.
    pub contents: Vec<Vec<u8>>,
    pub counters: Vec<u64>,
}

impl Printed {
    fn text(&self) -> String {
        let list = |values: Vec<String>| format!("[ {} ]", values.join(", "));
        let data =
            |bytes: &Vec<u8>| list(bytes.chunks_exact(self.format.bytes()).map(|it| self.format.print(it)).collect());
        let counters = match self.counters[..] {
            [] => String::new(),
            [only] => format!("Counter: {only} Counters: [ {only} ] "),
            _ => format!("Counters: {} ", list(self.counters.iter().map(u64::to_string).collect())),
        };
        let dash = if self.contents.len() > 1 { "- " } else { "" };
        let lists = String::from_iter(self.contents.iter().map(|bytes| format!("{dash}{} ", data(bytes))));
        format!("- Name: {} {counters}Data: {lists}", self.name)
    }
}

pub fn check(lines: &[String], buffers: &[Printed]) -> Result<(), Error> {
    let (text, mut at, mut forbidden) = (String::from_iter(buffers.iter().map(Printed::text)), 0, Vec::new());
    let unmet =
        |line: &str| Error::Unsupported(format!("the reference's values, as we print them, do not meet `CHECK{line}`"));
    for line in lines.iter().map(String::as_str).chain([": {{$}}"]) {
        let (kind, wanted) = line.split_once(':').unwrap_or_default();
        if pattern!(r"^[\s-]*(?:(?:Format|Stride|Channels|ArraySize|OutputProps|Height|Width|Depth):|$|\.\.\.)")
            .is_match(wanted)
        {
            continue;
        }
        let parts = wanted.trim().split("{{").enumerate().map(|(index, part)| {
            let (expression, plain) = part.split_once("}}").filter(|_| index > 0).unwrap_or(("", part));
            format!(
                "(?:{}){}",
                expression.replace(".*", r"[^\]]*?"),
                pattern!(r"\s+").replace_all(&regex::escape(plain), r"\s*")
            )
        });
        let pattern = Regex::new(&String::from_iter(parts)).map_err(|_| unmet(line))?;
        if kind == "-NOT" {
            forbidden.push((line, pattern));
            continue;
        }
        let found = pattern.find_at(&text, at).ok_or_else(|| unmet(line))?;
        if let Some((line, _)) = forbidden.drain(..).find(|(_, pattern)| pattern.is_match(&text[at..found.start()])) {
            return Err(unmet(line));
        }
        at = if kind == "-DAG" { at } else { found.end() };
    }
    Ok(())
}
