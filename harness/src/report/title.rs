//! The title of a report: a sentence about the construct at fault and what becomes of it.

use std::cmp::Reverse;
use std::iter::once;

use hlslsmith_hlsl::features::{Chance, Feature, FeatureSet, Role};

use super::one_line;
use crate::model::{Artifact, Cause, Failure, Frame, Standing, Verdict};
use crate::store::Finding;
use crate::target::{Descriptor, read_output};
use crate::triage::{Clues, Priority, Repair, crash_in, key_features};

const LONGEST: usize = 100;
/// A reduced case keeps these for the sake of something else more often than not.
const SIDE_EFFECTS: FeatureSet = {
    use Feature::*;
    FeatureSet::of(&[
        EmptyStruct,
        StageStruct,
        Prototype,
        OutOfLine,
        AggregateCopy,
        Truncation,
        Int64,
        Static,
        Reference,
    ])
};
const BESIDE_ANY_CALL: FeatureSet = FeatureSet::of(&[Feature::ResourceParameter, Feature::ResourceVariable]);
/// A compiler has separate code for these, so they say more than the types that pass through them.
const OWN_PATHS: FeatureSet = FeatureSet::of(&[Feature::TemplatedLoad]);
/// Their extensions switch optimiser passes off, which bares a fault in something else.
const BARING: FeatureSet = FeatureSet::of(&[Feature::Printf, Feature::Derivative]);
/// The flag, the call or the rest of the title says these.
const UNSAID: FeatureSet = FeatureSet::of(&[Feature::DebugInfo, Feature::ImplicitBinding, Feature::NonUniform]);
/// Their stages cannot do without them.
const COMPULSORY: [&str; 4] = ["SV_Position", "SV_TessFactor", "SV_InsideTessFactor", "SV_OutputControlPointID"];

/// How much a title says.
#[derive(Clone, Copy)]
struct Fullness {
    others: usize,
    has_stage: bool,
    has_flag: bool,
    /// The opcode, the function or the message.
    has_place: bool,
}

/// With the tracker's tags.
pub(crate) fn title(finding: &Finding, clues: &Clues) -> String {
    let (tags, subject) = (Descriptor::of_kind(&finding.kind).tracker.tags, Subject::of(clues));
    // The fullest first.
    let choices = [(2, true, true, true), (1, true, true, true), (2, true, true, false), (1, true, true, false)];
    let choices = choices.into_iter().chain([
        (0, true, true, true),
        (0, true, true, false),
        (0, false, true, false),
        (0, true, false, false),
        (0, false, false, false),
    ]);
    let mut titles = choices.map(|(others, has_stage, has_flag, has_place)| {
        let fullness = Fullness { others, has_stage, has_flag, has_place };
        format!("{tags}{}", capitalised(one_line(&sentence(finding, clues, &subject, fullness)).trim()))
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
#[derive(Default)]
struct Subject {
    nouns: Vec<String>,
    stage: Option<Feature>,
    flag: Option<String>,
}

impl Subject {
    fn of(clues: &Clues) -> Subject {
        let (features, words) = (clues.ingredients.features, &clues.ingredients.words);
        // The shader shows that it has 16-bit types.
        let flags = Vec::from_iter(words.flags.iter().filter(|flag| *flag != "-enable-16bit-types").take(2).cloned());
        let flag = (!flags.is_empty()).then(|| flags.join(" "));
        let stage = features.iter().find(|feature| feature.chance() == Chance::Stage);
        if !clues.is_reduced {
            return Subject { nouns: vec!["a large shader".into()], ..Subject::default() };
        } else if let Some(cure) = clues.cures().find(|cure| cure.is_telling) {
            let types = clues.cures().filter(|other| other.is_of_type && !cure.is_of_type).take(1);
            return Subject { nouns: once(cure).chain(types).map(Repair::noun).collect(), stage: None, flag };
        } else if clues.cures().any(|cure| cure.within.is_some() || !cure.is_of_type && clues.cures().count() > 1) {
            let mut cures = Vec::from_iter(clues.cures());
            // An access that is in no particular memory says least.
            cures.sort_by_key(|cure| cure.within.is_none() && !cure.is_of_type);
            return Subject { nouns: cures.into_iter().map(Repair::noun).collect(), stage, flag };
        }
        let implied: FeatureSet = features.iter().flat_map(|feature| feature.needs().iter().copied()).collect();
        let called = features.intersection(Role::Called.features());
        let named = features.difference(implied.with_needs()).difference(UNSAID).difference(called);
        // Outside compute shaders, that is how a reduced case makes up the outputs that it must have.
        let named = named.difference(stage.map(|_| Feature::SplatCast).into_iter().collect());
        let is_cause = |feature: Feature| clues.cures().any(|cure| cure.construct == feature.noun());
        let is_telling =
            |feature: Feature| is_cause(feature) || key_features(named).difference(SIDE_EFFECTS).contains(feature);
        let mut ranked = Vec::from_iter(named.iter().filter(|&feature| Some(feature) != stage));
        ranked.sort_by_key(|&feature| {
            let depth = FeatureSet::of(&[feature]).with_needs().iter().count();
            (
                !is_cause(feature),
                !is_telling(feature),
                Role::Plumbing.features().contains(feature),
                !OWN_PATHS.contains(feature),
                Reverse((depth, feature)),
            )
        });
        let telling = ranked.iter().take_while(|&&feature| is_telling(feature)).count();
        let calls = words.calls.iter().filter(|name| !name.starts_with("NonUniform") && !name.starts_with("SetMesh"));
        // Beside a resource, an intrinsic is more often what keeps the code alive than what is at fault.
        let is_bystander = ranked.first().is_some_and(|first| BESIDE_ANY_CALL.contains(*first));
        let call = calls.max_by_key(|name| name.len()).filter(|_| !called.is_empty() && !is_bystander || telling == 0);
        let mut values = words.system_values.iter().filter(|name| !COMPULSORY.contains(&name.as_str()));
        let value =
            values.next().filter(|_| telling == 0 && call.is_none() || ranked.contains(&Feature::OtherSystemValue));
        let mut nouns = Vec::from_iter(call.into_iter().chain(value).map(|name| format!("`{name}`")));

        ranked.truncate(if telling > 0 {
            telling
        } else {
            usize::from(call.is_none() || ranked.first() == Some(&Feature::Int64))
        });
        ranked
            .retain(|feature| value.is_none() || !matches!(feature, Feature::SystemValue | Feature::OtherSystemValue));
        nouns.extend(ranked.iter().map(|feature| feature.noun().into()));
        if call.is_some() && telling > 0 && !called.is_empty() && called.difference(BARING).is_empty() {
            nouns.swap(0, 1);
        }
        let printf = Feature::Printf.noun().to_string();
        if called.contains(Feature::Printf) && !nouns.contains(&printf) {
            nouns.insert(nouns.len().min(1), printf);
        }
        Subject { nouns, stage: stage.filter(|_| !ranked.contains(&Feature::Library)), flag }
    }

    fn noun(&self, Fullness { others, has_stage, .. }: Fullness) -> String {
        let stage = self.stage.map(Feature::noun);
        let Some((first, rest)) = self.nouns.split_first() else { return stage.unwrap_or("a plain shader").into() };
        let rest = &rest[..others.min(rest.len())];
        let with = if rest.is_empty() { String::new() } else { format!(" with {}", rest.join(" and ")) };
        format!("{first}{with}{}", stage.filter(|_| has_stage).map(|stage| format!(" in {stage}")).unwrap_or_default())
    }
}

fn sentence(finding: &Finding, clues: &Clues, subject: &Subject, fullness: Fullness) -> String {
    let (signature, is_detailed) = (&clues.signature, fullness.has_place);
    let level = clues.level.as_ref().filter(|level| *level != "-O0").map(|level| format!(" at {level}"));
    let flag = subject.flag.as_ref().map(|flag| format!(" under `{flag}`"));
    let (subject, level) = (subject.noun(fullness), flag.or(level).filter(|_| fullness.has_flag).unwrap_or_default());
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
        (_, Verdict::RejectsValid) if is_detailed && !finding.evidence.output.is_empty() => {
            let message = read_output(&finding.evidence.output, "").refusal().message;
            return format!("{subject} is rejected{level}: {message}");
        }
        (_, Verdict::RejectsValid) => "is wrongly rejected".into(),
        _ if finding.class.is_none() && is_detailed => format!("is miscompiled ({signature})"),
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
    place
        .filter(|place| is_detailed && !place.is_empty() && !place.contains('.'))
        .map_or(what.into(), |place| format!("{what} in {place}"))
}

fn opcode(finding: &Finding) -> Option<String> {
    let named = finding.sighting().broken_rule.map(|broken| broken.opcode);
    let quoted = || finding.evidence.spirv.last()?.split(' ').find(|word| word.starts_with("Op")).map(String::from);
    named.filter(|opcode| opcode.starts_with("Op")).or_else(quoted)
}
