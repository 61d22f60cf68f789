//! Understands the reports of assertions, sanitizers and internal errors.

use std::collections::BTreeSet;

use super::frames::function_name;
use super::{message, one_line, without_numbers};

/// The cause of a crash in which we ended the compiler for its use of memory.
pub(crate) const MEMORY_CAP: &str = "memory cap";
/// Frames that a signature names.
const TOP_FRAMES: usize = 3;
/// Frames that the crashes of one family share.
const FAMILY_FRAMES: usize = 2;

/// What a crash comes down to.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Crash {
    pub signature: String,
    /// The signature names no place in the compiler, so it takes a reduced case to tell this crash from others.
    pub is_vague: bool,
    /// A backtrace would make the signature better.
    pub wants_frames: bool,
    /// The optimisation pass that was running, if the compiler says.
    pub pass: Option<String>,
    /// What it shares with crashes that have other signatures and are likely the same bug.
    pub family: Option<String>,
}

pub(crate) fn has_sanitizer_report(output: &str) -> bool {
    (output.contains("Sanitizer") || output.contains("runtime error")) && sanitizer(output).is_some()
}

/// Whether an assertion or a sanitizer stopped the compiler, at the fault itself.
pub(crate) fn reports_failed_check(output: &str) -> bool {
    has_failed_check(&without_excerpts(output))
}

fn has_failed_check(own_words: &str) -> bool {
    sanitizer(own_words).is_some() || assertion(own_words).is_some()
}

/// Whether a compiler that ended with an ordinary exit status says that it crashed.
pub(crate) fn reports_crash(output: &str) -> bool {
    let output = without_excerpts(output);
    has_failed_check(&output)
        || internal_error(&output).is_some()
        || pattern!(r"(?m)^Stack dump:|^PLEASE submit a bug report|command failed due to signal").is_match(&output)
}

/// Without the lines that only quote the shader, in which any words may stand.
fn without_excerpts(output: &str) -> String {
    let lines: Vec<&str> = output.lines().collect();
    let is_marker = |line: &&str| line.contains('^') && line.chars().all(|c| " \t^~".contains(c));
    let is_excerpt =
        |at: usize| pattern!(r"^\s*\d+ \| ").is_match(lines[at]) || lines.get(at + 1).is_some_and(is_marker);
    (0..lines.len()).filter(|&at| !is_excerpt(at)).flat_map(|at| [lines[at], "\n"]).collect()
}

impl Crash {
    /// `cause` is how the process ended, and `frames` come from `output` or from a debugger.
    pub fn read(cause: &str, output: &str, frames: &[String], shader: &str) -> Crash {
        let output = &without_excerpts(output);
        let running = pattern!(r#"Running pass ['"]([^'"<]+)"#).captures_iter(output).last();
        let pass = running.map(|found| found[1].trim().to_owned());
        let known = |signature: String, wants_frames| Crash {
            signature: one_line(&signature),
            is_vague: false,
            wants_frames,
            pass: pass.clone(),
            family: None,
        };
        let with_frames = |text: String, count| match top(frames, count) {
            top if top.is_empty() => known(text, true),
            top => known(format!("{text}{} {top}", if text.contains(" in ") { ", at" } else { " in" }), false),
        };
        if cause == MEMORY_CAP {
            return Crash { is_vague: true, ..known(cause.into(), false) };
        }
        if let Some(report) = sanitizer(output) {
            return Crash { wants_frames: false, ..with_frames(report, TOP_FRAMES) };
        }
        match assertion(output) {
            // An assertion in a header guards a cast or a container, and many bugs end in it.
            Some(Assertion { text, is_in_header: true }) => return with_frames(text, 2),
            Some(Assertion { text, .. }) => return known(text, false),
            None => {}
        }
        let caught = pattern!(
            r"(?i)access violation|terminal error|segmentation fault|LLVM Assert|argument of incompatible type"
        );
        let cause = match internal_error(output).map(|text| message(&without_operands(text), shader)) {
            Some(text) if caught.is_match(&text) => text,
            Some(text) => return Crash { family: long_vector_family(output), ..known(text, false) },
            None if output.contains("Stack dump:") => "crash".into(),
            None => cause.into(),
        };
        let cause = pass.as_ref().map_or(cause.clone(), |pass| format!("{cause} in pass '{pass}'"));
        let own: Vec<String> =
            frames.iter().skip_while(|name| pass.is_some() && is_llvm_utility(name)).cloned().collect();
        let family = (!own.is_empty()).then(|| format!("{cause} in {}", top(&own, FAMILY_FRAMES)));
        Crash { is_vague: frames.is_empty(), family, ..with_frames(cause, TOP_FRAMES) }
    }
}

/// A pass that follows one bad pointer lands now in one of these, now in another.
fn is_llvm_utility(function: &str) -> bool {
    function.starts_with("llvm::") && !["SPIRV", "Pass"].iter().any(|word| function.contains(word))
}

/// LLVM holds a matrix as one vector, too long for SPIR-V, and its back end stops at whichever instruction has it first.
fn long_vector_family(output: &str) -> Option<String> {
    let long = pattern!(r"unable to legalize instruction: .*<([5-9]|\d\d+) x ");
    long.is_match(output).then(|| "a long vector is not legalised".into())
}

/// The innermost frames, or for a runaway recursion, which may stop anywhere in its cycle, the functions that recur.
fn top(frames: &[String], count: usize) -> String {
    let recurs = |name: &&String| frames.iter().filter(|other| other == name).count() >= 8;
    let cycle: BTreeSet<&String> = frames.iter().filter(recurs).collect();
    let is_runaway = frames.iter().filter(recurs).count() * 10 >= frames.len() * 8 && !cycle.is_empty();
    let mut names: Vec<&str> = if is_runaway { cycle.into_iter().collect() } else { Vec::from_iter(frames) }
        .into_iter()
        .map(String::as_str)
        .collect();
    names.dedup();
    names.truncate(count);
    names.join(" < ")
}

fn sanitizer(output: &str) -> Option<String> {
    let report = pattern!(r"(?:ERROR|WARNING): (\w+Sanitizer): ([\w -]+?)(?: on | \(|:|$|\n)").captures(output);
    let report = report.map(|found| format!("{}: {}", &found[1], without_numbers(&found[2])));
    report.or_else(|| {
        let found =
            pattern!(r"([\w.+-]+\.(?:c|cc|cpp|cxx|h|hpp|inc)):\d+:\d+: runtime error: (.+)").captures(output)?;
        Some(format!("UndefinedBehaviorSanitizer: {} in {}", message(&found[2], ""), &found[1]))
    })
}

struct Assertion {
    text: String,
    is_in_header: bool,
}

/// The condition is the compiler's own source text, so it is kept as it is.
fn assertion(output: &str) -> Option<Assertion> {
    let forms = [
        // glibc
        pattern!(r"(?:(?<file>[^\s:]+):\d+: (?<function>.*): )?Assertion [`'‘](?<condition>(?s:.*?))['’] failed"),
        // macOS, musl and Windows
        pattern!(
            r"Assertion failed: \((?<condition>(?s:.*?))\), function (?<function>.+?), file (?<file>.+?), line \d+"
        ),
        pattern!(r"Assertion failed: (?<condition>.*) \((?<file>\S+): (?<function>\S+): \d+\)"),
        pattern!(r"Assertion failed: (?<condition>(?s:.*?)), file (?<file>.+?), line \d+"),
        // DXC
        pattern!(
            r"Error:\s+(?:assert\()?(?<condition>(?s:.*?))\)?\s*\nFile:\s*(?<file>[^\n]+?)\(\d+\)\s*Func:\s*(?<function>[^\s.]+)"
        ),
        // LLVM
        pattern!(r"(?m)(?:^(?<condition>.*)\n)?UNREACHABLE executed(?: at (?<file>\S+?):\d+)?"),
    ];
    let found = forms.into_iter().find_map(|form| form.captures(output))?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let file = part("file").rsplit(['/', '\\']).next().unwrap_or_default();
    let function = function_name(part("function"));
    let place = if function.is_empty() || function == "operator" { file } else { &function };
    let label = if found[0].contains("UNREACHABLE executed") { "unreachable" } else { "assertion" };
    let condition =
        if label == "assertion" { without_addresses(part("condition")) } else { message(part("condition"), "") };
    let condition: String = one_line(&condition).chars().take(140).collect();
    let text =
        if place.is_empty() { format!("{label} `{condition}`") } else { format!("{label} `{condition}` in {place}") };
    Some(Assertion { text, is_in_header: file.ends_with(".h") || file.ends_with(".hpp") })
}

/// Constants in a condition are small. Anything else that looks like a number was put in at run time.
fn without_addresses(condition: &str) -> String {
    pattern!(r"\b0x[0-9a-fA-F]{5,}\b|%\w+|\b\d{3,}\b").replace_all(condition, "N").into_owned()
}

/// LLVM prints a whole machine instruction that it cannot handle. Only the opcode is the same from case to case.
fn without_operands(text: &str) -> String {
    let instruction = pattern!(
        r"(cannot select|unable to legalize instruction|unable to translate instruction): (?:[^=]+ = )?(?:(?:n[su]w|nnan|ninf|nsz|arcp|contract|afn|reassoc|exact|disjoint|nneg|samesign) )*(\w+(?: intrinsic\(@[\w.]+\))?).*"
    );
    pattern!(r" \(in function: .*").replace(&instruction.replace(text, "$1: $2"), "").into_owned()
}

fn internal_error(output: &str) -> Option<&str> {
    let forms = [
        pattern!(r"(?:LLVM ERROR|error in backend): .+"),
        pattern!(r"panicked at [^\n]*\n.*"),
        pattern!(r"terminate called .+(?:\n\s*what\(\): .+)?"),
        pattern!(r"Slang compilation aborted due to an exception of \w+:? (?<gist>.+)"),
        pattern!(r"(?:Slang compilation aborted due to|assert failure:) .+"),
        pattern!(r"(?i)\binternal (?:compiler )?error\b.*"),
        pattern!(r"\w*(?:cast|Cast)<\w+>\(\) argument of incompatible type.*"),
        pattern!(r"(?i)\bassert(?:ion)? fail(?:ed|ure)\b.*"),
        pattern!(r"(?:double free|free\(\)|malloc\(\)|corrupted) .*|\*\*\* stack smashing detected"),
    ];
    let found = forms.into_iter().find_map(|form| form.captures(output))?;
    found.name("gist").or(found.get(0)).map(|text| text.as_str())
}
