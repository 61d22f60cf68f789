//! Records what the user has decided about a group.

use std::fs::canonicalize;
use std::path::Path;

use crate::report::{RENDER, title};
use crate::store::{Decision, Entry, Finding, Mark, Store, StoreError, folder_around, record_named};
use crate::triage::Groups;

pub struct Marked {
    pub title: String,
    /// How many records the group has.
    pub members: usize,
}

/// Every member of the group around the record that `name` stands for gets the mark, so that none loses it if the group
/// later splits.
pub fn mark(name: &Path, decision: Decision) -> Result<Marked, StoreError> {
    let (mut entry, mark) = (Entry::read(&record_named(name)?)?, Mark::now(decision));
    let change = |finding: &mut Finding| finding.mark = Some(mark.clone());
    let mut marked = Marked { title: title(&entry.finding, &entry.clues), members: 1 };
    if let Some(folder) = folder_around(&entry.dir) {
        let mut store = Store::open(&folder, RENDER)?;
        let groups = Groups::of(store.entries().map(|entry| &entry.clues));
        let is_there = |other: &Entry| canonicalize(&other.dir).ok() == canonicalize(&entry.dir).ok();
        if let Some(group) =
            groups.around(entry.key()).filter(|_| store.get(entry.key()).into_iter().chain(&store.copies).any(is_there))
        {
            group.members.iter().try_for_each(|key| store.note(key, change))?;
            marked.members = group.members.len();
        }
    }
    entry.update(change)?;
    Ok(marked)
}
