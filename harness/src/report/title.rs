//! The title of a report: a sentence about the construct at fault and what becomes of it.

use std::cmp::Reverse;

use hlslsmith_hlsl::features::{Chance, Feature, FeatureSet, Role};

use super::one_line;
use crate::model::{Artifact, Cause, Failure, Frame, Standing, Verdict};
use crate::store::Finding;
use crate::target::Descriptor;
use crate::triage::{Clues, Priority, crash_in, key_features};

const LONGEST: usize = 100;
/// Constructs that are named beside the first.
const MOST_OTHERS: usize = 2;

/// With the tracker's tags.
pub(crate) fn title(finding: &Finding, clues: &Clues) -> String {
    let tags = Descriptor::of_kind(&finding.kind).tracker.tags;
    let subject = Subject::of(clues);
    // The fullest first.
    let sentences = (0..=MOST_OTHERS).rev().flat_map(|others| [true, false].map(|is_detailed| (others, is_detailed)));
    let mut titles = sentences.map(|(others, is_detailed)| {
        let sentence = sentence(finding, clues, &subject.noun(others), is_detailed) + &subject.flags;
        format!("{tags}{}", capitalised(one_line(&sentence).trim()))
    });
    let fitting = titles.clone().find(|title| title.chars().count() <= LONGEST);
    fitting.unwrap_or_else(|| cut_short(&titles.next_back().unwrap_or_default()))
}

fn capitalised(sentence: &str) -> String {
    let mut rest =
        ["a ", "an ", "the "].iter().find_map(|article| sentence.strip_prefix(article)).unwrap_or(sentence).chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

fn cut_short(title: &str) -> String {
    let kept: String = title.chars().take(LONGEST - 2).collect();
    let kept = kept.rsplit_once(' ').map_or(&*kept, |(words, _)| words);
    format!("{kept}{}…", if kept.matches('`').count() % 2 == 1 { "`" } else { "" })
}

/// What the case needs, the most telling first.
struct Subject {
    nouns: Vec<String>,
    stage: Option<Feature>,
    /// The end of the sentence.
    flags: String,
}

impl Subject {
    fn of(clues: &Clues) -> Subject {
        let (features, words) = (clues.ingredients.features, &clues.ingredients.words);
        let flags = words.flags.first().map(|flag| format!(" with `{flag}`")).unwrap_or_default();
        if !clues.is_reduced {
            return Subject { nouns: vec!["a large shader".into()], stage: None, flags: String::new() };
        } else if let Some(cure) = clues.cures().find(|cure| cure.is_telling) {
            return Subject { nouns: vec![cure.noun()], stage: None, flags };
        }
        let stage = features.iter().find(|feature| feature.chance() == Chance::Stage);
        let implied: FeatureSet = features.iter().flat_map(|feature| feature.needs().iter().copied()).collect();
        let named = features
            .difference(implied.with_needs())
            .difference(FeatureSet::of(&[Feature::DebugInfo, Feature::ImplicitBinding]));
        let (key, called) = (key_features(named), features.intersection(Role::Called.features()));
        let mut ranked = Vec::from_iter(named.difference(called).iter().filter(|&feature| Some(feature) != stage));
        let is_cause = |feature: &Feature| clues.cures().any(|cure| cure.construct == feature.noun());
        ranked.sort_by_key(|feature| {
            let depth = FeatureSet::of(&[*feature]).with_needs().iter().count();
            (
                !is_cause(feature),
                !key.contains(*feature),
                Role::Incidental.features().contains(*feature),
                Reverse((depth, *feature)),
            )
        });
        let telling = ranked.iter().take_while(|feature| key.contains(**feature) || is_cause(feature)).count();
        let call = words.calls.iter().max_by_key(|name| name.len()).filter(|_| !called.is_empty() || telling == 0);
        ranked.truncate(telling.max(usize::from(call.is_none())));
        let nouns = call.map(|name| format!("`{name}`")).into_iter().chain(ranked.iter().map(|it| it.noun().into()));
        Subject { nouns: nouns.collect(), stage, flags }
    }

    fn noun(&self, others: usize) -> String {
        let stage = self.stage.map(Feature::noun);
        let Some((first, rest)) = self.nouns.split_first() else { return stage.unwrap_or("a plain shader").into() };
        let rest = &rest[..others.min(rest.len())];
        let with = if rest.is_empty() { String::new() } else { format!(" with {}", rest.join(" and ")) };
        let stage = stage.filter(|_| others > rest.len() || others == MOST_OTHERS).map(|stage| format!(" in {stage}"));
        format!("{first}{with}{}", stage.unwrap_or_default())
    }
}

fn sentence(finding: &Finding, clues: &Clues, subject: &str, is_detailed: bool) -> String {
    let signature = &clues.signature;
    let needs_optimiser = clues.level.as_ref().filter(|level| is_detailed && *level != "-O0");
    let level = needs_optimiser.map(|level| format!(" at {level}")).unwrap_or_default();
    let predicate = match (finding.standing, finding.verdict) {
        (Standing::Disagreement, _) => "gives a module on which tools disagree".into(),
        (Standing::OwnFault, verdict) => return format!("hlslsmith generated a case that is `{verdict}`"),
        (_, Verdict::Crash) => crash(finding, is_detailed),
        (_, Verdict::Hang) => "makes the compiler hang".into(),
        (_, Verdict::Invalid) => {
            match (Descriptor::of_kind(&finding.kind).artifact, opcode(finding).filter(|_| is_detailed)) {
                (Artifact::Dxil, _) => "fails validation".into(),
                _ if finding.broken_rule.as_ref().is_some_and(|it| it.is_of_layout()) => {
                    "gets an invalid layout".into()
                }
                (_, Some(opcode)) => format!("generates an invalid {opcode}"),
                (_, None) => "generates invalid SPIR-V".into(),
            }
        }
        (_, Verdict::WrongInterface) => {
            return format!("{} for {subject}{level}", finding.class.as_ref().unwrap_or(signature));
        }
        (_, Verdict::WrongLayout) => "gets the wrong layout".into(),
        (_, Verdict::AcceptsInvalid) => return format!("{signature} is accepted without an error"),
        (_, Verdict::BadDiagnostic) if *signature == Failure::BadDiagnostic(None).to_string() => {
            return signature.clone();
        }
        (_, Verdict::BadDiagnostic) => return format!("{signature} gets no error with its location"),
        (_, Verdict::RejectsValid) if clues.priority == Priority::Request => "is not implemented".into(),
        (_, Verdict::RejectsValid) => "is wrongly rejected".into(),
        _ => "is miscompiled".into(),
    };
    format!("{subject} {predicate}{level}")
}

fn crash(finding: &Finding, is_detailed: bool) -> String {
    let stack = finding.stack();
    let crash = crash_in(&finding.evidence.output, &stack);
    let function = |frame: &Frame| frame.function.rsplit("::").next().map(String::from);
    let (what, place) = match crash.cause {
        Cause::Assertion { is_in_header: true, .. } => ("fails an assertion", None),
        Cause::Assertion { place, .. } => ("fails an assertion", Some(place)),
        Cause::Unreachable { .. } => ("reaches unreachable code", stack.first().and_then(function)),
        Cause::InternalError(_) => ("causes an internal error", None),
        Cause::Fault { pass: Some(pass), .. } => ("crashes", Some(pass)),
        _ => ("crashes the compiler", None),
    };
    place.filter(|place| is_detailed && !place.is_empty()).map_or(what.into(), |place| format!("{what} in {place}"))
}

fn opcode(finding: &Finding) -> Option<String> {
    let named = finding.sighting().broken_rule.map(|broken| broken.opcode);
    let quoted = || finding.evidence.spirv.last()?.split(' ').find(|word| word.starts_with("Op")).map(String::from);
    named.filter(|opcode| opcode.starts_with("Op")).or_else(quoted)
}
