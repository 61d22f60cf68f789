//! Written offsets, which a compiler takes on trust.

use crate::check::{Checker, Result, unsupported};
use crate::layout::{Layout, Memory, Parts};
use crate::source::Span;
use crate::types::{Member, Offset, Resource, Type};

const ROW: u32 = 16;

impl Checker<'_> {
    /// Refuses offsets that no valid module can have.
    pub(in crate::check) fn check_offsets(&self) -> Result<()> {
        let members = || self.types.structs.values().flat_map(|record| &record.members);
        if members().all(|member| member.offset.is_none()) {
            return Ok(());
        }
        let buffers = self.interface.resources().filter_map(|resource| match resource {
            Resource::Constant(id) => Some((Type::Struct(id), Memory::Constant)),
            _ => None,
        });
        // Any other memory asks no less of a struct than a structured buffer does.
        let has_own = |member: &Member| matches!(member.offset, Some(Offset::Vulkan(_)));
        let others = self.types.structs.iter().filter(|(_, record)| record.members.iter().any(has_own));
        let mut all = buffers.chain(others.map(|(id, _)| (Type::Struct(id), Memory::Storage)));
        let misplaced =
            all.find_map(|(ty, memory)| self.misplaced(ty, &Layout::of(&self.types, ty, memory, self.options)));
        misplaced.map_or(Ok(()), |span| unsupported(span, "an offset that overlaps another member or is misaligned"))
    }

    fn misplaced(&self, ty: Type, layout: &Layout) -> Option<Span> {
        let (parts, members) = match (&layout.parts, ty) {
            (Parts::Array { element, .. }, Type::Array(inner, _)) => return self.misplaced(self.types[inner], element),
            (Parts::Struct(parts), Type::Struct(id)) => (parts, &self.types[id].members),
            _ => return None,
        };
        let taken = |at: usize| parts[at].0..parts[at].0 + self.bytes_taken(members[at].ty, &parts[at].1);
        let overlaps = |at: usize| {
            (0..parts.len())
                .any(|other| other != at && taken(other).start < taken(at).end && taken(at).start < taken(other).end)
        };
        parts.iter().zip(members).enumerate().find_map(|(at, ((start, part), member))| {
            let is_bad = member.offset.is_some() && (overlaps(at) || !self.is_aligned(member, *start, part));
            is_bad.then_some(member.span).or_else(|| self.misplaced(member.ty, part))
        })
    }

    /// Under the scalar block layout another member may lie in the padding at the end.
    fn bytes_taken(&self, ty: Type, layout: &Layout) -> u32 {
        match (&layout.parts, ty) {
            _ if !self.options.layout.needs_scalar_block_layout() => layout.size,
            (Parts::Array { element, stride }, Type::Array(inner, length)) => {
                (length - 1) * stride + self.bytes_taken(self.types[inner], element)
            }
            (Parts::Struct(parts), Type::Struct(id)) => {
                let end =
                    |((start, part), member): (&(u32, Layout), &Member)| start + self.bytes_taken(member.ty, part);
                parts.iter().zip(&self.types[id].members).map(end).max().unwrap_or(0)
            }
            _ => layout.size,
        }
    }

    fn is_aligned(&self, member: &Member, start: u32, layout: &Layout) -> bool {
        let scalar = self.types.innermost(member.ty).numeric().map_or(1, |(scalar, _)| scalar.bytes());
        match layout.parts {
            _ if self.options.layout.needs_scalar_block_layout() => start.is_multiple_of(scalar),
            Parts::Dense => {
                start.is_multiple_of(scalar) && (start % ROW + layout.size <= ROW || start.is_multiple_of(ROW))
            }
            _ => start.is_multiple_of(layout.alignment),
        }
    }
}
