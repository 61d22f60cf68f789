//! Every id that an instruction names exists, comes early enough, and is the kind of thing that is needed.

use rspirv::spirv::Op;
use rustc_hash::FxHashSet;

use super::Checked;
use crate::module::{Id, Instruction, Module};

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Value,
    Label,
    Function,
    Type,
    Import,
    Text,
    /// Whatever it is, and wherever.
    Anything,
    /// Whatever it is, if it is defined earlier.
    Earlier,
}

#[inline]
fn expected(instruction: &Instruction, position: usize) -> Expected {
    match (instruction.op, position) {
        (Op::Branch | Op::SelectionMerge | Op::LoopMerge, _) | (Op::BranchConditional | Op::Switch, 1..) => {
            Expected::Label
        }
        (Op::Phi, _) if position % 2 == 1 => Expected::Label,
        (Op::FunctionCall | Op::ExecutionMode | Op::ExecutionModeId, 0) | (Op::EntryPoint, 1) => Expected::Function,
        (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, 0) => Expected::Import,
        (Op::Line | Op::Source, _) => Expected::Text,
        (Op::TypeArray, 1) => Expected::Value,
        (Op::Function | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct | Op::TypePointer, _) => Expected::Type,
        (Op::TypeVector | Op::TypeMatrix | Op::TypeFunction | Op::TypeImage | Op::TypeSampledImage, _) => {
            Expected::Type
        }
        (Op::ExtInst, _) if instruction.is_note() => Expected::Earlier,
        (Op::Name | Op::MemberName | Op::EntryPoint | Op::ExecutionModeId | Op::TypeForwardPointer, _) => {
            Expected::Anything
        }
        (Op::ExtInstWithForwardRefsKHR, _) => Expected::Anything,
        (op, _) if op.is_annotation() => Expected::Anything,
        // Vendors' instructions take types, strings and functions too.
        (op, _) if op as u32 > Op::PtrDiff as u32 => Expected::Earlier,
        _ => Expected::Value,
    }
}

/// The part of [`check`] that holds under every extension.
pub(super) fn check_all_are_defined(module: &Module) -> Checked {
    let announced = FxHashSet::default();
    module
        .instructions()
        .try_for_each(|at| at.ids().try_for_each(|(_, id)| check_use(at, id, Expected::Anything, &announced)))
}

pub(super) fn check(module: &Module) -> Checked {
    let mut announced = FxHashSet::default();
    for instruction in module.instructions() {
        if instruction.op == Op::TypeForwardPointer {
            announced.insert(instruction.arg(0));
        }
        if instruction.ty != 0 {
            check_use(instruction, instruction.ty, Expected::Type, &announced)?;
        }
        for (position, id) in instruction.ids() {
            check_use(instruction, id, expected(&instruction, position), &announced)?;
        }
    }
    Ok(())
}

#[inline]
fn check_use(user: Instruction, id: Id, expected: Expected, announced: &FxHashSet<Id>) -> Checked {
    let Some(definition) = user.module.definition(id) else { refuse!(user, IdDefinition, "%{id} is not defined") };
    if definition.index >= user.index {
        let may_follow = match expected {
            Expected::Label | Expected::Function | Expected::Anything => true,
            Expected::Type => user.op.is_type() && announced.contains(&id),
            _ => user.op == Op::Phi,
        };
        ensure!(user, IdDefinition, may_follow, "%{id} is not defined before this use");
    }
    let (fits, what) = match expected {
        Expected::Value => (definition.ty != 0 && definition.op != Op::Function && !definition.is_note(), "a value"),
        Expected::Label => (definition.op == Op::Label, "a label"),
        Expected::Function => (definition.op == Op::Function, "a function"),
        Expected::Type => (definition.op.is_type(), "a type"),
        Expected::Import => (definition.op == Op::ExtInstImport, "an instruction set"),
        Expected::Text => (definition.op == Op::String || user.op == Op::Source, "a string"),
        Expected::Anything | Expected::Earlier => return Ok(()),
    };
    ensure!(user, IdKind, fits, "%{id} is not {what}");
    Ok(())
}
