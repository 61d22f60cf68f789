//! Entry points, and the slots that their inputs and outputs take.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op};

use super::{Id, Instruction, Module, Type};
use crate::StageSlot;

/// More than any stage variable has.
const MAX_PARTS: usize = 1 << 14;

/// An `OpEntryPoint`.
pub(crate) struct Entry<'m> {
    pub instruction: Instruction<'m>,
    pub model: Option<ExecutionModel>,
    pub function: Id,
    pub name: String,
    pub interface: &'m [Id],
}

/// A scalar or vector of a stage variable. A variable's parts follow each other as its scalars do.
pub(crate) struct StagePart {
    /// `None` where it has neither a location nor a builtin.
    pub slot: Option<StageSlot>,
    /// Its first 32-bit component in a location.
    pub component: u32,
    pub count: u32,
    pub width: u32,
}

/// A scalar's slot, its index among that slot's scalars, and its width.
pub(crate) type StageScalar = (Option<StageSlot>, usize, u32);

impl StagePart {
    pub fn scalars(parts: &[Self]) -> impl Iterator<Item = StageScalar> {
        let mut previous = (None, 0);
        parts.iter().flat_map(move |part| {
            let first = match part.slot {
                Some(StageSlot::BuiltIn(_)) if previous.0 == part.slot => previous.1,
                _ => part.component / part.width.div_ceil(32).max(1),
            };
            previous = (part.slot, first + part.count);
            (first..first + part.count).map(|index| (part.slot, index as usize, part.width))
        })
    }
}

impl Module {
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.globals().filter(|instruction| instruction.op == Op::EntryPoint).map(|instruction| {
            let (name, after) = instruction.string(2);
            let (model, function) = (ExecutionModel::from_u32(instruction.arg(0)), instruction.arg(1));
            Entry { instruction, model, function, name, interface: instruction.args_from(after) }
        })
    }

    /// Every execution mode: the function, the mode and the instruction.
    pub fn modes(&self) -> impl Iterator<Item = (Id, ExecutionMode, Instruction<'_>)> {
        let modes = self.globals().filter(|each| matches!(each.op, Op::ExecutionMode | Op::ExecutionModeId));
        modes.filter_map(|each| Some((each.arg(0), ExecutionMode::from_u32(each.arg(1))?, each)))
    }

    /// The constant that is decorated `WorkgroupSize`.
    pub fn workgroup_size_constant(&self) -> Option<Instruction<'_>> {
        let builtins = self.all_decorations().iter().filter(|each| each.kind == Decoration::BuiltIn);
        let sizes = builtins.filter(|each| each.value == BuiltIn::WorkgroupSize as u32);
        sizes.filter_map(|each| self.definition(each.target)).find(|target| target.op.is_constant())
    }

    /// The workgroup size that an execution mode states; `value_of` evaluates constants.
    pub fn local_size(mode: (ExecutionMode, Instruction), value_of: &dyn Fn(Id) -> Option<u64>) -> Option<[u32; 3]> {
        match (mode.0, mode.1.args_from(2)) {
            (ExecutionMode::LocalSize, &[x, y, z]) => Some([x, y, z]),
            (ExecutionMode::LocalSizeId, ids) => three(ids, value_of),
            _ => None,
        }
    }

    /// The size that a `WorkgroupSize` constant states, which overrides every execution mode.
    pub fn forced_local_size(&self, value_of: &dyn Fn(Id) -> Option<u64>) -> Option<[u32; 3]> {
        three(self.workgroup_size_constant()?.args, value_of)
    }

    /// Splits an Input or Output variable into parts. `None` if it is too large or holds what no stage can pass.
    pub fn stage_parts(&self, variable: Instruction) -> Option<Vec<StagePart>> {
        let mut walk = Walk { module: self, parts: Vec::new(), slot: None, component: 0 };
        walk.enter(|kind| self.decoration(variable.id, kind));
        walk.visit(self.pointer(variable.ty)?.1)?;
        Some(walk.parts)
    }
}

fn three(ids: &[Id], value_of: &dyn Fn(Id) -> Option<u64>) -> Option<[u32; 3]> {
    let &[x, y, z] = ids else { return None };
    let value = |id| u32::try_from(value_of(id)?).ok();
    Some([value(x)?, value(y)?, value(z)?])
}

struct Walk<'m> {
    module: &'m Module,
    parts: Vec<StagePart>,
    slot: Option<StageSlot>,
    component: u32,
}

impl Walk<'_> {
    /// Takes the decorations of a variable or a member.
    fn enter(&mut self, decoration: impl Fn(Decoration) -> Option<u32>) {
        let builtin = decoration(Decoration::BuiltIn).map(StageSlot::BuiltIn);
        self.slot = builtin.or(decoration(Decoration::Location).map(StageSlot::Location)).or(self.slot);
        self.component = decoration(Decoration::Component).unwrap_or(0);
    }

    fn visit(&mut self, ty: Id) -> Option<()> {
        let module = self.module;
        module.visit().filter(|()| self.parts.len() < MAX_PARTS)?;
        let (count, width) = match module.ty(ty) {
            Type::Struct(members) => {
                return members.iter().enumerate().try_for_each(|(index, &member)| {
                    self.enter(|kind| module.member_decoration(ty, index, kind));
                    self.visit(member)
                });
            }
            Type::Array { element, length } => {
                return (0..module.default_value(length)?).try_for_each(|_| self.visit(element));
            }
            Type::Matrix { column, count } => return (0..count).try_for_each(|_| self.visit(column)),
            Type::Pointer { .. } => (1, 64),
            _ => module.numeric(ty).filter(|numeric| numeric.count <= 4).map(|each| (each.count, each.width))?,
        };
        self.parts.push(StagePart { slot: self.slot, component: self.component.min(4), count, width });
        if let Some(StageSlot::Location(location)) = &mut self.slot {
            *location = location.saturating_add(if width == 64 && count > 2 { 2 } else { 1 });
        }
        Some(())
    }
}
