//! A finding as a test for LLVM's `lit` and `FileCheck`, in the style of its compiler's own tests.

use std::borrow::Cow;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::flags::{self, Argument, DXC, Role};

use super::explorer::without;
use super::{ExportError, inert, one_line};
use crate::model::{Artifact, SHADER, Verdict};
use crate::store::{Check, Finding};
use crate::system::shell::Shell;
use crate::target::flags::vet_stored;
use crate::target::{Descriptor, Lit, read_output};

const ANY_ID: &str = "{{%.+}}";

const LINE_END: &str = "{{$}}";

/// `text` with nothing left that `lit`, `FileCheck` or `split-file` would take for a command.
pub(super) fn defused(text: &str) -> Cow<'_, str> {
    pattern!(
        r"(?m)(RUN|CHECK[-A-Z0-9]*|COM|REQUIRES|XFAIL|UNSUPPORTED|DEFINE|ALLOW_RETRIES|END|^\s*(?://|#))([:.]|--- )"
    )
    .replace_all(text, "$1 $2")
}

pub(super) fn test(finding: &Finding, title: &str, case: &str) -> Result<String, ExportError> {
    let descriptor = Descriptor::of_kind(&finding.kind);
    let lit = descriptor.lit.ok_or_else(|| ExportError::NoLit(one_line(&finding.kind)))?;
    let evidence = &finding.evidence;
    let compile = |level| command(finding, lit, level);
    let piped = |level| Ok::<_, ExportError>(vec![format!("{} | FileCheck %s", compile(level)?)]);
    let instruction = |pattern: &String| as_checked(pattern, lit);
    let mark = if descriptor.artifact == Artifact::Dxil { "define" } else { "OpEntryPoint" };
    let has_module = || vec![format!("CHECK: {mark}")];
    let shader = evidence.rewritten.as_deref().unwrap_or(case);
    let (runs, checks) = match (finding.verdict, &evidence.check) {
        (Verdict::AcceptsInvalid | Verdict::BadDiagnostic, _) => {
            (vec![format!("not {} 2>&1 | FileCheck %s", compile(None)?)], Vec::new())
        }
        (Verdict::Invalid, _) if !read_output(&evidence.output, "").reports_invalid_module() => {
            let mut runs = piped(None)?;
            if let Some([_, options @ .., _]) = evidence.validation.as_deref() {
                let is_option = |word: &&String| pattern!(r"^[\w.-]+$").is_match(word);
                runs.push(format!("{} -Fo %t.spv", compile(None)?));
                runs.push(format!(
                    "spirv-val {} %t.spv",
                    Shell::Posix.line(&Vec::from_iter(options.iter().filter(is_option)))
                ));
            }
            (runs, has_module())
        }
        (Verdict::Crash | Verdict::Hang | Verdict::Invalid | Verdict::RejectsValid, _) => (piped(None)?, has_module()),
        (_, Some(Check::Has { level, patterns })) => (
            piped(Some(level))?,
            patterns.iter().map(|it| format!("CHECK-DAG: {}{LINE_END}", instruction(it))).collect(),
        ),
        (_, Some(Check::HasMore { word, times })) => (
            piped(None)?,
            vec![format!("CHECK-COUNT-{}: {{{{ }}}}{}{{{{( |$)}}}}", times.saturating_add(1), instruction(word))],
        ),
        (_, Some(Check::Lacks(patterns))) => {
            (piped(None)?, patterns.iter().map(|it| format!("CHECK-NOT: {}{LINE_END}", instruction(it))).collect())
        }
        (_, Some(Check::LacksRun { earlier, patterns })) => {
            // FileCheck takes the first match and never goes back, so the earlier ones are counted off.
            let first = patterns.iter().take(1).filter_map(|it| it.split(' ').next()).map(|opcode| {
                let count = if *earlier > 0 { format!("-COUNT-{}", earlier.saturating_add(1)) } else { String::new() };
                format!("CHECK{count}: {}{{{{( |$)}}}}", as_checked(opcode, lit))
            });
            let rest = patterns.iter().skip(1).map(|it| format!("CHECK-NEXT: {}", instruction(it)));
            let lead = "This is the wrong code, which the module must not have:".to_owned();
            (
                vec![format!("{} | not FileCheck %s", compile(None)?)],
                [lead].into_iter().chain(first).chain(rest).collect(),
            )
        }
        (_, None) => return Err(ExportError::Untriaged),
    };
    let comments = |lines: Vec<String>| lines.iter().map(|line| format!("// {line}\n")).collect::<String>();
    let sentence = title.strip_prefix(descriptor.tracker.tags).unwrap_or(title);
    let paragraphs = [
        comments(runs.iter().map(|line| format!("RUN: {line}")).collect()),
        comments(vec![format!("Regression test: {}.", defused(sentence))]),
        comments(checks),
        code(shader),
    ];
    Ok(inert(&Vec::from_iter(paragraphs.into_iter().filter(|it| !it.is_empty())).join("\n")))
}

/// The stored command for the file `%s`, at `level` if one is given. It is someone else's text, so its flags are vetted.
fn command(finding: &Finding, lit: Lit, level: Option<&String>) -> Result<String, ExportError> {
    let mut words = without(finding.evidence.command.get(1..).ok_or(ExportError::Untriaged)?, lit.supplied);
    words.retain(|word| word != SHADER);
    words.extend(level.cloned());
    vet_stored(&words, &finding.kind).map_err(|flag| ExportError::Flag(one_line(&flag)))?;
    let mut arguments =
        flags::parse(&words, &[DXC]).map_err(|error| ExportError::Flag(one_line(&error.to_string())))?;
    let is_level = |argument: &Argument| matches!(argument.role(), Some(Role::Level));
    let last_level = arguments.iter().rfind(|it| is_level(it)).cloned();
    arguments.retain(|argument| !argument.role().is_some_and(Role::names_output) && !is_level(argument));
    let words = Vec::from_iter(arguments.into_iter().chain(last_level).flat_map(|argument| argument.written));
    Ok(format!("{} {} %s", lit.program, defused(&one_line(&Shell::Posix.line(&words))).replace('%', "%%")))
}

fn as_checked(pattern: &str, lit: Lit) -> String {
    let word = |word: &str| match word {
        "%" => ANY_ID.into(),
        _ if word.starts_with('%') && !lit.names_ids => ANY_ID.into(),
        _ if pattern!(r"^%?[\w|.-]+$").is_match(word) => word.into(),
        _ => "{{.+}}".to_owned(),
    };
    defused(&Vec::from_iter(pattern.split(' ').map(word)).join(" ")).into_owned()
}

/// The shader without our header, and with a check before the first line that must get an error.
fn code(shader: &str) -> String {
    let errors = Header::parse(shader).unwrap_or_default().error_lines;
    let is_kept = |(_, line): &(u32, &str)| Header::position_in(line).is_none_or(|at| !line[..at].trim().is_empty());
    let lines = Vec::from_iter((1..).zip(shader.lines()).filter(is_kept));
    let places =
        Vec::from_iter(lines.iter().enumerate().filter(|(_, (number, _))| errors.contains(number)).map(|(at, _)| at));
    let mut text = Vec::from_iter(lines.iter().map(|(_, line)| defused(line) + "\n"));
    // Where several lines would do, the error is held to none of them.
    let line = if places.len() == 1 { "[[@LINE+1]]" } else { "{{[0-9]+}}" };
    if let Some(&last) = places.last() {
        text.insert(last, format!("// CHECK: :{line}:{{{{[0-9]+}}}}: {{{{(fatal )?error|note}}}}:\n").into());
    }
    text.concat()
}
