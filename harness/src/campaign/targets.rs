//! The targets of a campaign, and what they make of one case.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use hlslsmith_hlsl::features::{Feature, FeatureSet};

use super::Drawn;
use super::descent::Descent;
use super::filter::Filtered;
use crate::model::{Edges, Error, Evaluation, Excuse, Failure, Form, Lineage, Outcome, SHADER, Standing, Verdict};
use crate::oracle::{End, TestCase};
use crate::probe::ProbedTarget;
use crate::report::without_local_folders;
use crate::store::Opinion;
use crate::system::hash;
use crate::triage::{Id, Key, Signature};

/// One mutant in so many is compiled at the highest level, and the others at the lowest.
const HIGHEST_PERIOD: u64 = 3;

pub struct Targets {
    /// At least one.
    pub tested: Vec<ProbedTarget>,
    /// An older build. A failure that it has too is no finding.
    pub baseline: Option<ProbedTarget>,
}

/// A case that is worth storing.
#[derive(Clone, Debug)]
pub(super) struct FailingCase {
    /// An index into [`Targets::tested`].
    pub target: usize,
    /// `None` for a probe.
    pub number: Option<u64>,
    /// `None` unless it is a seed or a mutant.
    pub lineage: Option<Lineage>,
    pub text: String,
    /// What an unfinished reduction has made of the text.
    pub smaller: Option<String>,
    pub evaluation: Evaluation,
    pub others: Vec<Opinion>,
}

impl FailingCase {
    /// The kind of target that it is filed under.
    pub fn kind<'a>(&self, targets: &'a Targets) -> &'a str {
        if self.evaluation.standing() == Some(Standing::OwnFault) {
            "hlslsmith"
        } else {
            targets.tested[self.target].kind()
        }
    }

    pub fn key(&self, targets: &Targets) -> Key {
        let Signature { text, site, .. } = Signature::of(&self.evaluation);
        Key::of(&Id::of(self.kind(targets), self.evaluation.verdict(), &text), site.as_ref())
    }

    /// A refusal that only counts beside the baseline.
    pub fn is_lost_feature(&self) -> bool {
        matches!(self.evaluation.failure(), Some(Failure::LostFeature(_)))
    }
}

/// What became of one case.
#[derive(Debug, Default)]
pub(super) struct Tested {
    pub features: FeatureSet,
    /// One for each target.
    pub verdicts: Vec<Verdict>,
    /// The signature of each that is `unsupported`.
    pub unsupported: Vec<String>,
    /// Each target that declined it, with a name that its error quotes.
    pub lacked_names: Vec<(usize, String)>,
    pub compiles: u64,
    /// Failures that the baseline has too.
    pub inherited: u64,
    pub failures: Vec<FailingCase>,
    pub descent: Option<Descent>,
    /// Some target made a valid module of it.
    pub has_module: bool,
    pub is_ill_formed_hang: bool,
    /// Where edges are counted: its text, and what it reached on each target that it did not crash or hang.
    pub reached: Option<(String, Vec<Option<Edges>>)>,
    pub new_edges: usize,
    pub time: Duration,
    /// The one that it was drawn for.
    pub target: usize,
    pub filtered: Filtered,
}

/// A target's name, without the path in `KIND=PATH`.
pub(super) fn label(probed: &ProbedTarget) -> &str {
    probed.name().split('=').next().unwrap_or_default()
}

/// Runs a part of our own tools, and turns its panic into a sentence, so that it costs one case.
pub(super) fn guarded<T>(part: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("{part} panicked: {}", message.unwrap_or("no message"))
    })
}

fn own_fault(message: String) -> Evaluation {
    Evaluation::new(Outcome::BadCase { reason: message.replace(|c: char| c.is_ascii_digit(), "") }, message)
}

fn evaluate_guarded(probed: &ProbedTarget, case: &TestCase, descent: Option<&Descent>) -> Result<Evaluation, Error> {
    let vetted = |evaluation| match descent {
        Some(descent) => descent.vet(probed, case, evaluation),
        None => Ok(evaluation),
    };
    guarded("an oracle", || probed.evaluate(case).and_then(vetted)).unwrap_or_else(|message| Ok(own_fault(message)))
}

impl Targets {
    pub(super) fn all(&self) -> impl Iterator<Item = &ProbedTarget> {
        self.tested.iter().chain(&self.baseline)
    }

    /// Each tested target, with the name that its corpus and its lessons have in a folder. Two builds of one compiler differ in it.
    pub(super) fn by_stored_name(&self) -> impl Iterator<Item = (String, &ProbedTarget)> {
        self.tested.iter().enumerate().map(|(index, target)| {
            let twins = self.tested[..index].iter().filter(|other| label(other) == label(target)).count();
            (if twins == 0 { label(target).into() } else { format!("{}-{}", label(target), twins + 1) }, target)
        })
    }

    /// Takes a case to every target that supports it. For one that could not be drawn, all give the reason.
    pub(super) fn test(&self, drawn: Result<Drawn, String>, seed: u64, number: u64) -> Result<Tested, Error> {
        match drawn {
            Ok(Drawn { text, target, descent }) => {
                // Most bugs that a mutant meets show at every level, so another mutant is worth more than another level.
                let end = if hash(number).is_multiple_of(HIGHEST_PERIOD) { End::Highest } else { End::Lowest };
                let is_mutant = descent.as_ref().is_some_and(|descent| descent.parent.is_some());
                let mut case = TestCase::new(SHADER, text).sampled_at(is_mutant.then_some(end));
                case.spares_ill_formed_hang = descent.as_ref().is_some_and(|descent| descent.knows_hang);
                let mut evaluations = self.evaluate_all(&case, target, descent.as_ref())?;
                let edges: Vec<Option<Edges>> = evaluations.iter_mut().map(take_edges).collect();
                let mut tested = self.sum_up(&case, Some(number), evaluations)?;
                tested.reached = edges.iter().any(Option::is_some).then(|| (case.text().to_owned(), edges));
                descent.iter().try_for_each(|descent| self.trace_failures(&mut tested, &case, descent))?;
                Ok(Tested { descent, ..tested })
            }
            Err(message) => {
                let case = TestCase::new(SHADER, format!("// Case {number} of seed {seed} was not generated.\n"));
                self.sum_up(&case, Some(number), vec![own_fault(message); self.tested.len()])
            }
        }
    }

    /// An evaluation for each target. That of `first` tells which features the others would need.
    fn evaluate_all(&self, case: &TestCase, first: usize, descent: Option<&Descent>) -> Result<Vec<Evaluation>, Error> {
        let known = evaluate_guarded(&self.tested[first], case, descent)?;
        let others = self.tested.iter().enumerate().filter(|(index, _)| *index != first);
        let others = others.map(|(_, probed)| evaluate_if_supported(probed, case, known.features, descent));
        let mut evaluations: Vec<Evaluation> = others.collect::<Result<_, _>>()?;
        evaluations.insert(first, known);
        Ok(evaluations)
    }

    /// Gives each failure of a seed or a mutant its lineage. One that the mutant's parent already has becomes the parent's.
    fn trace_failures(&self, tested: &mut Tested, case: &TestCase, descent: &Descent) -> Result<(), Error> {
        for failure in &mut tested.failures {
            failure.lineage = Some(descent.lineage.clone());
            let (inherited, compiles) = descent.inherited(&self.tested[failure.target], case, &failure.evaluation)?;
            tested.compiles += u64::from(compiles);
            let compiles = failure.evaluation.compiles + compiles;
            if let Some((parent, evaluation)) = inherited {
                failure.others =
                    self.opinions(failure.target, &case.with_text(parent.text.as_str()), evaluation.features)?;
                (failure.text, failure.lineage, failure.evaluation) =
                    (parent.text.clone(), Some(parent.lineage.clone()), evaluation);
            }
            failure.evaluation.compiles = compiles;
        }
        Ok(())
    }

    fn sum_up(&self, case: &TestCase, number: Option<u64>, evaluations: Vec<Evaluation>) -> Result<Tested, Error> {
        let mut tested = Tested::default();
        let is_bug = |evaluation: &Evaluation| evaluation.verdict().is_finding();
        let old = self.baseline.as_ref().filter(|_| evaluations.iter().any(is_bug));
        let old = old.map(|baseline| evaluate_guarded(baseline, &case.with_text(case.text()), None)).transpose()?;
        for (target, evaluation) in evaluations.iter().enumerate() {
            tested.features = tested.features.union(evaluation.features);
            tested.verdicts.push(evaluation.verdict());
            tested.is_ill_formed_hang |= (evaluation.verdict(), evaluation.form) == (Verdict::Hang, Form::IllFormed);
            tested.has_module |= evaluation.has_valid_module;
            tested.compiles += u64::from(evaluation.compiles);
            tested
                .unsupported
                .extend((evaluation.verdict() == Verdict::Unsupported).then(|| Signature::of(evaluation).text));
            let declined = evaluation.refusal.as_ref().filter(|_| evaluation.verdict() == Verdict::Unsupported);
            let name = declined.and_then(|refusal| pattern!(r"['`](\w+)['`]").captures(&refusal.message));
            tested.lacked_names.extend(name.map(|name| (target, name[1].to_owned())));
            // A fault of the case is one fault, however many targets meet it.
            let is_repeat = evaluation.verdict().faults_the_case()
                && evaluations[..target].iter().any(|other| other.outcome == evaluation.outcome);
            if is_bug(evaluation) && old.as_ref().is_some_and(|old| !evaluation.is_worse_than(old)) {
                tested.inherited += 1;
            } else if evaluation.standing().is_some() && !is_repeat {
                let all = self.all().zip(evaluations.iter().chain(&old)).enumerate();
                let others = all
                    .filter(|(index, _)| *index != target)
                    .map(|(index, (_, said))| self.opinion(target, index, said));
                let (text, evaluation) = (case.text().to_owned(), evaluation.clone());
                tested.failures.push(FailingCase {
                    target,
                    number,
                    lineage: None,
                    text,
                    smaller: None,
                    evaluation,
                    others: others.collect(),
                });
            }
        }
        tested.compiles += old.map_or(0, |old| u64::from(old.compiles));
        Ok(tested)
    }

    /// On a failure of `target`. `index` counts the targets and then the baseline.
    fn opinion(&self, target: usize, index: usize, evaluation: &Evaluation) -> Opinion {
        let probed = self.all().nth(index).expect("the index comes from the same list");
        let role = if index < self.tested.len() { "" } else { " (the baseline)" };
        let version = without_local_folders(probed.evaluator.version());
        Opinion {
            target: format!("{}{role}", label(probed)),
            version,
            verdict: evaluation.verdict(),
            is_sibling: probed.evaluator.descriptor().is_sibling_of(self.tested[target].evaluator.descriptor()),
        }
    }

    /// What the baseline and the targets other than `target` make of a case with these features.
    pub(super) fn opinions(&self, target: usize, case: &TestCase, features: FeatureSet) -> Result<Vec<Opinion>, Error> {
        let others = self.all().enumerate().filter(|(index, _)| *index != target);
        others
            .map(|(index, probed)| {
                Ok(self.opinion(target, index, &evaluate_if_supported(probed, case, features, None)?))
            })
            .collect()
    }

    /// Evaluates a case that an earlier start of the campaign left unfinished.
    pub(super) fn retry(&self, target: usize, number: Option<u64>, text: String) -> Result<FailingCase, Error> {
        let case = TestCase::new(SHADER, text);
        let evaluation = evaluate_guarded(&self.tested[target], &case, None)?;
        let others = self.opinions(target, &case, evaluation.features)?;
        Ok(FailingCase {
            target,
            number,
            lineage: None,
            text: case.text().to_owned(),
            smaller: None,
            evaluation,
            others,
        })
    }

    /// The probes that are findings, and those that the baseline passes and a target refuses.
    pub(super) fn failed_probes(&self) -> Result<Vec<FailingCase>, Error> {
        let mut failures = Vec::new();
        for (target, probed) in self.tested.iter().enumerate() {
            let found = probed.support()?.findings.iter().map(|probe| (probe.text.clone(), probe.evaluation.clone()));
            for (text, evaluation) in found.chain(self.newly_refused(probed)?) {
                let others = self.opinions(target, &TestCase::new(SHADER, text.as_str()), evaluation.features)?;
                if self.baseline.is_none() || others.last().is_some_and(|old| old.verdict.is_good()) {
                    failures.push(FailingCase {
                        target,
                        number: None,
                        lineage: None,
                        text,
                        smaller: None,
                        evaluation,
                        others,
                    });
                }
            }
        }
        Ok(failures)
    }

    fn newly_refused(&self, probed: &ProbedTarget) -> Result<Vec<(String, Evaluation)>, Error> {
        let Some(baseline) = &self.baseline else { return Ok(Vec::new()) };
        let lost = baseline.support()?.features.difference(probed.support()?.features);
        let is_root = |feature: &Feature| feature.needs().iter().all(|&need| !lost.contains(need));
        let mut refusals = Vec::new();
        for (feature, text) in lost.iter().filter(is_root).filter_map(|feature| Some((feature, probed.probe(feature)?)))
        {
            let refusal = probed.evaluate(&TestCase::new(SHADER, text.clone()))?;
            if !refusal.lacking().is_empty() {
                refusals
                    .push((text, Evaluation { outcome: Outcome::Failed(Failure::LostFeature(feature)), ..refusal }));
            }
        }
        Ok(refusals)
    }

    /// The same targets as they are after a rebuild.
    pub(super) fn reopen(&self) -> Result<Targets, Error> {
        let reopen = |probed: &ProbedTarget| probed.evaluator.reopen().map(ProbedTarget::from);
        let tested = self.tested.iter().map(reopen).collect::<Result<_, _>>()?;
        Ok(Targets { tested, baseline: self.baseline.as_ref().map(reopen).transpose()? })
    }
}

/// The mutants of a case that crashes would mostly crash too, so its edges are left for another case to reach.
fn take_edges(evaluation: &mut Evaluation) -> Option<Edges> {
    let edges = std::mem::take(&mut evaluation.edges);
    (edges.capacity() > 0 && !matches!(evaluation.verdict(), Verdict::Crash | Verdict::Hang)).then_some(edges)
}

fn evaluate_if_supported(
    probed: &ProbedTarget,
    case: &TestCase,
    features: FeatureSet,
    descent: Option<&Descent>,
) -> Result<Evaluation, Error> {
    match features.difference(probed.support()?.features).iter().next() {
        Some(feature) => {
            Ok(Evaluation::new(Outcome::excused(Excuse::Dialect, format!("{} lacks {feature}", label(probed))), ""))
        }
        None => evaluate_guarded(probed, case, descent),
    }
}
