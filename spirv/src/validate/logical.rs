//! Where logical pointers may come from and go, with and without variable pointers.

use rspirv::spirv::{Capability, Op, StorageClass};

use super::{Budget, Checked, memory};
use crate::module::{Holds, Id, Instruction, Module};

#[inline]
fn logical_class(module: &Module, ty: Id) -> Option<StorageClass> {
    module.pointer(ty).map(|pointer| pointer.0).filter(|&class| class != StorageClass::PhysicalStorageBuffer)
}

/// Whether the module's capabilities let a pointer of this class be chosen at run time.
pub(super) fn may_vary(module: &Module, class: StorageClass) -> bool {
    match class {
        StorageClass::StorageBuffer => module.has(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => module.has(Capability::VariablePointers),
        _ => false,
    }
}

fn makes_variable_pointer(op: Op) -> bool {
    matches!(op, Op::Select | Op::Phi | Op::FunctionCall | Op::PtrAccessChain | Op::Load | Op::ConstantNull)
}

pub(super) fn check(module: &Module, budget: &Budget) -> Checked {
    let classes: Vec<_> = module.globals().map(|at| logical_class(module, at.id)).collect();
    let class_of = |ty| *classes.get(module.index_of(ty)?)?;
    // Vendors' instructions have rules of their own.
    for at in module.instructions().filter(|each| each.op as u32 <= Op::PtrDiff as u32) {
        check_operands(at, class_of)?;
        if let Some(class) = class_of(at.ty) {
            let allowed = match at.op {
                Op::Variable | Op::AccessChain | Op::InBoundsAccessChain | Op::FunctionParameter => true,
                Op::ImageTexelPointer | Op::CopyObject | Op::Undef => true,
                op => (makes_variable_pointer(op) || op == Op::Function) && may_vary(module, class),
            };
            ensure!(at, LogicalPointer, allowed, "it cannot give a pointer in the {class:?} class");
        }
    }
    if module.has(Capability::VariablePointersStorageBuffer) { check_variable_pointers(module, budget) } else { Ok(()) }
}

#[inline]
fn check_operands(at: Instruction, class_of: impl Fn(Id) -> Option<StorageClass>) -> Checked {
    use Op::*;
    let atomic = (AtomicLoad as u32..=AtomicXor as u32).contains(&(at.op as u32));
    let takes_any =
        matches!(at.op, Load | Store | AccessChain | InBoundsAccessChain | FunctionCall | ImageTexelPointer)
            || matches!(at.op, CopyMemory | CopyMemorySized | CopyObject | ArrayLength | ExtInst | EntryPoint | Name);
    if takes_any || atomic || at.op.is_annotation() {
        return Ok(());
    }
    let module = at.module;
    if let Some(class) = at.ids().find_map(|(_, id)| class_of(module.type_of(id))) {
        let takes_variable = matches!(at.op, ReturnValue | PtrAccessChain | PtrEqual | PtrNotEqual | PtrDiff)
            || matches!(at.op, Select | Phi | Variable);
        ensure!(
            at,
            LogicalPointer,
            takes_variable && may_vary(module, class),
            "it cannot take a pointer in the {class:?} class"
        );
    }
    Ok(())
}

/// What is known of where a pointer may lead. A variable that holds pointers carries this for its contents.
#[derive(Clone, Copy, Default, PartialEq)]
struct Origin {
    varies: bool,
    inside_matrix: bool,
    /// The buffer or group variable, or 0 if none is known yet.
    object: Id,
    several_objects: bool,
}

impl Origin {
    fn join(self, other: Self) -> Self {
        let differ = self.object != 0 && other.object != 0 && self.object != other.object;
        Self {
            varies: self.varies || other.varies,
            inside_matrix: self.inside_matrix || other.inside_matrix,
            object: self.object.max(other.object),
            several_objects: self.several_objects || other.several_objects || differ,
        }
    }
}

fn check_variable_pointers(module: &Module, budget: &Budget) -> Checked {
    let origins = origins(module, budget)?;
    for at in module.instructions() {
        if at.op == Op::ArrayLength {
            let varies = module.index_of(at.arg(0)).is_some_and(|index| origins[index].varies);
            ensure!(at, LogicalPointer, !varies, "a variable pointer has no array length");
        }
        let origin = origins[at.index];
        let Some((_, pointee)) = module.pointer(at.ty).filter(|_| origin.varies && at.op != Op::Function) else {
            continue;
        };
        let matrix = origin.inside_matrix || module.holds(pointee, Holds::Matrix);
        ensure!(at, LogicalPointer, !matrix, "a variable pointer may not point at, into or around a matrix");
        let blocks = module.element(pointee).is_some_and(|element| module.is_block(element));
        ensure!(at, LogicalPointer, !blocks, "a variable pointer may not point at an array of blocks");
        let chooses = matches!(at.op, Op::Select | Op::Phi) && origin.several_objects;
        ensure!(
            at,
            LogicalPointer,
            !chooses || module.has(Capability::VariablePointers),
            "choosing between buffers needs VariablePointers"
        );
    }
    Ok(())
}

/// By instruction.
fn origins(module: &Module, budget: &Budget) -> Checked<Vec<Origin>> {
    let mut origins = vec![Origin::default(); module.len()];
    let mut flows = Vec::new();
    let mut function = 0;
    for at in module.instructions() {
        function = if at.op == Op::Function { at.id } else { function };
        if let Some(class) = logical_class(module, at.ty) {
            let object =
                at.op == Op::Variable && matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup);
            origins[at.index] = Origin {
                varies: makes_variable_pointer(at.op),
                inside_matrix: enters_matrix(at),
                object: if object { at.id } else { 0 },
                several_objects: false,
            };
        }
        add_flows(at, function, &mut flows, budget)?;
    }
    loop {
        budget.spend(flows.len())?;
        let mut changed = false;
        for &(from, to) in &flows {
            let varies = origins[from].varies && module.at(to).op != Op::Variable;
            let joined = origins[to].join(Origin { varies, ..origins[from] });
            changed |= std::mem::replace(&mut origins[to], joined) != joined;
        }
        if !changed {
            return Ok(origins);
        }
    }
}

fn enters_matrix(at: Instruction) -> bool {
    let module = at.module;
    let chain = matches!(at.op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain);
    let Some((_, base)) = module.pointer(at.arg_type(0)).filter(|_| chain) else { return false };
    let mut types = memory::indices(at)
        .iter()
        .scan(base, |ty, &index| Some(std::mem::replace(ty, memory::indexed(module, *ty, index)?)));
    types.any(|ty| module.op_of(ty) == Op::TypeMatrix)
}

/// Notes, as pairs of instructions, where this instruction makes a logical pointer flow.
fn add_flows(at: Instruction, function: Id, flows: &mut Vec<(usize, usize)>, budget: &Budget) -> Checked {
    let module = at.module;
    let is_logical = |id| logical_class(module, module.type_of(id)).is_some();
    let mut flow = |from: Id, to: Id| {
        flows.extend(module.index_of(from).zip(module.index_of(to)).filter(|_| is_logical(from) && is_logical(to)));
    };
    match at.op {
        Op::Store if is_logical(at.arg(1)) => {
            flow(at.arg(1), memory::base(module, at.arg(0), budget)?.map_or(0, |holder| holder.id));
        }
        Op::ReturnValue => flow(at.arg(0), function),
        Op::FunctionCall => {
            flow(at.arg(0), at.id);
            let after = module.index_of(at.arg(0)).map_or(module.len(), |callee| callee + 1);
            let parameters = (after..module.len())
                .take(4 * at.args.len())
                .map(|index| module.at(index))
                .filter(|each| !each.is_note());
            at.args_from(1).iter().zip(parameters).for_each(|(&argument, parameter)| flow(argument, parameter.id));
        }
        _ => at.ids().for_each(|(_, id)| flow(id, at.id)),
    }
    Ok(())
}
