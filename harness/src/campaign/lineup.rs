//! The targets of a campaign, and what they make of one case.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hlslsmith_hlsl::features::{Feature, FeatureSet};

use super::Recipe;
use crate::findings::{Opinion, Standing};
use crate::judge::{Judge, JudgeError, Subject};
use crate::verdict::{Confirmation, Judgement, Verdict};

pub struct Lineup {
    /// At least one.
    pub targets: Vec<Judge>,
    /// An older build. A failure that it has too is no finding.
    pub baseline: Option<Judge>,
}

/// A case that is worth storing.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    /// An index into [`Lineup::targets`].
    pub target: usize,
    /// `None` for a probe.
    pub number: Option<u64>,
    pub text: String,
    /// What an unfinished reduction has made of the text.
    pub smaller: Option<String>,
    pub judgement: Judgement,
    pub others: Vec<Opinion>,
}

/// What became of one generated case.
#[derive(Debug, Default)]
pub(super) struct Tested {
    pub features: FeatureSet,
    /// One for each target.
    pub verdicts: Vec<Verdict>,
    /// The signature of each that is `unsupported`.
    pub unsupported: Vec<String>,
    pub compiles: u64,
    /// Failures that the baseline has too.
    pub inherited: u64,
    pub failures: Vec<Failure>,
}

/// Whom `judgement` counts against, if it is worth storing.
pub(super) fn standing(judgement: &Judgement) -> Option<Standing> {
    match judgement.verdict {
        verdict if verdict.faults_the_case() => Some(Standing::OwnFault),
        verdict if verdict.is_finding() => Some(Standing::Bug),
        _ => matches!(judgement.confirmation, Confirmation::Disputed(_)).then_some(Standing::Disagreement),
    }
}

/// A target's name, without the path in `KIND=PATH`.
pub(super) fn label(judge: &Judge) -> &str {
    judge.name().split('=').next().unwrap_or_default()
}

/// Runs a part of our own tools, and turns its panic into a sentence, so that it costs one case.
pub(super) fn guarded<T>(part: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("{part} panicked: {}", message.unwrap_or("no message"))
    })
}

fn own_fault(message: String) -> Judgement {
    Judgement::new(Verdict::BadCase, message.replace(|c: char| c.is_ascii_digit(), ""), message)
}

fn judge_guarded(judge: &Judge, subject: &Subject) -> Result<Judgement, JudgeError> {
    guarded("an oracle", || judge.judge(subject)).unwrap_or_else(|message| Ok(own_fault(message)))
}

impl Lineup {
    pub(super) fn all(&self) -> impl Iterator<Item = &Judge> {
        self.targets.iter().chain(&self.baseline)
    }

    /// Generates a case and takes it to every target that supports it.
    pub(super) fn test(&self, recipe: &Recipe, seed: u64, number: u64) -> Result<Tested, JudgeError> {
        match guarded("the generator", || recipe.draw(seed, number)) {
            Ok((text, first)) => {
                let subject = Subject::new("case.hlsl", text);
                self.sum_up(&subject, Some(number), self.judge_all(&subject, first)?)
            }
            Err(message) => {
                let subject =
                    Subject::new("case.hlsl", format!("// Case {number} of seed {seed} was not generated.\n"));
                self.sum_up(&subject, Some(number), vec![own_fault(message); self.targets.len()])
            }
        }
    }

    /// A judgement for each target. That of `first` tells which features the others would need.
    fn judge_all(&self, subject: &Subject, first: usize) -> Result<Vec<Judgement>, JudgeError> {
        let known = judge_guarded(&self.targets[first], subject)?;
        let others = self.targets.iter().enumerate().filter(|(index, _)| *index != first);
        let others = others.map(|(_, judge)| judge_if_supported(judge, subject, known.features));
        let mut judgements: Vec<Judgement> = others.collect::<Result<_, _>>()?;
        judgements.insert(first, known);
        Ok(judgements)
    }

    fn sum_up(&self, subject: &Subject, number: Option<u64>, judgements: Vec<Judgement>) -> Result<Tested, JudgeError> {
        let mut tested = Tested::default();
        let is_bug = |judgement: &Judgement| judgement.verdict.is_finding();
        let old = self.baseline.as_ref().filter(|_| judgements.iter().any(is_bug));
        let old = old.map(|baseline| judge_guarded(baseline, subject)).transpose()?;
        for (target, judgement) in judgements.iter().enumerate() {
            tested.features = tested.features.union(judgement.features);
            tested.verdicts.push(judgement.verdict);
            tested.compiles += u64::from(judgement.compiles);
            tested.unsupported.extend((judgement.verdict == Verdict::Unsupported).then(|| judgement.signature.clone()));
            // A fault of the case is one fault, however many targets meet it.
            let is_repeat = judgement.verdict.faults_the_case()
                && judgements[..target].iter().any(|other| other.same_bug(judgement));
            if is_bug(judgement) && old.as_ref().is_some_and(|old| !judgement.is_worse_than(old)) {
                tested.inherited += 1;
            } else if standing(judgement).is_some() && !is_repeat {
                let all = self.all().zip(judgements.iter().chain(&old)).enumerate();
                let others =
                    all.filter(|(index, _)| *index != target).map(|(index, (_, said))| self.opinion(index, said));
                let (text, judgement) = (subject.text().to_owned(), judgement.clone());
                tested.failures.push(Failure {
                    target,
                    number,
                    text,
                    smaller: None,
                    judgement,
                    others: others.collect(),
                });
            }
        }
        tested.compiles += old.map_or(0, |old| u64::from(old.compiles));
        Ok(tested)
    }

    /// `index` counts the targets and then the baseline.
    fn opinion(&self, index: usize, judgement: &Judgement) -> Opinion {
        let judge = self.all().nth(index).expect("the index comes from the same list");
        let role = if index < self.targets.len() { "" } else { " (the baseline)" };
        let version = crate::report::without_local_folders(judge.version());
        Opinion { target: format!("{}{role}", label(judge)), version, verdict: judgement.verdict }
    }

    /// What the baseline and the targets other than `target` make of a case with these features.
    pub(super) fn opinions(
        &self,
        target: usize,
        subject: &Subject,
        features: FeatureSet,
    ) -> Result<Vec<Opinion>, JudgeError> {
        let others = self.all().enumerate().filter(|(index, _)| *index != target);
        others.map(|(index, judge)| Ok(self.opinion(index, &judge_if_supported(judge, subject, features)?))).collect()
    }

    /// Judges a case that an earlier start of the campaign left unfinished.
    pub(super) fn retry(&self, target: usize, number: Option<u64>, text: String) -> Result<Failure, JudgeError> {
        let subject = Subject::new("case.hlsl", text);
        let judgement = judge_guarded(&self.targets[target], &subject)?;
        let others = self.opinions(target, &subject, judgement.features)?;
        Ok(Failure { target, number, text: subject.text().to_owned(), smaller: None, judgement, others })
    }

    /// The probes that are findings, and those that the baseline passes and a target refuses.
    pub(super) fn failed_probes(&self) -> Result<Vec<Failure>, JudgeError> {
        let mut failures = Vec::new();
        for (target, judge) in self.targets.iter().enumerate() {
            let found = judge.support()?.findings.iter().map(|probe| (probe.text.clone(), probe.judgement.clone()));
            for (text, judgement) in found.chain(self.newly_refused(judge)?) {
                let others = self.opinions(target, &Subject::new("case.hlsl", text.as_str()), judgement.features)?;
                if self.baseline.is_none() || others.last().is_some_and(|old| old.verdict == Verdict::Pass) {
                    failures.push(Failure { target, number: None, text, smaller: None, judgement, others });
                }
            }
        }
        Ok(failures)
    }

    fn newly_refused(&self, judge: &Judge) -> Result<Vec<(String, Judgement)>, JudgeError> {
        let Some(baseline) = &self.baseline else { return Ok(Vec::new()) };
        let lost = baseline.support()?.features.difference(judge.support()?.features);
        let is_root = |feature: &Feature| feature.needs().iter().all(|&need| !lost.contains(need));
        let mut refusals = Vec::new();
        for (feature, text) in lost.iter().filter(is_root).filter_map(|feature| Some((feature, judge.probe(feature)?)))
        {
            let refusal = judge.judge(&Subject::new("case.hlsl", text.clone()))?;
            if !refusal.lacking.is_empty() {
                let signature = format!("`{feature}` is refused, which the baseline supports");
                refusals.push((text, Judgement { verdict: Verdict::RejectsValid, signature, ..refusal }));
            }
        }
        Ok(refusals)
    }

    /// The same targets as they are after a rebuild.
    pub(super) fn reopen(&self) -> Result<Lineup, JudgeError> {
        let targets = self.targets.iter().map(Judge::reopen).collect::<Result<_, _>>()?;
        Ok(Lineup { targets, baseline: self.baseline.as_ref().map(Judge::reopen).transpose()? })
    }
}

fn judge_if_supported(judge: &Judge, subject: &Subject, features: FeatureSet) -> Result<Judgement, JudgeError> {
    match features.difference(judge.support()?.features).iter().next() {
        Some(feature) => Ok(Judgement::new(Verdict::Unsupported, format!("{} lacks {feature}", label(judge)), "")),
        None => judge_guarded(judge, subject),
    }
}
