//! Reads what compilers and validators print, and boils it down to one line that is the same for every case that
//! meets the same bug: no ids, names, addresses, paths or line numbers survive.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

mod crash;
mod frames;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub(crate) use crash::{Crash, MEMORY_CAP, has_sanitizer_report, reports_crash, reports_failed_check};
pub(crate) use frames::frames;
use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::types::Space;
use hlslsmith_spirv::{Rule, Violation};
use regex::Captures;

use crate::target::SHADER;

/// Characters in a signature or a detail.
const LENGTH: usize = 240;

/// Features that most reduced cases keep because something has to hold or select a value, not because the bug needs it.
pub(crate) const PLUMBING: [Feature; 23] = {
    use Feature::*;
    [
        Float,
        Vector,
        Array,
        NestedArray,
        Struct,
        NestedStruct,
        Class,
        Alias,
        Using,
        Function,
        Branch,
        Loop,
        CompoundAssignment,
        DynamicIndex,
        InitializerList,
        StructuredBuffer,
        BufferStruct,
        Threads,
        Barrier,
        SystemValue,
        NarrowBuiltin,
        StaticConst,
        ImplicitBinding,
    ]
};

pub(crate) fn without_colour(text: &str) -> String {
    pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "").into_owned()
}

/// One line of bounded length.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars).take(LENGTH).collect()
}

/// The features of a reduced case that say most about its bug, which leaves out plumbing.
pub(crate) fn telling_features(features: FeatureSet) -> FeatureSet {
    let telling = features.difference(PLUMBING.into_iter().collect());
    if telling.is_empty() { features } else { telling }
}

/// Whether a compiler says that its own validator refused its module.
pub(crate) fn reports_invalid_module(output: &str) -> bool {
    let dxc = pattern!(r"generated SPIR-V is invalid|failed to (legalize|optimize) SPIR-V");
    dxc.is_match(output) || pattern!(r"Validation of generated SPIR-V failed|(?m)^error: line \d+: ").is_match(output)
}

/// The first error in a compiler's output, without its place and its label.
pub(crate) fn first_error(output: &str) -> &str {
    let labelled =
        pattern!(r"(?m)^(?:ERROR: (?:\S+:\d+: )?|(?:.*[:)] ?)??(?:fatal )?error(?: ?\[?[A-Z]?\d+\]?)?: )(.+)$");
    let message = labelled.captures(output).and_then(|found| found.get(1)).map(|message| message.as_str());
    message.or_else(|| output.lines().find(|line| !line.trim().is_empty())).unwrap_or("no message").trim()
}

/// The lines of the shader that errors and notes point at. Warnings, and the notes that follow them, do not count.
pub(crate) fn error_lines(output: &str) -> Vec<u32> {
    let place = pattern!(&format!(r"{}(?::|\()(\d+)", regex::escape(SHADER)));
    let severity = pattern!(r"(?i)(?:^|[:)] ?)(?:fatal )?(warning|error)\b");
    let mut is_warning = false;
    let mut lines = Vec::new();
    for line in output.lines() {
        is_warning = severity.captures(line).map_or(is_warning, |found| found[1].eq_ignore_ascii_case("warning"));
        lines
            .extend(place.captures_iter(line).filter(|_| !is_warning).filter_map(|found| found[1].parse::<u32>().ok()));
    }
    lines
}

/// A message without what varies from case to case: quoted text, numbers, paths, types, and the `shader`'s own names.
pub(crate) fn message(text: &str, shader: &str) -> String {
    let text = pattern!(r" \(aka '[^']*'\)| \[-W[\w-]+\]| \[with .*\]| \(vector of [^)]*\)").replace_all(text, "");
    let text = pattern!(r#"(^|[^\w])('[^']*'|"[^"]*"|`[^`]*`)"#).replace_all(&text, "$1'_'");
    let text = without_numbers(&text);
    let names = declared_names(shader);
    let type_name = pattern!(r"^(bool|u?int|float|half|double|min16\w+?)(\d\d_t)?([1-4](x[1-4])?)?$");
    let plain = |found: &Captures<'_>| {
        let is_variable = names.contains(&found[0]) || type_name.is_match(&found[0]);
        if is_variable { "_".to_owned() } else { found[0].to_owned() }
    };
    one_line(&pattern!(r"[A-Za-z_]\w*").replace_all(&text, plain))
}

/// Without paths, ids, addresses and numbers.
fn without_numbers(text: &str) -> String {
    let text = pattern!(r"(?:[A-Za-z]:)?[\w.+~-]*(?:[/\\][\w.+~-]+)*[/\\]([\w+-]+\.\w+)").replace_all(text, "$1");
    let text = pattern!(r"\d+\[%[^\]]*\]|%[\w.]+").replace_all(&text, "%_");
    pattern!(r"-?\b(0[xX][0-9a-fA-F]+|\d+(\.\d+)?)\b").replace_all(&text, "N").into_owned()
}

/// The identifiers of a shader that cannot be words of a sentence: those with a digit, a capital inside or an
/// underscore. Plain words are left alone, or a signature would depend on which of them a shader happens to use.
fn declared_names(shader: &str) -> HashSet<&str> {
    let words = pattern!(r"[A-Za-z_]\w*").find_iter(shader).map(|word| word.as_str());
    let is_coined = |word: &&str| {
        let is_camel = word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase);
        is_camel || word.contains(|c: char| c.is_ascii_digit()) && !word.starts_with("RW")
    };
    words.filter(is_coined).collect()
}

/// What `spirv-val`, or a compiler that quotes it, says is wrong: the message, and the opcode on the next line.
pub(crate) fn validator_message(output: &str) -> String {
    let first = first_error(output);
    let text = pattern!(r"^(generated SPIR-V is invalid|failed to \w+ SPIR-V|line \d+): ").replace(first, "");
    let rule = message(&pattern!(r"\[VUID-\w+-([\w-]+)\]|<id> ?").replace_all(&text, ""), "");
    let after = output.split_once(first).map_or("", |(_, rest)| rest);
    match pattern!(r"(?m)^\s+(?:%\S+ = )?(Op[A-Z]\w+)").captures(after) {
        Some(opcode) => format!("{}: {}", rule.chars().take(LENGTH / 2).collect::<String>(), &opcode[1]),
        None => rule,
    }
}

/// What a violation shares with those that the same bug gives in other instructions.
pub(crate) fn family_of(violation: &Violation) -> Option<String> {
    let class = match violation.opcode() {
        // One value of a wrong type shows in whichever instruction happens to compute with it.
        _ if violation.rule == Rule::OperandType && violation.detail.starts_with('%') => "an operand",
        _ if violation.rule == Rule::DuplicateType => "a type",
        // A pointer that is left in a variable or a composite is refused at whichever use comes first.
        "OpVariable"
        | "OpLoad"
        | "OpStore"
        | "OpCompositeConstruct"
        | "OpCompositeExtract"
        | "OpCompositeInsert"
        | "OpArrayLength"
            if violation.rule == Rule::LogicalPointer =>
        {
            "a pointer as data"
        }
        "OpBranch" | "OpBranchConditional" | "OpSwitch" => "a branch",
        "OpAccessChain" | "OpInBoundsAccessChain" => "an access chain",
        "OpTypeStruct" | "OpTypeArray" | "OpTypeRuntimeArray" => "an aggregate",
        _ => return None,
    };
    Some(format!("{}: {class}", violation.rule.name()))
}

/// The kind of mistake that makes a case ill-formed.
pub(crate) fn planted_error(code: Code) -> String {
    // A compiler has one check, or lacks it, for the spaces that share a name here.
    let memory = |space| match space {
        Space::Function | Space::Private => "a local or static",
        Space::Workgroup => "group memory",
        Space::Uniform | Space::PushConstant => "a constant buffer",
        Space::StorageBuffer => "a read-only buffer",
        Space::Device => "device memory",
        Space::Image | Space::UniformConstant => "a read-only image",
        Space::Input => "a stage input",
        Space::Output => "a stage output",
    };
    match code {
        Code::ReadOnlyStore { space, through_this: true } => format!("store through `this` to {}", memory(space)),
        Code::ReadOnlyStore { space, .. } => format!("store to {}", memory(space)),
        Code::BadAtomic { space, .. } => format!("atomic on {}", memory(space)),
        Code::BuiltinStage => "builtin of another stage".into(),
        Code::BuiltinDirection => "builtin in the wrong direction".into(),
        Code::BuiltinType => "builtin of the wrong type".into(),
        Code::LogicalPointer => "logical pointer that no module can express".into(),
        Code::Syntax => "syntax error".into(),
        _ => "mistake of names or types".into(),
    }
}

/// The instruction that `spirv-val` complains of, counted from 0. It calls it a line, and counts from 1.
pub(crate) fn instruction_index(output: &str) -> Option<usize> {
    pattern!(r"^error: line (\d+):").captures(output)?[1].parse::<usize>().ok()?.checked_sub(1)
}
