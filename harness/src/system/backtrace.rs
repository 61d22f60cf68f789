//! Reads backtraces, as gdb, lldb, the sanitizers and LLVM print them.

use crate::model::Frame;

/// How the functions start that report a crash or are merely where it landed, and so say nothing about its cause.
const MACHINERY: [&str; 31] = [
    "__",
    "_start",
    "_sigtramp",
    "raise",
    "gsignal",
    "abort",
    "pthread_kill",
    "malloc",
    "free",
    "cfree",
    "realloc",
    "_int_",
    "mem",
    "str",
    "operator new",
    "operator delete",
    "std::",
    "core::",
    "llvm::sys::",
    "llvm::CrashRecoveryContext",
    "llvm::report_",
    "llvm::reportFatal",
    "llvm::llvm_unreachable",
    "llvm_assert",
    "llvm::cast",
    "llvm::dyn_cast",
    "llvm::isa",
    "SignalHandler",
    "PrintCurStackTrace",
    "CrashRecoverySignalHandler",
    "PrintStackTraceSignalHandler",
];

/// The frames of the first backtrace in `output`, as [`named`] gives them.
pub(crate) fn read(output: &str) -> Vec<Frame> {
    // A debugger also prints a frame each time that it stops for another reason.
    let output = output.rsplit_once("received signal").map_or(output, |(_, rest)| rest);
    let debugger = pattern!(r"^\s*#(\d+) +(?:0x[0-9a-f]+ (?:in )?)?(.+)$");
    let lldb = pattern!(r"^[\s*]*frame #(\d+): 0x[0-9a-f]+ [^`]*`(.+)$");
    let unsymbolized = pattern!(r"^(\d+) +\S+ +0x[0-9a-f]{8,}(?: (.+))?$");
    let mut names = Vec::new();
    for line in output.lines() {
        let Some(frame) = [debugger, lldb, unsymbolized].into_iter().find_map(|form| form.captures(line)) else {
            continue;
        };
        if &frame[1] == "0" && !names.is_empty() {
            break;
        }
        names.push(frame.get(2).map_or("", |rest| rest.as_str()));
    }
    named(names)
}

/// The frames with these symbols, innermost first. Those with no name and those of the crash machinery are left out.
/// There are none where a script killed itself: they would be its interpreter's.
pub(super) fn named<'a>(symbols: impl IntoIterator<Item = &'a str>) -> Vec<Frame> {
    let names: Vec<String> = symbols.into_iter().map(function_name).collect();
    let is_scripted = |name: &String| name == "kill" || name == "__GI_kill" || name.starts_with("_PyEval");
    if names.iter().any(is_scripted) {
        return Vec::new();
    }
    names.into_iter().filter(|name| !name.is_empty() && !is_machinery(name)).map(Frame::new).collect()
}

pub(super) fn is_machinery(name: &str) -> bool {
    let is_plain_c = |start: &str| !start.contains("::") && name.contains("::") && !start.starts_with("__");
    MACHINERY.iter().any(|start| name.starts_with(start) && !is_plain_c(start))
}

/// `int ns::(anonymous namespace)::T<U>::f(A) const [clone .cold] at x.cpp:3` is `ns::T::f`.
pub(crate) fn function_name(text: &str) -> String {
    let text = text.replace("(anonymous namespace)::", "").replace("{anonymous}::", "");
    let (mut depth, mut name) = (0usize, String::new());
    for c in text.chars() {
        match c {
            '<' if !name.ends_with("operator") => depth += 1,
            '>' if depth > 0 => depth -= 1,
            '(' | '[' if depth == 0 => break,
            _ if depth == 0 => name.push(c),
            _ => {}
        }
    }
    let name =
        pattern!(r" \+ \d+.*| at \S+$| \S*[/\\]\S*$|::h[0-9a-f]{16}|\.(isra|part|cold|constprop|lto_priv|llvm)\S*")
            .replace_all(name.trim(), "");
    let start = name.find("operator ").unwrap_or(name.len());
    let name = name[name[..start].rfind(' ').map_or(0, |space| space + 1)..].trim_start_matches(['*', '&']);
    if name.starts_with(|c: char| c.is_alphabetic() || c == '_') { name.into() } else { String::new() }
}
