//! Which pass runs next.
//!
//! Quick rounds go back to the coarsest pass after each success, and skip the steps that were refused lately. When they
//! find nothing more, a thorough round tries every step alone. Reduction ends when that finds nothing either.

use rustc_hash::FxHashMap;

use crate::candidate::{Builder, Effort};
use crate::draft::Draft;
use crate::passes::{PASSES, Pass, RENAMING};
use crate::search::{Group, Search};
use crate::trials::{Halt, Trials, digest};
use crate::{Answer, Reduced, Settings};

struct Reducer<'a> {
    settings: &'a Settings<'a>,
    trials: Trials<'a>,
    best: Draft,
    /// The weight of the code at which each step was last refused.
    refused: FxHashMap<u64, usize>,
}

pub(crate) fn run(text: &str, test: &(dyn Fn(&str) -> Answer + Sync), settings: &Settings) -> Reduced {
    let trials = Trials::new(test, settings, text);
    let mut reducer = Reducer { settings, trials, best: Draft::opaque(text), refused: FxHashMap::default() };
    let rename =
        |reducer: &mut Reducer| RENAMING.iter().try_for_each(|pass| reducer.pass(pass, Effort::Quick).map(drop));
    let is_minimal = reducer.start().and_then(|()| reducer.shrink()).and_then(|()| rename(&mut reducer)).is_ok();
    if !is_minimal {
        reducer.trials.open_reserve();
        // Whether or not the reserve is enough, this is the last thing to try.
        let _ = rename(&mut reducer);
    }
    Reduced { text: reducer.best.text, is_minimal }
}

impl Reducer<'_> {
    /// Understands as much of the original as the test allows: it may hang on the layout or on a header line.
    fn start(&mut self) -> Result<(), Halt> {
        let Some(understood) = Draft::understand(&self.best.text, self.settings) else { return Ok(()) };
        if !self.adopt(understood.printed(self.settings))? {
            self.adopt(Some(understood))?;
        }
        Ok(())
    }

    /// Takes another spelling of the best shader, whatever it weighs, if it is still interesting.
    fn adopt(&mut self, draft: Option<Draft>) -> Result<bool, Halt> {
        let Some(draft) = draft else { return Ok(false) };
        let is_interesting = self.trials.is_interesting(&draft.text)?;
        if is_interesting {
            self.settings.progress.inspect(|progress| progress(&draft.text, "layout"));
            self.best = draft;
        }
        Ok(is_interesting)
    }

    fn shrink(&mut self) -> Result<(), Halt> {
        loop {
            let mut next = 0;
            while let Some(pass) = PASSES.get(next) {
                next = if self.pass(pass, Effort::Quick)? { 0 } else { next + 1 };
            }
            let before = self.best.weight;
            for effort in [Effort::Thorough, Effort::Bare] {
                for pass in PASSES {
                    self.pass(pass, effort)?;
                }
            }
            if self.best.weight == before {
                return Ok(());
            }
        }
    }

    /// Whether the pass made the shader smaller.
    fn pass(&mut self, pass: &Pass, effort: Effort) -> Result<bool, Halt> {
        let Some(builder) = Builder::new(&self.best, pass, effort, self.settings) else { return Ok(false) };
        let keys = step_keys(&builder, pass);
        let build = |steps: &[usize]| builder.build(steps);
        let mut search = Search::new(&build, self.groups(&keys, effort), self.best.weight);
        let progress = self.settings.progress;
        let ending =
            search.run(&mut self.trials, &|draft| progress.into_iter().for_each(|tell| tell(&draft.text, pass.name)));
        let weight = search.best.as_ref().unwrap_or(&self.best).weight.code;
        self.refused.extend(search.refused().iter().map(|&step| (keys[step], weight)));
        let Some(smaller) = search.best else { return ending.map(|()| false) };
        self.best = smaller.upgraded(self.settings);
        ending?;
        if !self.best.is_printed {
            self.adopt(self.best.printed(self.settings))?;
        }
        Ok(true)
    }

    /// New steps go in one group. One that was refused gets another chance, alone, once the shader is a third smaller.
    fn groups(&self, keys: &[u64], effort: Effort) -> Vec<Group> {
        let (mut groups, mut new) = (Vec::new(), Vec::new());
        for (step, key) in keys.iter().enumerate() {
            match self.refused.get(key) {
                _ if effort != Effort::Quick => groups.push(vec![step]),
                Some(&weight) if 3 * self.best.weight.code < 2 * weight => groups.push(vec![step]),
                Some(_) => {}
                None => new.push(step),
            }
        }
        groups.extend((!new.is_empty()).then_some(new));
        groups
    }
}

/// Names for the steps that mostly stay the same while the rest of the shader changes.
fn step_keys(builder: &Builder, pass: &Pass) -> Vec<u64> {
    let mut seen = FxHashMap::default();
    let key = |subject| {
        let repeats = seen.entry(subject).and_modify(|repeats| *repeats += 1).or_insert(0);
        digest((pass.name, subject, *repeats))
    };
    builder.subjects().map(key).collect()
}
