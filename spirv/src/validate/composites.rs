//! Building, taking apart, choosing and copying values.

use rspirv::spirv::Op;

use super::{Budget, Checked};
use crate::module::{Class, Id, Instruction, Module, Numeric, Type};

pub(super) fn check(at: Instruction, budget: &Budget) -> Checked {
    let module = at.module;
    let vector = |ty| module.numeric(ty).filter(|numeric| numeric.count > 1);
    let is_index = |index| module.scalar_width(at.arg_type(index), Class::Int).is_some();
    let fits = match at.op {
        Op::CompositeConstruct => vector(at.ty).map_or_else(|| are_parts_of(at), |result| fill_vector(at, result)),
        Op::CompositeExtract => part(at, 0)? == at.ty,
        Op::CompositeInsert => part(at, 1)? == at.arg_type(0) && at.arg_type(1) == at.ty,
        Op::VectorExtractDynamic => vector(at.arg_type(0)).is_some_and(|each| each.component == at.ty) && is_index(1),
        Op::VectorInsertDynamic => {
            vector(at.ty).is_some_and(|each| each.component == at.arg_type(1)) && at.arg_type(0) == at.ty && is_index(2)
        }
        Op::VectorShuffle => match [at.ty, at.arg_type(0), at.arg_type(1)].map(vector) {
            [Some(result), Some(a), Some(b)] => {
                [a.component, b.component] == [result.component; 2]
                    && at.args_from(2).len() == result.count as usize
                    && at.args_from(2).iter().all(|&pick| pick < a.count + b.count || pick == u32::MAX)
            }
            _ => false,
        },
        Op::Transpose => module
            .matrix(at.arg_type(0))
            .is_some_and(|(column, count)| module.matrix(at.ty) == Some((Numeric { count, ..column }, column.count))),
        Op::CopyObject => {
            let fits = at.arg_type(0) == at.ty && module.ty(at.ty) != Type::Void;
            ensure!(at, OperandType, fits, "a copy has the type of its operand, %{}", at.arg_type(0));
            true
        }
        Op::CopyLogical => {
            ensure!(at, CopyLogical, at.arg_type(0) != at.ty, "the types must differ");
            ensure!(at, CopyLogical, same_shape(module, at.arg_type(0), at.ty, budget)?, "the types differ in shape");
            true
        }
        _ => return check_select(at),
    };
    ensure!(at, Composite, fits, "the operands do not fit the result type");
    Ok(())
}

/// Whether the operands are the members, elements, columns or components of the result type, one each.
pub(super) fn are_parts_of(at: Instruction) -> bool {
    let module = at.module;
    let mut types = at.args.iter().map(|&part| module.type_of(part));
    let (part, count) = match module.ty(at.ty) {
        Type::Struct(members) => return types.eq(members.iter().copied()),
        Type::Vector { component: part, count } | Type::Matrix { column: part, count } => (part, Some(count.into())),
        Type::Array { element, length } => (element, module.constant(length)),
        _ => return false,
    };
    count.is_none_or(|count| count == at.args.len() as u64) && types.all(|ty| ty == part)
}

fn fill_vector(at: Instruction, result: Numeric) -> bool {
    let parts = at.args.iter().map(|&part| at.module.numeric(at.module.type_of(part)));
    let counts = parts.map(|part| part.filter(|part| part.component == result.component).map(|part| part.count));
    at.args.len() > 1 && counts.sum::<Option<u32>>() == Some(result.count)
}

/// The type that the literal indices after a composite operand lead to.
fn part(at: Instruction, composite: usize) -> Checked<Id> {
    let (module, indices) = (at.module, at.args_from(composite + 1));
    ensure!(at, Composite, (1..=255).contains(&indices.len()), "it takes 1 to 255 indices");
    indices.iter().try_fold(at.arg_type(composite), |ty, &index| {
        let inner = match module.ty(ty) {
            Type::Struct(members) => members.get(index as usize).copied(),
            Type::Vector { component: part, count } | Type::Matrix { column: part, count } => {
                (index < count).then_some(part)
            }
            Type::Array { element, length } => {
                module.constant(length).is_none_or(|length| u64::from(index) < length).then_some(element)
            }
            Type::RuntimeArray { element } => Some(element),
            _ => None,
        };
        let Some(inner) = inner else { refuse!(at, Composite, "%{ty} has no part {index}") };
        Ok(inner)
    })
}

/// Whether two types are arrays or structs that differ at most in decorations.
fn same_shape(module: &Module, a: Id, b: Id, budget: &Budget) -> Checked<bool> {
    budget.spend(4)?;
    let part = |a, b| if a == b { Ok(true) } else { same_shape(module, a, b, budget) };
    match (module.ty(a), module.ty(b)) {
        (Type::Array { element: a, length }, Type::Array { element: b, length: other }) => {
            Ok(length == other && part(a, b)?)
        }
        (Type::Struct(a), Type::Struct(b)) if a.len() == b.len() => {
            budget.spend(a.len())?;
            a.iter().zip(b).try_fold(true, |same, (&a, &b)| Ok(same && part(a, b)?))
        }
        _ => Ok(false),
    }
}

fn check_select(at: Instruction) -> Checked {
    let module = at.module;
    let any_composite = module.minor >= 4;
    let count = match module.ty(at.ty) {
        Type::Vector { count, .. } => count,
        Type::Bool | Type::Int { .. } | Type::Float { .. } | Type::Pointer { .. } => 1,
        Type::Array { .. } | Type::Matrix { .. } | Type::Struct(_) if any_composite => 1,
        _ => refuse!(at, OperandType, "this version of SPIR-V cannot select a value of type %{}", at.ty),
    };
    let condition = module.numeric_of(at.arg_type(0), Class::Bool);
    let fits = condition.is_some_and(|condition| condition.count == count || (condition.count == 1 && any_composite));
    ensure!(at, OperandType, fits, "the condition must be a bool with {count} components");
    super::operands::have_type(at, 1..3, at.ty)
}
