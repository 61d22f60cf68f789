//! `report.md`: a bug report that can be pasted into the compiler's tracker as it is. It holds no counts, and once the
//! user has edited it, it is not written again.

use super::text::{block, inert, prose, span};
use super::{explorer, title};
use crate::model::{Artifact, Form, Lineage, Standing, Verdict};
use crate::store::{Finding, Opinion};
use crate::system::shell::Shell;
use crate::target::{Descriptor, read_output};
use crate::triage::{Clues, Priority, Words};

/// What happened, as the end of a sentence about the compiler; and what should have.
fn wording(finding: &Finding) -> [&'static str; 2] {
    const VALID: &str = "The shader compiles to a valid module.";
    const LOCATED: &str = "An error, or a note to it, on a line that the `expect error at` comment names.";
    if finding.standing == Standing::Disagreement {
        let what = "gives a module on which hlslsmith and an outside tool disagree. This does not count against it.";
        return [what, "All tools agree."];
    }
    match finding.verdict {
        Verdict::Crash => ["crashes on this shader.", "A module or a diagnostic, and no crash."],
        Verdict::Hang => ["does not finish compiling this shader.", "The compiler finishes."],
        Verdict::Invalid if Descriptor::of_kind(&finding.kind).artifact == Artifact::Dxil => {
            ["generates DXIL for this shader that its own validator refuses.", VALID]
        }
        Verdict::Invalid => ["generates an invalid module for this shader.", VALID],
        Verdict::WrongCode => [
            "miscompiles this shader, which has no undefined behavior.",
            "The module computes what the shader says. Inputs are in the `input` comments, and are otherwise 0.",
        ],
        Verdict::WrongInterface => [
            "gives this shader a valid module, whose interface is not what the source asks for.",
            "The module has the bindings, locations, decorations and execution modes that the source asks for.",
        ],
        Verdict::WrongLayout => [
            "lays out a buffer of this shader against its documented rules.",
            "Offsets, strides and matrix orientation follow the documented rules.",
        ],
        Verdict::AcceptsInvalid => ["accepts this ill-formed shader.", LOCATED],
        Verdict::BadDiagnostic => ["refuses this ill-formed shader without saying where it is wrong.", LOCATED],
        Verdict::RejectsValid => ["refuses this well-formed shader.", VALID],
        Verdict::Pass
        | Verdict::Valid
        | Verdict::Unsupported
        | Verdict::Refused
        | Verdict::Undefined
        | Verdict::BadCase => [
            "is not at fault: hlslsmith cannot stand by this case of its own.",
            "Every generated case is well-formed and has no undefined behavior.",
        ],
    }
}

/// The report on `finding`, whose shader is `case`.
pub(crate) fn markdown(finding: &Finding, case: &str) -> String {
    let tracker = Descriptor::of_kind(&finding.kind).tracker;
    let ([what, expected], clues) = (wording(finding), finding.clues(&Words::of(case)));
    let shader = finding.evidence.rewritten.as_deref().unwrap_or(case);
    let sections = [
        description(finding, &clues, &format!("{} {what}", tracker.compiler)),
        steps(finding, shader),
        vec![expected.to_owned()],
        actual(finding),
        vec![environment(finding)],
    ];
    let title = title(finding, &clues);
    let mut paragraphs =
        vec![format!("# {}{}", tracker.tags, prose(title.strip_prefix(tracker.tags).unwrap_or(&title)))];
    paragraphs.extend(tracker.caveat.map(|caveat| format!("> {caveat}")));
    for (heading, section) in tracker.headings.into_iter().zip(sections) {
        paragraphs.push(format!("**{heading}**"));
        paragraphs.extend(section);
    }
    paragraphs.extend(appendix(finding));
    inert(&paragraphs.join("\n\n")) + "\n"
}

fn description(finding: &Finding, clues: &Clues, sentence: &str) -> Vec<String> {
    let evidence = &finding.evidence;
    let cause = clues.cures().next().filter(|_| evidence.passing.is_some()).map(|cure| prose(&cure.noun()));
    let early = clues.experiments.as_ref().and_then(|it| it.early_fault.as_ref());
    let facts = [
        ("Trigger", cause.map(|cause| format!("{cause}. The shader at the end avoids it, and compiles correctly."))),
        ("Lowest optimization level that fails", evidence.level.as_deref().map(span)),
        ("At fault", evidence.component.as_deref().map(prose)),
        ("First pass after which it fails", evidence.pass.as_deref().map(span)),
        ("Already wrong before any pass", early.map(|fault| span(&format!("{}: {}", fault.opcode, fault.reason)))),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some(format!("- {label}: {}", value?)));
    let flaw = finding.flaw().map(|form| match form {
        Form::IllFormed => "The shader is ill-formed, and should get a diagnostic.".to_owned(),
        _ => "The shader may be ill-formed: hlslsmith could not check all of it.".to_owned(),
    });
    let siblings: Vec<String> =
        evidence.others.iter().filter(|other| other.is_sibling).map(|other| sibling(finding, other)).collect();
    let caveats = [
        (!finding.reduced && finding.standing == Standing::Bug, "The shader is not fully reduced."),
        (
            clues.experiments.as_ref().is_some_and(|it| it.needs_other_level),
            "At the default optimization level this shader passes.",
        ),
        (
            clues.priority == Priority::Request,
            "This asks for more than the compiler promises, and is a feature request.",
        ),
    ];
    let caveats = Vec::from_iter(caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()));
    let remarks = caveats
        .iter()
        .chain(&flaw)
        .chain(&evidence.confirmation)
        .chain(&siblings)
        .chain(&evidence.notes)
        .map(|note| format!("- {}", prose(note)));
    let list: Vec<String> = facts.chain(remarks).collect();
    [sentence.to_owned(), list.join("\n")].into_iter().filter(|paragraph| !paragraph.is_empty()).collect()
}

/// Whether the compiler's other back end fails too.
fn sibling(finding: &Finding, other: &Opinion) -> String {
    let theirs =
        if Descriptor::of_kind(&finding.kind).artifact == Artifact::Dxil { Artifact::SpirV } else { Artifact::Dxil };
    let what = match other.verdict {
        verdict if verdict.is_finding() => format!("fails on it too: `{verdict}`"),
        verdict if verdict.is_good() => "does not fail on it".into(),
        verdict => format!("cannot be judged on it: `{verdict}`"),
    };
    format!("The {} back end {what}.", theirs.name())
}

fn steps(finding: &Finding, shader: &str) -> Vec<String> {
    let mut steps = vec!["`case.hlsl`:".to_owned(), block("hlsl", shader)];
    if let Some(file) = &finding.evidence.companion {
        let summary = format!("<details><summary>{}</summary>", prose(&file.name));
        steps.extend([summary, block("text", &file.text), "</details>".into()]);
    }
    if !finding.evidence.command.is_empty() {
        let shell = Shell::of_host(&finding.evidence.host);
        let mut command = finding.evidence.command.clone();
        command.extend(unvalidated(finding).map(String::from));
        let lines = [shell.lines(&command)].into_iter().chain(validation(finding).map(|words| shell.line(words)));
        steps.push(block(shell.language(), &Vec::from_iter(lines).join("\n")));
    } else {
        steps.push(replay(finding));
    }
    steps.extend(explorer::link(finding, shader).map(|(link, is_own_compiler)| {
        let caveat = if is_own_compiler { "" } else { " (opens on DXC, for comparison)" };
        format!("[Compiler Explorer]({link}){caveat}")
    }));
    steps
}

fn replay(finding: &Finding) -> String {
    format!("To run it and compare the results: {}", span(&finding.evidence.replay))
}

/// The command of `spirv-val`, unless that has nothing against a module which the compiler itself refuses.
fn validation(finding: &Finding) -> Option<&Vec<String>> {
    let evidence = &finding.evidence;
    evidence.validation.as_ref().filter(|_| evidence.spirv_val.is_some() || !refuses_own_module(finding))
}

fn refuses_own_module(finding: &Finding) -> bool {
    read_output(&finding.evidence.output, "").reports_invalid_module()
}

/// The flag that makes the compiler write the module for `spirv-val` to see, where it takes one.
fn unvalidated(finding: &Finding) -> Option<&'static str> {
    validation(finding).and(Descriptor::of_kind(&finding.kind).unvalidated).filter(|_| refuses_own_module(finding))
}

fn actual(finding: &Finding) -> Vec<String> {
    let evidence = &finding.evidence;
    let printed = unvalidated(finding)
        .map_or("The compiler prints:".into(), |flag| format!("Without `{flag}` the compiler prints:"));
    let quotes = [
        (printed.as_str(), evidence.output.clone()),
        ("`spirv-val` prints:", evidence.spirv_val.clone().unwrap_or_default()),
        ("The top of the stack:", evidence.frames.join("\n")),
        ("The instruction at fault, after those that it refers to:", evidence.spirv.join("\n")),
        ("The SPIR-V at fault:", evidence.code.join("\n")),
    ];
    let quotes = quotes.into_iter().filter(|(_, text)| !text.trim().is_empty());
    let detail = if finding.detail.is_empty() { &finding.signature } else { &finding.detail };
    [block("text", detail)]
        .into_iter()
        .chain(quotes.flat_map(|(lead, text)| [lead.into(), block("text", &text)]))
        .collect()
}

fn environment(finding: &Finding) -> String {
    let evidence = &finding.evidence;
    let version = |version: &str| if version.is_empty() { "unknown".into() } else { span(version) };
    let descriptor = Descriptor::of_kind(&finding.kind);
    let compiler =
        if descriptor.is_known() && descriptor.tool().is_some() { descriptor.tracker.compiler } else { &finding.kind };
    let mut lines = vec![format!("- {} version: {}", prose(compiler), version(&finding.version))];
    lines.push(format!("- Host operating system: {}", prose(&evidence.host)));
    lines.extend(evidence.others.iter().map(|other| {
        format!("- On {}, version {}: `{}`", prose(&other.target), version(&other.version), other.verdict)
    }));
    lines.extend(finding.lineage.iter().map(|Lineage { seed, mutations }| match mutations.is_empty() {
        true => format!("- The seed {} fails in this way as it is", span(seed)),
        false => format!("- A mutant of {}, by {}", span(seed), span(&mutations.join(", "))),
    }));
    lines.push(format!(
        "- Found by hlslsmith {}, finding {}",
        prose(&evidence.hlslsmith),
        span(&finding.id.to_string())
    ));
    if !evidence.command.is_empty() && matches!(finding.verdict, Verdict::WrongCode | Verdict::WrongLayout) {
        lines.push(format!(
            "- With hlslsmith installed, {} runs the module and compares its results",
            span(&evidence.replay)
        ));
    }
    lines.join("\n")
}

fn appendix(finding: &Finding) -> Vec<String> {
    let parts = [
        ("**A nearly identical shader that passes**", "hlsl", &finding.evidence.passing),
        ("**As a test for LLVM's offload-test-suite**", "text", &finding.evidence.test),
    ];
    let part = |(heading, language, text): (&str, &str, &Option<String>)| {
        Some([heading.into(), block(language, text.as_ref()?)])
    };
    parts.into_iter().filter_map(part).flatten().collect()
}
