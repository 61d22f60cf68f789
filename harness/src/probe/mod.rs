//! Finds out which features a build has, by compiling a small case for each. Only a clean refusal makes a feature
//! unsupported: a probe that crashes or is miscompiled is a finding. Probes run when they are first needed.

mod cache;
mod results;
mod survey;
mod table;

use std::sync::OnceLock;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use results::{Answer, Results};
pub use survey::{ProbeFinding, Support};

use crate::config::Config;
use crate::evaluate::{Capabilities, Effort, Evaluator, PreparedCase, Product, Settings};
use crate::model::{Edges, Error, Evaluation, Level, Verdict};
use crate::oracle::TestCase;
use crate::target::Target;

/// An [`Evaluator`] that knows what its target lacks, and so holds no such refusal against it.
pub struct ProbedTarget {
    pub evaluator: Evaluator,
    results: Results,
    support: OnceLock<Result<Support, Error>>,
}

impl From<Evaluator> for ProbedTarget {
    fn from(evaluator: Evaluator) -> Self {
        ProbedTarget { evaluator, results: Results::default(), support: OnceLock::new() }
    }
}

impl ProbedTarget {
    /// The target that `--target` names: a kind, `KIND=PATH`, or a name in `config`.
    pub fn open(spec: &str, config: &Config, settings: &Settings) -> Result<ProbedTarget, Error> {
        Evaluator::open(spec, config, settings).map(Into::into)
    }

    pub fn new(target: impl Target + 'static, settings: &Settings) -> Result<ProbedTarget, Error> {
        Evaluator::new(target, settings).map(Into::into)
    }

    pub fn name(&self) -> &str {
        self.evaluator.name()
    }

    pub fn kind(&self) -> &str {
        self.evaluator.kind()
    }

    /// Probes every feature, in parallel, unless this build's results are cached.
    pub fn support(&self) -> Result<&Support, Error> {
        self.support.get_or_init(|| self.survey()).as_ref().map_err(Clone::clone)
    }

    /// The text of the probe for `feature`: of several, one that this target declines if there is any.
    pub fn probe(&self, feature: Feature) -> Option<String> {
        let probes = table::all().iter().filter(|(probed, _)| *probed == feature);
        probes.min_by_key(|(_, text)| !self.results.has_declined(text)).map(|(_, text)| text.clone())
    }

    /// The edges of the plainest shader, which show the build's maps. `None` if it is not instrumented.
    pub fn edge_maps(&self) -> Result<Option<Edges>, Error> {
        let edges = self.evaluate(&TestCase::new("probe.hlsl", table::plain(&[])))?.edges;
        Ok((edges.capacity() > 0).then_some(edges))
    }

    /// At the least cost. For campaigns.
    pub fn evaluate(&self, case: &TestCase) -> Result<Evaluation, Error> {
        self.with_prepared(case, |prepared| self.steadily(prepared))
    }

    /// As far as is needed to tell whether `case` fails as `known` does: the compiler runs once, at the level that failed.
    pub fn evaluate_like(&self, case: &TestCase, known: &Evaluation) -> Result<Evaluation, Error> {
        let Some(level) = known.level else { return self.evaluate(case) };
        let effort = Effort::Like(known.suspected_failure().map_or(known.verdict(), |failure| failure.verdict()));
        self.with_prepared(case, |prepared| self.weigh(prepared, prepared.at_levels(&[level], effort)?))
    }

    /// At `level`, with less than the usual `effort`. What it shows is only likely.
    pub(crate) fn glance(&self, case: &TestCase, level: Level, effort: Effort) -> Result<Evaluation, Error> {
        self.with_prepared(case, |prepared| prepared.at_levels(&[level], effort))
    }

    /// For a finding, also all that can be found out: whether it repeats, the blame and a driver's confirmation. Costs
    /// many runs. For `check`, and for a finding once it is reduced.
    pub fn examine(&self, case: &TestCase) -> Result<Evaluation, Error> {
        self.with_prepared(case, |prepared| prepared.examine(self.steadily(prepared)?))
    }

    /// `None` where no compiler can be asked.
    pub(crate) fn product(&self, case: &TestCase, level: Level) -> Result<Option<Product>, Error> {
        PreparedCase::new(&self.evaluator, case).ok().map(|prepared| prepared.product(level)).transpose()
    }

    fn with_prepared(
        &self,
        case: &TestCase,
        work: impl FnOnce(&PreparedCase) -> Result<Evaluation, Error>,
    ) -> Result<Evaluation, Error> {
        PreparedCase::new(&self.evaluator, case).map_or_else(|early| Ok(*early), |prepared| work(&prepared))
    }

    fn steadily(&self, prepared: &PreparedCase) -> Result<Evaluation, Error> {
        let mut evaluation = prepared.evaluate()?;
        if Capabilities::bear_on(&evaluation) && results::may_be_an_outage(&evaluation) && self.is_telling()? {
            evaluation = results::past_outage(&self.evaluator, prepared, evaluation)?;
        }
        self.weigh(prepared, evaluation)
    }

    fn weigh(&self, prepared: &PreparedCase, evaluation: Evaluation) -> Result<Evaluation, Error> {
        if evaluation.refusal.as_ref().is_some_and(|refusal| !refusal.is_by_validator) {
            self.check_flags()?;
        }
        if !Capabilities::bear_on(&evaluation) || !self.is_telling()? {
            return Ok(evaluation);
        }
        let flags = &prepared.header.flags;
        let refused_flags =
            if flags.is_empty() { None } else { self.answer(&table::plain(flags))?.declined().map(|it| it.reason) };
        let answers = self.answers_for(evaluation.features)?.into_iter();
        let lacking =
            answers.filter_map(|((feature, _), answer)| Some((*feature, answer.declined()?.pattern))).collect();
        let gives_locations = evaluation.verdict() != Verdict::BadDiagnostic
            || !matches!(self.answer(&table::mistake())?, Answer::Broken(probe) if probe.verdict() == Verdict::BadDiagnostic);
        prepared.weigh(evaluation, &Capabilities { refused_flags, lacking, gives_locations })
    }

    fn answer(&self, text: &str) -> Result<Answer, Error> {
        Ok(self.results.answers(&self.evaluator, &[text])?.remove(0))
    }

    fn answers_for(&self, features: FeatureSet) -> Result<Vec<(&'static table::Probe, Answer)>, Error> {
        let probes: Vec<_> = table::all().iter().filter(|(feature, _)| features.contains(*feature)).collect();
        let texts: Vec<&str> = probes.iter().map(|(_, text)| text.as_str()).collect();
        Ok(probes.iter().copied().zip(self.results.answers(&self.evaluator, &texts)?).collect())
    }

    /// Where even the plainest shader fails, no probe can tell anything about a feature.
    fn is_telling(&self) -> Result<bool, Error> {
        Ok(!self.evaluator.dialect().is_complete && matches!(self.answer(&table::plain(&[]))?, Answer::Works))
    }

    /// Fails if the user has given flags with which the compiler refuses even the plainest compute shader.
    fn check_flags(&self) -> Result<(), Error> {
        let flags = &self.evaluator.flags;
        let is_plain =
            flags.profile.as_ref().is_none_or(|profile| profile.starts_with("cs")) && flags.options.entry == "main";
        if flags.passed.is_empty() || !is_plain {
            return Ok(());
        }
        self.answer(&table::plain(&[]))?
            .declined()
            .map_or(Ok(()), |it| Err(results::unusable(&self.evaluator, &it.reason)))
    }
}
