//! Finds which of a pass's steps can be taken together.
//!
//! A group of steps is first cut down, at no cost in tests, to those that keep the shader sound. If the test then
//! refuses it, it is halved. Later steps go first, since uses come after declarations. Several jobs run ahead along the
//! path on which every test fails, so they reach the result that one job would.

use crate::draft::Draft;
use crate::trials::{Halt, Trials};
use crate::weight::Weight;

/// Positions in a pass's list of steps.
pub(crate) type Group = Vec<usize>;

/// Most steps of a refused group this small are refused alone too, so halving it further would waste tests.
const SMALL_GROUP: usize = 3;

/// What is left to try.
#[derive(Clone, Default)]
struct Agenda {
    /// The next is last.
    groups: Vec<Group>,
    refused: Vec<usize>,
}

impl Agenda {
    fn refuse(&mut self, mut group: Group) {
        match group.len() {
            1 => self.refused.extend(group),
            ..=SMALL_GROUP => self.groups.extend(group.into_iter().map(|step| vec![step])),
            length => {
                let later = group.split_off(length / 2);
                self.groups.extend([group, later]);
            }
        }
    }
}

pub(crate) struct Search<'a> {
    /// The candidate in which these steps are taken, if it is sound.
    build: &'a dyn Fn(&[usize]) -> Option<Draft>,
    agenda: Agenda,
    taken: Vec<usize>,
    weight: Weight,
    pub best: Option<Draft>,
}

struct Attempt {
    group: Group,
    draft: Draft,
    /// What is left if this attempt succeeds.
    rest: Agenda,
}

impl<'a> Search<'a> {
    /// The last of `groups` is tried first.
    pub(crate) fn new(build: &'a dyn Fn(&[usize]) -> Option<Draft>, groups: Vec<Group>, weight: Weight) -> Self {
        Search { build, agenda: Agenda { groups, refused: Vec::new() }, taken: Vec::new(), weight, best: None }
    }

    /// The steps that were tried alone, in vain.
    pub(crate) fn refused(&self) -> &[usize] {
        &self.agenda.refused
    }

    pub(crate) fn run(&mut self, trials: &mut Trials, improved: &dyn Fn(&Draft)) -> Result<(), Halt> {
        while !self.agenda.groups.is_empty() {
            let mut attempts = Vec::new();
            while attempts.len() < trials.jobs()
                && let Some(attempt) = self.next_attempt(trials)?
            {
                self.agenda.refuse(attempt.group.clone());
                attempts.push(attempt);
            }
            trials.run_ahead(attempts.iter().map(|attempt| attempt.draft.text.as_str()).collect());
            for Attempt { group, draft, rest } in attempts {
                if trials.is_interesting(&draft.text)? {
                    improved(&draft);
                    self.taken.extend(group);
                    (self.agenda, self.weight, self.best) = (rest, draft.weight, Some(draft));
                    break;
                }
            }
        }
        Ok(())
    }

    /// The next group that needs a test.
    fn next_attempt(&mut self, trials: &Trials) -> Result<Option<Attempt>, Halt> {
        while let Some(group) = self.agenda.groups.pop() {
            let mut steps = self.taken.clone();
            let Some(draft) = self.add_sound(&mut steps, &group, trials)? else { continue };
            let mut group = steps.split_off(self.taken.len());
            group.sort_unstable();
            if self.best.as_ref().is_some_and(|best| best.text == draft.text) {
                continue;
            }
            if draft.weight < self.weight && !trials.is_known_boring(&draft.text) {
                return Ok(Some(Attempt { group, draft, rest: self.agenda.clone() }));
            }
            self.agenda.refuse(group);
        }
        Ok(None)
    }

    /// Adds to `steps` those of `group` that keep the shader sound, and gives the candidate if there were any.
    fn add_sound(&self, steps: &mut Vec<usize>, group: &[usize], trials: &Trials) -> Result<Option<Draft>, Halt> {
        trials.may_go_on()?;
        steps.extend(group);
        if let Some(draft) = (self.build)(steps) {
            return Ok(Some(draft));
        }
        steps.truncate(steps.len() - group.len());
        if group.len() < 2 {
            return Ok(None);
        }
        let (earlier, later) = group.split_at(group.len() / 2);
        let with_later = self.add_sound(steps, later, trials)?;
        Ok(self.add_sound(steps, earlier, trials)?.or(with_later))
    }
}
