//! Every id that an instruction names exists, comes early enough, and is the kind of thing that is needed.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::Checked;
use crate::module::{Id, Instruction, Module};

/// The index of the `OpTypeForwardPointer` of each pointer type that has one.
type Announced = FxHashMap<Id, usize>;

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
    let computes = (Op::Variable as u32..Op::Phi as u32).contains(&(instruction.op as u32));
    if computes && instruction.index >= instruction.module.first_function {
        return Expected::Value;
    }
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
    let announced = Announced::default();
    let mut arguments = module.uses(0..module.len()).iter().filter(|used| used.argument().is_some());
    arguments.try_for_each(|used| check_use(module.at(used.user()), used.id, Expected::Anything, &announced))
}

pub(super) fn check(module: &Module) -> Checked {
    let mut announced = Announced::default();
    for forward in module.globals().filter(|each| each.op == Op::TypeForwardPointer) {
        announced.entry(forward.arg(0)).or_insert(forward.index);
    }
    module.uses(0..module.len()).iter().try_for_each(|used| {
        let user = module.at(used.user());
        check_use(user, used.id, used.argument().map_or(Expected::Type, |at| expected(&user, at)), &announced)
    })
}

#[inline]
fn check_use(user: Instruction, id: Id, expected: Expected, announced: &Announced) -> Checked {
    let Some(definition) = user.module.definition(id) else { refuse!(user, IdDefinition, "%{id} is not defined") };
    if definition.index >= user.index {
        let may_follow = match expected {
            Expected::Label | Expected::Function | Expected::Anything => true,
            Expected::Type => user.op.is_type() && announced.get(&id).is_some_and(|&at| at <= user.index),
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
