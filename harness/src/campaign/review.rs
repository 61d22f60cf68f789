//! `triage`: the groups of a folder, after the experiments that its records still lack.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use hlslsmith_hlsl::limits::STACK_BYTES;
use rayon::prelude::*;

use super::replay::Replay;
use super::{CampaignError, Context, Length, Plan, Targets};
use crate::config::Config;
use crate::evaluate::Settings;
use crate::model::{Error, Standing, Verdict};
use crate::probe::ProbedTarget;
use crate::report::{Listing, RENDER, Summary, Triaged};
use crate::store::{Draft, Entry, Evidence, Finding, Store, StoreError};
use crate::system::lock;
use crate::target::flags::vet_stored;
use crate::triage::{Experiments, Key, PlainCase};

pub struct Review<'a> {
    pub folder: &'a Path,
    /// As `--target` names them. Each is run on the records of its kind. With none, the folder is only read.
    pub targets: &'a [String],
    /// Those that take the place of each record's own.
    pub flags: Option<&'a [String]>,
    /// At least 1.
    pub jobs: usize,
    pub config: &'a Config,
    pub stop: &'a AtomicBool,
    pub observe: &'a (dyn Fn(ReviewEvent) + Sync),
}

pub enum ReviewEvent {
    /// So many more records are to be tried.
    Planned(usize),
    Tried,
}

pub struct Reviewed {
    pub summary: Summary,
    pub rows: Vec<Triaged>,
    /// How many bugs have had no experiments.
    pub untried: usize,
}

pub fn review(review: &Review) -> Result<Reviewed, CampaignError> {
    let (mut store, mut warnings) = (Store::read(review.folder, RENDER)?, Vec::new());
    if !review.targets.is_empty() {
        store = Store::open(review.folder, RENDER)?;
        warnings.extend(store.lock_warning());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(review.jobs).stack_size(STACK_BYTES).build()?;
        for spec in review.targets {
            pool.install(|| review.run(spec, &mut store, &mut warnings))?;
        }
    }
    let listing = Listing::new(&store, review.config);
    let mut summary = Summary::new(&listing, &Vec::from_iter(store.runs()), store.entries().map(Entry::key));
    summary.warnings.extend(warnings);
    let is_untried = |it: &&Finding| it.standing == Standing::Bug && it.experiments.is_none() && !it.is_fixed();
    let untried = store.entries().map(|entry| &entry.finding).filter(is_untried).count();
    Ok(Reviewed { summary, rows: listing.rows(), untried })
}

impl Review<'_> {
    fn open(&self, spec: &str, flags: &[String]) -> Result<ProbedTarget, Error> {
        let settings = |counts_edges| Settings { flags: flags.to_vec(), counts_edges, ..Settings::default() };
        let counting = ProbedTarget::open(spec, self.config, &settings(true))?;
        if counting.edge_maps()?.is_some() {
            Ok(counting)
        } else {
            ProbedTarget::open(spec, self.config, &settings(false))
        }
    }

    fn run(&self, spec: &str, store: &mut Store, warnings: &mut Vec<String>) -> Result<(), CampaignError> {
        let kind = ProbedTarget::open(spec, self.config, &Settings::default())?.kind().to_owned();
        let mut by_flags: BTreeMap<Vec<String>, Vec<Key>> = BTreeMap::new();
        for Entry { finding, clues, dir, .. } in
            store.entries().filter(|it| it.finding.kind == kind && it.finding.standing == Standing::Bug)
        {
            match (self.flags, vet_stored(&finding.flags, &kind)) {
                (None, Err(flag)) => warnings.push(format!(
                    "`{}` was found with `{flag}`, which a finding cannot ask for; if you trust it, give its flags with --flag",
                    dir.display()
                )),
                (flags, _) => by_flags.entry(flags.unwrap_or(&finding.flags).to_vec()).or_default().push(clues.key.clone()),
            }
        }
        warnings.extend(by_flags.is_empty().then(|| format!("the folder has no finding in {kind} to run on `{spec}`")));
        let (store, warnings) = (Mutex::new(store), Mutex::new(warnings));
        for (flags, keys) in by_flags {
            let targets = Targets { tested: vec![self.open(spec, &flags)?], baseline: None };
            let plan = Plan { flags, ..Plan::new(Length::Cases(0), self.folder) };
            let context = Context { plan: &plan, targets: &targets, seed: 0 };
            (self.observe)(ReviewEvent::Planned(keys.len()));
            keys.par_iter().with_max_len(1).try_for_each(|key| {
                let warning = context.try_record(&store, key, self.stop)?;
                lock(&warnings).extend(warning);
                (self.observe)(ReviewEvent::Tried);
                Ok::<_, CampaignError>(())
            })?;
        }
        Ok(())
    }
}

impl Context<'_> {
    /// Replays a record on the only target, and makes the experiments if it lacks them. Gives a warning.
    fn try_record(
        &self,
        store: &Mutex<&mut Store>,
        key: &Key,
        stop: &AtomicBool,
    ) -> Result<Option<String>, CampaignError> {
        let is_going = || if stop.load(Ordering::SeqCst) { Err(Error::Interrupted) } else { Ok(()) };
        is_going()?;
        let Some(dir) = lock(store).get(key).map(|entry| entry.dir.clone()) else { return Ok(None) };
        let read = Entry::read(&dir).and_then(|entry| Ok((entry.case()?, entry)));
        let (case, entry) = match read {
            Ok(read) => read,
            Err(error) => return Ok(Some(error.to_string())),
        };
        let (finding, mut met) = (&entry.finding, self.targets.retry(0, None, case.clone())?);
        Replay::of(&entry, &self.targets.tested[0], &met.evaluation).enter(&mut lock(store))?;
        // A fault that corrupts memory may end in another place each time.
        let is_shown = finding.is_shown_by(&met.evaluation);
        let is_own_build = finding.build == self.targets.tested[0].evaluator.build();
        if !is_shown && (!is_own_build || [finding.verdict, met.evaluation.verdict()] != [Verdict::Crash; 2]) {
            let verdict = met.evaluation.verdict();
            let is_odd = !met.evaluation.clears(finding.verdict) && finding.experiments.is_none();
            return Ok(is_odd
                .then(|| format!("`{}` gives another failure now ({verdict}), so it was not triaged", dir.display())));
        } else if finding.experiments.is_some() || met.evaluation.failure().is_none() {
            return Ok(None);
        }
        let as_stored = self.draft_as_met(&met).finding.evidence;
        (met.smaller, met.lineage) = (Some(case.clone()), finding.lineage.clone());
        met.text = entry.original().unwrap_or(met.text);
        let (draft, _) = self.reduce(&met, stop)?;
        is_going()?;
        let store = &mut **lock(store);
        match &draft.finding.experiments {
            None => {}
            Some(_) if draft.case == case && is_shown => {
                store.revise(key, |finding| finding.learn_from(&draft.finding))?
            }
            Some(_) => enter_plainer(store, &entry, draft, &as_stored)?,
        }
        Ok(None)
    }
}

/// A case that was never reduced gives way to `draft`. Any other stays as it is, with the evidence `as_stored`.
fn enter_plainer(store: &mut Store, entry: &Entry, draft: Draft, as_stored: &Evidence) -> Result<(), StoreError> {
    let plain_case = Some(PlainCase { text: draft.case.clone(), features: draft.finding.features.clone() });
    let (key, experiments) =
        (entry.key(), draft.finding.experiments.clone().map(|it| Experiments { plain_case, ..it }));
    if !entry.finding.reduced && entry.finding.class.is_none() && store.record_for(draft.finding.key()) == *key {
        store.improve(draft)?;
    }
    if store.get(key).is_some_and(|now| now.finding.experiments.is_some()) {
        return Ok(());
    }
    store.revise(key, |finding| {
        finding.experiments.clone_from(&experiments);
        (finding.evidence.code, finding.evidence.check) = (as_stored.code.clone(), as_stored.check.clone());
    })
}
