//! Finds out how the records of other builds and releases fail now.
//!
//! The line of an assertion moves from one build to the next, and format 1 did not say why a module breaks a rule. Without
//! this, each such bug would be stored, reduced and announced anew. A bug that the user has marked may be fixed by now.

use rayon::prelude::*;

use super::Targets;
use crate::model::{Error, Evaluation, SHADER, Standing, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;
use crate::report::without_local_folders;
use crate::store::{Decision, Entry, Finding, Retest, Sighting, Store, StoreError};
use crate::triage::{Groups, Key};

/// What a build makes of the case of a record.
pub(super) struct Replay {
    key: Key,
    /// If it still shows its bug, and may do so under another key.
    sighting: Option<Sighting>,
    /// If it tells whether the bug is still there, and that is news.
    retest: Option<Retest>,
}

impl Replay {
    pub fn of(entry: &Entry, target: &ProbedTarget, evaluation: &Evaluation) -> Replay {
        let (finding, build) = (&entry.finding, target.evaluator.build());
        let version = without_local_folders(target.evaluator.version());
        let now = Finding { version: version.clone(), build: build.into(), ..Finding::new(target.kind(), evaluation) };
        let (is_shown, is_fixed) = (finding.is_shown_by(evaluation), evaluation.clears(finding.verdict));
        // A failure that comes and goes is not fixed by the build that has it.
        let is_news =
            is_shown && (finding.retest.is_some() || finding.build != build) || is_fixed && finding.build != build;
        Replay {
            key: entry.key().clone(),
            sighting: (is_shown && may_have_moved(finding, [target])).then(|| now.sighting()),
            retest: is_news.then(|| Retest::now(is_fixed, version, build)),
        }
    }

    pub fn enter(self, store: &mut Store) -> Result<(), StoreError> {
        let Replay { key, sighting, retest } = self;
        sighting.into_iter().try_for_each(|sighting| store.note_sighting(&key, sighting))?;
        retest.iter().try_for_each(|retest| store.note(&key, |finding| finding.retest = Some(retest.clone())))
    }
}

/// For each record that may have moved on one of `targets`, or is in a marked group and has not met that build.
pub(super) fn all(store: &Store, targets: &Targets) -> Result<Vec<Replay>, Error> {
    let groups = Groups::of(store.entries().map(|entry| &entry.clues));
    let replay = |entry: &&Entry| {
        let finding = &entry.finding;
        let alike = targets.tested.iter().filter(|target| target.kind() == finding.kind);
        let Some(target) = alike.min_by_key(|target| target.name() != finding.target) else { return Ok(None) };
        let is_marked =
            groups.around(entry.key()).is_some_and(|group| store.decision(&group.members) != Decision::Open);
        let last_build = finding.retest.as_ref().map_or(&finding.build, |retest| &retest.build);
        let is_due =
            is_marked && last_build != target.evaluator.build() && finding.flags == target.evaluator.user_flags();
        let (true, Ok(case)) = (is_due || may_have_moved(finding, &targets.tested), entry.case()) else {
            return Ok(None);
        };
        let replay = Replay::of(entry, target, &target.evaluate(&TestCase::new(SHADER, case))?);
        // Under other flags a case may pass whatever the build.
        Ok(Some(Replay { retest: replay.retest.filter(|_| finding.flags == target.evaluator.user_flags()), ..replay }))
    };
    Vec::from_iter(store.entries()).par_iter().filter_map(|entry| replay(entry).transpose()).collect()
}

fn may_have_moved<'a>(finding: &Finding, targets: impl IntoIterator<Item = &'a ProbedTarget>) -> bool {
    let (last, is_format_1) = (finding.sighting(), finding.report_digest.is_none() && finding.latest.is_none());
    let is_this_build = targets.into_iter().any(|target| target.evaluator.build() == last.build);
    match (finding.standing, finding.verdict) {
        (Standing::Bug, Verdict::Crash | Verdict::Invalid) if is_format_1 => finding.class.is_none(),
        (Standing::Bug, Verdict::Crash) => last.site.is_some() && !is_this_build,
        _ => false,
    }
}
