//! The decorations of each id and member, with decoration groups applied.

use rspirv::spirv::{Decoration, Op};

use super::{Id, Module};
use crate::{Rule, Violation};

/// Groups multiply decorations by targets, so the size of the module does not bound them.
const MAX_DECORATIONS: usize = 1 << 22;

/// One decoration on one target. The order of the fields is the order of the module's table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Decorated {
    pub target: Id,
    pub member: Option<u32>,
    pub kind: Decoration,
    /// The instruction that applies it.
    pub index: u32,
    /// Its first operand, or 0.
    pub value: u32,
}

impl Module {
    pub(super) fn collect_decorations(&mut self) -> Result<(), Violation> {
        let mut direct = Vec::new();
        let mut through_groups = Vec::new();
        for instruction in self.globals() {
            let (member, kind_at) = match instruction.op {
                Op::Decorate | Op::DecorateId | Op::DecorateString => (None, 1),
                Op::MemberDecorate | Op::MemberDecorateString => (Some(instruction.arg(1)), 2),
                Op::GroupDecorate | Op::GroupMemberDecorate => {
                    through_groups.push(instruction);
                    continue;
                }
                _ => continue,
            };
            if let Some(kind) = Decoration::from_u32(instruction.arg(kind_at)) {
                let (target, value) = (instruction.arg(0), instruction.arg(kind_at + 1));
                direct.push(Decorated { target, member, kind, index: instruction.index as u32, value });
            }
        }
        direct.sort_unstable();
        let mut all = Vec::new();
        for instruction in through_groups {
            let group = of_target(&direct, instruction.arg(0));
            let step = if instruction.op == Op::GroupDecorate { 1 } else { 2 };
            for target in instruction.args_from(1).chunks_exact(step) {
                let (target, member, index) = (target[0], target.get(1).copied(), instruction.index as u32);
                all.extend(group.iter().map(|each| Decorated { target, member, index, ..*each }));
                if direct.len() + all.len() > MAX_DECORATIONS {
                    let detail = format!("the module exceeds the limit of {MAX_DECORATIONS} decorations");
                    return Err(instruction.violation(Rule::Limit, detail));
                }
            }
        }
        if !all.is_empty() {
            direct.append(&mut all);
            direct.sort_unstable();
        }
        self.decoration_starts = Vec::with_capacity(self.definitions.len() + 1);
        for (at, each) in (0..).zip(&direct).take_while(|(_, each)| (each.target as usize) < self.definitions.len()) {
            self.decoration_starts.resize(each.target as usize + 1, at);
        }
        let within_bound = direct.partition_point(|each| (each.target as usize) < self.definitions.len());
        self.decoration_starts.resize(self.definitions.len() + 1, within_bound as u32);
        self.decorations = direct;
        Ok(())
    }

    /// Every decoration, sorted by target, member and kind.
    pub fn all_decorations(&self) -> &[Decorated] {
        &self.decorations
    }

    /// The decorations of an id and of its members.
    pub fn decorations(&self, target: Id) -> &[Decorated] {
        match self.decoration_starts.get(target as usize..) {
            Some(&[start, end, ..]) => &self.decorations[start as usize..end as usize],
            _ => of_target(&self.decorations, target),
        }
    }

    /// The first operand of a decoration on an id.
    pub fn decoration(&self, target: Id, kind: Decoration) -> Option<u32> {
        self.find_decoration(target, None, kind)
    }

    pub fn member_decoration(&self, target: Id, member: usize, kind: Decoration) -> Option<u32> {
        self.find_decoration(target, Some(member as u32), kind)
    }

    pub fn is_decorated(&self, target: Id, kind: Decoration) -> bool {
        self.decoration(target, kind).is_some()
    }

    /// In bytes, of the specialisation constant with this id.
    pub fn size_of_specialization(&self, id: u32) -> Option<usize> {
        let constant = self.decorations.iter().find(|each| (each.kind, each.value) == (Decoration::SpecId, id))?;
        let width = self.numeric(self.type_of(constant.target))?.width;
        Some(if width == 1 { 4 } else { width as usize / 8 })
    }

    /// Whether a struct is decorated `Block` or `BufferBlock`.
    pub fn is_block(&self, ty: Id) -> bool {
        self.is_decorated(ty, Decoration::Block) || self.is_decorated(ty, Decoration::BufferBlock)
    }

    #[inline]
    fn find_decoration(&self, target: Id, member: Option<u32>, kind: Decoration) -> Option<u32> {
        let own = self.decorations(target);
        own.binary_search_by_key(&(member, kind), |each| (each.member, each.kind)).ok().map(|at| own[at].value)
    }
}

fn of_target(sorted: &[Decorated], target: Id) -> &[Decorated] {
    let rest = &sorted[sorted.partition_point(|each| each.target < target)..];
    &rest[..rest.partition_point(|each| each.target == target)]
}
