//! Finds out how the records of other builds and releases fail now.
//!
//! The line of an assertion moves from one build to the next, and format 1 did not say why a module breaks a rule. Without
//! this, each such bug would be stored, reduced and announced anew.

use rayon::prelude::*;

use super::Targets;
use crate::model::{Error, SHADER, Standing, Verdict};
use crate::oracle::TestCase;
use crate::report::without_local_folders;
use crate::store::{Entry, Finding, Sighting, Store};
use crate::triage::Key;

/// For each record whose case still shows its bug on one of `targets`, and may do so under another key.
pub(super) fn sightings(store: &Store, targets: &Targets) -> Result<Vec<(Key, Sighting)>, Error> {
    let entries: Vec<&Entry> = store.entries().filter(|entry| may_have_moved(&entry.finding, targets)).collect();
    let replay = |entry: &&Entry| {
        let finding = &entry.finding;
        let alike = targets.tested.iter().filter(|target| target.kind() == finding.kind);
        let (Some(target), Ok(case)) = (alike.min_by_key(|target| target.name() != finding.target), entry.case())
        else {
            return Ok(None);
        };
        let evaluation = target.evaluate(&TestCase::new(SHADER, case))?;
        let now = Finding {
            version: without_local_folders(target.evaluator.version()),
            build: target.evaluator.build().into(),
            ..Finding::new(target.kind(), &evaluation)
        };
        Ok(finding.is_shown_by(&evaluation).then(|| (entry.key().clone(), now.sighting())))
    };
    entries.par_iter().filter_map(|entry| replay(entry).transpose()).collect()
}

fn may_have_moved(finding: &Finding, targets: &Targets) -> bool {
    let (last, is_format_1) = (finding.sighting(), finding.report_digest.is_none() && finding.latest.is_none());
    let is_this_build = targets.tested.iter().any(|target| target.evaluator.build() == last.build);
    match (finding.standing, finding.verdict) {
        (Standing::Bug, Verdict::Crash | Verdict::Invalid) if is_format_1 => finding.class.is_none(),
        (Standing::Bug, Verdict::Crash) => last.site.is_some() && !is_this_build,
        _ => false,
    }
}
