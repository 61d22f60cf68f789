//! Follows values through a module's functions. Where it cannot tell, it claims nothing.

use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::code;
use crate::module::{Id, Instruction, Module};

/// The inputs that the threads of a wave do not share, beside those with a location.
const PER_THREAD: [BuiltIn; 9] = [
    BuiltIn::LocalInvocationId,
    BuiltIn::LocalInvocationIndex,
    BuiltIn::GlobalInvocationId,
    BuiltIn::SubgroupLocalInvocationId,
    BuiltIn::VertexIndex,
    BuiltIn::InstanceIndex,
    BuiltIn::FragCoord,
    BuiltIn::InvocationId,
    BuiltIn::LaunchIdKHR,
];

fn derives_pointer(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::ImageTexelPointer)
}

/// For each pointer or loaded image, the variable or parameter that it was derived from.
fn roots(module: &Module) -> impl Fn(Id) -> Id {
    let mut roots = FxHashMap::<Id, Id>::with_capacity_and_hasher(module.len() / 4, FxBuildHasher);
    for each in code(module).filter(|each| derives_pointer(each.op) || loads_handle(each)) {
        roots.insert(each.id, roots.get(&each.arg(0)).copied().unwrap_or(each.arg(0)));
    }
    move |id| roots.get(&id).copied().unwrap_or(id)
}

fn loads_handle(instruction: &Instruction) -> bool {
    instruction.op == Op::Load
        && matches!(instruction.module.op_of(instruction.ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
}

/// For each function, its parameters and the values that it returns.
fn functions(module: &Module) -> FxHashMap<Id, (Vec<Id>, Vec<Id>)> {
    let (mut all, mut current) = (FxHashMap::<Id, (Vec<Id>, Vec<Id>)>::default(), 0);
    for each in code(module) {
        match each.op {
            Op::Function => current = each.id,
            Op::FunctionParameter => all.entry(current).or_default().0.push(each.id),
            Op::ReturnValue => all.entry(current).or_default().1.push(each.arg(0)),
            _ => {}
        }
    }
    all
}

/// The values, and the thread's own variables, that are computed from an input that differs between threads.
pub(super) fn varying(module: &Module) -> FxHashSet<Id> {
    let (root, functions) = (roots(module), functions(module));
    let class = |pointer| module.pointer(module.type_of(pointer)).map(|(class, _)| class);
    let mut users = Vec::with_capacity(2 * module.len());
    let mut flows = |from: Id, to: Id| users.push((from, to));
    for each in code(module) {
        match each.op {
            Op::Store if matches!(class(each.arg(0)), Some(StorageClass::Function | StorageClass::Private)) => {
                flows(each.arg(1), root(each.arg(0)));
            }
            Op::FunctionCall if let Some((parameters, results)) = functions.get(&each.arg(0)) => {
                each.args_from(1).iter().zip(parameters).for_each(|(&argument, &parameter)| flows(argument, parameter));
                results.iter().for_each(|&result| flows(result, each.id));
            }
            // What a wave works out together may be the same for all of it.
            op if (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32)) => {}
            _ if each.id != 0 => each.ids().for_each(|(_, operand)| flows(operand, each.id)),
            _ => {}
        }
    }
    users.sort_unstable();
    let is_per_thread = |id| match module.decoration(id, Decoration::BuiltIn) {
        Some(builtin) => PER_THREAD.iter().any(|&known| known as u32 == builtin),
        None => !module.is_decorated(id, Decoration::Patch),
    };
    let inputs = module.globals().map(|each| each.id).filter(|&id| class(id) == Some(StorageClass::Input));
    let mut pending: Vec<Id> = inputs.filter(|&id| is_per_thread(id)).collect();
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            let own =
                users[users.partition_point(|&(from, _)| from < id)..].iter().take_while(|&&(from, _)| from == id);
            pending.extend(own.map(|&(_, to)| to));
        }
    }
    found
}

/// Whether it reads or writes the resource that its first operand leads to.
fn is_access(op: Op) -> bool {
    let is_in = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    matches!(op, Op::Load | Op::Store | Op::AtomicFAddEXT | Op::ImageSparseRead)
        || is_in(Op::AtomicLoad, Op::AtomicXor)
        || is_in(Op::ImageSampleImplicitLod, Op::ImageWrite)
        || is_in(Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
}

pub(super) fn undecorated_access(module: &Module, descriptors: Id, varying: &FxHashSet<Id>) -> Option<usize> {
    let mut chosen = FxHashSet::default();
    for each in code(module) {
        let is_chain = matches!(each.op, Op::AccessChain | Op::InBoundsAccessChain);
        let goes_on =
            derives_pointer(each.op) || loads_handle(&each) || matches!(each.op, Op::SampledImage | Op::Image);
        if is_chain && each.arg(0) == descriptors && varying.contains(&each.arg(1))
            || goes_on && chosen.contains(&each.arg(0))
            || each.op == Op::SampledImage && chosen.contains(&each.arg(1))
        {
            chosen.insert(each.id);
        } else if is_access(each.op)
            && chosen.contains(&each.arg(0))
            && !module.is_decorated(each.arg(0), Decoration::NonUniform)
        {
            return Some(each.index);
        }
    }
    None
}

/// For each of a thread's own variables: the one value that is ever stored in it, if there is just one.
fn only_values(module: &Module, root: &impl Fn(Id) -> Id) -> FxHashMap<Id, Option<Id>> {
    let mut stored = FxHashMap::default();
    for each in code(module).filter(|each| each.op != Op::Load && !derives_pointer(each.op)) {
        // Any other use of a pointer may be a store too.
        for (at, pointer) in each.ids().filter(|&(_, id)| module.pointer(module.type_of(id)).is_some()) {
            let value = (each.op == Op::Store && at == 0).then(|| each.arg(1));
            stored.entry(root(pointer)).and_modify(|only| *only = None).or_insert(value);
        }
    }
    let is_own = |id| {
        module.definition(id).is_some_and(|it| it.op == Op::Variable && it.arg(0) == StorageClass::Function as u32)
    };
    stored.retain(|&variable, _| is_own(variable));
    stored
}

pub(super) fn contractible_source(module: &Module, variable: Id) -> Option<usize> {
    let (root, functions) = (roots(module), functions(module));
    let only_values = only_values(module, &root);
    let stores = code(module).filter(|each| each.op == Op::Store && root(each.arg(0)) == variable);
    // Each with whether all of the value is used. Of a part, it is not known which operand of a constructor gave it.
    let mut pending: Vec<(Id, bool)> = stores.map(|store| (store.arg(1), true)).collect();
    let mut seen = FxHashSet::default();
    while let Some((id, is_whole)) = pending.pop() {
        let Some(each) = module.definition(id).filter(|_| seen.insert((id, is_whole))) else { continue };
        let operands = each.ids().map(|(_, operand)| (operand, is_whole));
        match each.op {
            Op::FAdd | Op::FSub | Op::FMul if !module.is_decorated(id, Decoration::NoContraction) => {
                return Some(each.index);
            }
            Op::FAdd
            | Op::FSub
            | Op::FMul
            | Op::FDiv
            | Op::FNegate
            | Op::FConvert
            | Op::CopyObject
            | Op::VectorTimesScalar => {
                pending.extend(operands);
            }
            Op::CompositeConstruct if is_whole => pending.extend(operands),
            Op::CompositeExtract => pending.push((each.arg(0), false)),
            Op::Load => {
                let source = root(each.arg(0));
                pending.extend(
                    only_values.get(&source).copied().flatten().map(|value| (value, is_whole && source == each.arg(0))),
                );
            }
            Op::FunctionCall if let Some((_, results)) = functions.get(&each.arg(0)) => {
                pending.extend(results.iter().map(|&result| (result, is_whole)));
            }
            _ => {}
        }
    }
    None
}
