//! What lowering finds out about handles, too late for the code that it has already made.
//!
//! A use of a handle must know every path that a handle of its type can name, and the source may name one further on.
//! So lowering runs in rounds, each starting from what the last found, until one learns nothing that it had relied on.
//! Knowledge only grows, and paths are finite, so that happens.

use hlslsmith_hlsl::types::Type;
use rustc_hash::FxHashMap;

use super::location::Path;
use super::variables::Home;

#[derive(Default)]
pub(super) struct Handles {
    kinds: FxHashMap<Type, Kind>,
    /// For the locals of handle types that have been met: whether each can be an alias.
    can_alias: FxHashMap<Home, bool>,
    is_stale: bool,
}

/// The handles of one type.
#[derive(Default)]
struct Kind {
    /// The paths that one can name, and how many operands each takes. The position is the tag.
    paths: Vec<(Path, usize)>,
    most_operands: usize,
    /// Whether this round has made code for a use of one.
    is_used: bool,
}

impl Handles {
    /// Whether the round must be done again.
    pub fn end_round(&mut self) -> bool {
        self.kinds.values_mut().for_each(|kind| kind.is_used = false);
        std::mem::take(&mut self.is_stale)
    }

    /// Whether a local can be an alias, as far as is known.
    pub fn can_alias(&mut self, local: Home) -> bool {
        *self.can_alias.entry(local).or_insert(true)
    }

    /// Notes that a local is assigned, or has its own address taken.
    pub fn keep_in_memory(&mut self, local: Home) {
        self.is_stale |= self.can_alias.insert(local, false) == Some(true);
    }

    /// For a use of a handle.
    pub fn paths(&mut self, ty: Type) -> &[(Path, usize)] {
        let kind = self.kinds.entry(ty).or_default();
        kind.is_used = true;
        &kind.paths
    }

    /// The length of a handle.
    pub fn words(&self, ty: Type) -> usize {
        1 + self.kinds.get(&ty).map_or(0, |kind| kind.most_operands)
    }

    pub fn tag(&mut self, ty: Type, path: Path, operands: usize) -> usize {
        let kind = self.kinds.entry(ty).or_default();
        kind.paths.iter().position(|(known, _)| *known == path).unwrap_or_else(|| {
            self.is_stale |= kind.is_used || operands > kind.most_operands;
            kind.most_operands = kind.most_operands.max(operands);
            kind.paths.push((path, operands));
            kind.paths.len() - 1
        })
    }
}
