//! Numbers the locations of an entry point as DXC does: in order of declaration, except that between a hull and a domain
//! shader they go by the order of their semantics.

use super::ports::Leaf;
use crate::check::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::library::Point;
use crate::program::Slot;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn assign_locations(&mut self, leaves: &mut [Leaf]) -> Result<()> {
        for direction in leaves.chunk_by_mut(|one, other| one.is_input() == other.is_input()) {
            let is_located = |leaf: &&mut Leaf| matches!(leaf.port.slot, Slot::Location { .. });
            let mut located: Vec<&mut Leaf> = direction.iter_mut().filter(is_located).collect();
            let is_sorted = located.iter().any(|leaf| {
                matches!(
                    leaf.port.point,
                    Point::HullPointOut | Point::PatchOut | Point::DomainIn | Point::DomainPointIn
                )
            });
            if is_sorted {
                located.sort_by(|one, other| one.port.semantic.cmp(&other.port.semantic));
            }
            let has_written =
                located.iter().any(|leaf| matches!(leaf.port.slot, Slot::Location { is_written: true, .. }));
            let is_mixed = has_written
                && located.iter().any(|leaf| {
                    matches!(leaf.port.slot, Slot::Location { is_written: false, .. }) && !leaf.inherits_location
                });
            self.doubts_if(is_mixed, Span::default());
            let is_open = located
                .iter()
                .any(|leaf| leaf.inherits_location || leaf.port.is_inherited && (is_sorted || has_written));
            let mut next = 0u32;
            for at in 0..located.len() {
                let count = self.locations_of(located[at].ty);
                let Slot::Location { location, .. } = &mut located[at].port.slot else { continue };
                let own = location.unwrap_or(next);
                next = next.max(own.saturating_add(count));
                *location = location.or((!is_open).then_some(own));
                self.refuse_clash(located[at], &located[..at])?;
            }
        }
        Ok(())
    }

    fn refuse_clash(&self, leaf: &Leaf, earlier: &[&mut Leaf]) -> Result<()> {
        let taken = |leaf: &Leaf| match leaf.port.slot {
            Slot::Location { location: Some(first), index, .. } => {
                Some((first..first.saturating_add(self.locations_of(leaf.ty).max(1)), index))
            }
            _ => None,
        };
        let clashes = |other: &&&mut Leaf| {
            taken(leaf).zip(taken(other)).is_some_and(|(ours, theirs)| {
                ours.1 == theirs.1 && ours.0.start < theirs.0.end && theirs.0.start < ours.0.end
            }) || other.port.point == leaf.port.point && other.has_semantic_of(leaf)
        };
        let Some(other) = earlier.iter().find(clashes) else { return Ok(()) };
        let message = format!("`{}` has the semantic or the location of another variable", leaf.port.semantic);
        Err(Diagnostic::new(Code::Type, leaf.span, message).with_note(other.span, "the other one"))
    }
}
