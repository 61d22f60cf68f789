//! Entry points: their modes, what they call and use, and their interfaces.

use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, Scope, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sections::Structure;
use super::{Budget, Checked, builtins, locations};
use crate::module::{Entry, Id, Instruction, Module, Type};
use crate::{Rule, Violation};

pub(super) fn check(module: &Module, structure: &Structure, budget: &Budget) -> Checked {
    let mut modes = FxHashMap::<Id, Vec<_>>::default();
    module.modes().for_each(|(function, mode, at)| modes.entry(function).or_default().push((mode, at)));
    let (mut names, mut functions) = (FxHashSet::default(), FxHashSet::default());
    for entry in module.entries() {
        let (at, Some(model)) = (entry.instruction, entry.model) else { continue };
        ensure!(at, EntryPoint, names.insert((model, entry.name.clone())), "two {model:?} entry points have this name");
        functions.insert(entry.function);
        let signature = module.definition(entry.function).map(|function| module.ty(function.arg(1)));
        let plain =
            matches!(signature, Some(Type::Function { result, parameters: [] }) if module.ty(result) == Type::Void);
        ensure!(at, EntryPoint, plain, "an entry point takes nothing and returns void");
        let modes = modes.get(&entry.function).map_or(&[][..], Vec::as_slice);
        budget.spend(modes.len() + module.all_decorations().len() + structure.functions.len())?;
        check_modes(at, model, modes)?;
        let used = used_variables(structure, &entry, model, budget)?;
        check_interface(&entry, model, &used, budget)?;
        check_used(at, model, &used, modes)?;
    }
    if functions.is_empty() {
        return Err(Violation::of_module(Rule::EntryPoint, "the module has no entry point"));
    }
    for at in module.instructions() {
        match at.op {
            Op::ExecutionMode | Op::ExecutionModeId => {
                ensure!(at, EntryPoint, functions.contains(&at.arg(0)), "its function is no entry point")
            }
            Op::FunctionCall => {
                ensure!(at, EntryPoint, !functions.contains(&at.arg(0)), "an entry point cannot be called")
            }
            _ => {}
        }
    }
    Ok(())
}

type Modes<'m> = [(ExecutionMode, Instruction<'m>)];

fn check_modes(entry: Instruction, model: ExecutionModel, modes: &Modes) -> Checked {
    use ExecutionMode::*;
    use ExecutionModel::{Fragment, GLCompute, Vertex};
    let mut seen = FxHashSet::default();
    for &(mode, at) in modes {
        let fits = match mode {
            OriginLowerLeft | PixelCenterInteger => false,
            OriginUpperLeft | EarlyFragmentTests | DepthReplacing | DepthGreater | DepthLess | DepthUnchanged => {
                model == Fragment
            }
            LocalSize | LocalSizeId => !matches!(model, Vertex | Fragment),
            _ => continue,
        };
        ensure!(at, EntryPoint, fits, "a Vulkan {model:?} entry point cannot have {mode:?}");
        ensure!(at, EntryPoint, seen.insert(mode), "{mode:?} is given twice");
        ensure!(
            at,
            EntryPoint,
            (at.op == Op::ExecutionModeId) == (mode == LocalSizeId),
            "OpExecutionModeId is for modes that take ids"
        );
        ensure!(at, EntryPoint, mode != LocalSize || !at.args_from(2).contains(&0), "the workgroup is empty");
    }
    let sized =
        || seen.contains(&LocalSize) || seen.contains(&LocalSizeId) || entry.module.workgroup_size_constant().is_some();
    ensure!(entry, EntryPoint, model != GLCompute || sized(), "a compute entry point needs a workgroup size");
    ensure!(
        entry,
        EntryPoint,
        model != Fragment || seen.contains(&OriginUpperLeft),
        "a fragment entry point needs OriginUpperLeft"
    );
    Ok(())
}

/// Walks the functions that an entry point reaches. Returns the global variables that they name, in the module's order.
fn used_variables<'m>(
    structure: &Structure,
    entry: &Entry<'m>,
    model: ExecutionModel,
    budget: &Budget,
) -> Checked<Vec<Instruction<'m>>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Not,
        Running,
        Done,
    }
    let module = entry.instruction.module;
    let function_of = |id| module.index_of(id).and_then(|index| structure.function_of(index));
    let body = |function: usize| (function, structure.functions[function].instructions.clone());
    let mut visits = vec![Visit::Not; structure.functions.len()];
    let mut used = vec![false; module.len()];
    let mut stack: Vec<_> = function_of(entry.function).map(body).into_iter().collect();
    budget.spend(module.first_function + used.len() / 16)?;
    while let Some((function, instructions)) = stack.last_mut() {
        visits[*function] = Visit::Running;
        let Some(at) = instructions.next().map(|index| module.at(index)) else {
            visits[*function] = Visit::Done;
            let whole = structure.functions[*function].instructions.clone();
            budget.spend(whole.len() + module.uses(whole.clone()).len())?;
            module.mark_uses(whole, |_| true, &mut used);
            stack.pop();
            continue;
        };
        check_stage(at, model)?;
        if let Some(callee) = (at.op == Op::FunctionCall).then(|| function_of(at.arg(0))).flatten() {
            ensure!(at, Function, visits[callee] != Visit::Running, "the call is recursive");
            stack.extend((visits[callee] == Visit::Not).then(|| body(callee)));
        }
    }
    Ok(module.globals().filter(|global| global.op == Op::Variable && used[global.index]).collect())
}

/// Instructions that only some stages have.
#[inline]
fn check_stage(at: Instruction, model: ExecutionModel) -> Checked {
    let groupless = matches!(model, ExecutionModel::Vertex | ExecutionModel::Fragment);
    let is_workgroup = |index| at.module.constant(at.arg(index)) == Some(Scope::Workgroup as u64);
    let fits = match at.op {
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => {
            model == ExecutionModel::Fragment
        }
        Op::DPdx | Op::DPdy | Op::Fwidth | Op::ImageSampleImplicitLod => model != ExecutionModel::Vertex,
        Op::ControlBarrier => !groupless || (at.module.minor >= 3 && !is_workgroup(0) && !is_workgroup(1)),
        Op::MemoryBarrier => !groupless || !is_workgroup(0),
        op if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => !groupless || !is_workgroup(1),
        _ => true,
    };
    ensure!(at, EntryPoint, fits, "the {model:?} stage has no such instruction or scope");
    Ok(())
}

fn class_of(variable: &Instruction) -> StorageClass {
    StorageClass::from_u32(variable.arg(0)).unwrap_or(StorageClass::Private)
}

fn check_interface(entry: &Entry, model: ExecutionModel, used: &[Instruction], budget: &Budget) -> Checked {
    let (at, module) = (entry.instruction, entry.instruction.module);
    let is_staged = |variable: &Instruction| matches!(class_of(variable), StorageClass::Input | StorageClass::Output);
    let lists_all = module.minor >= 4;
    let (mut listed, mut seen_builtins, mut taken) =
        (FxHashSet::default(), FxHashSet::default(), locations::Taken::default());
    let mut push_constants = 0;
    for &id in entry.interface {
        let variable =
            module.definition(id).filter(|each| each.op == Op::Variable && each.index < module.first_function);
        let Some(variable) = variable else { refuse!(at, Interface, "%{id} is not a global variable") };
        ensure!(at, Interface, lists_all || is_staged(&variable), "before SPIR-V 1.4 it lists inputs and outputs only");
        let first = listed.insert(id);
        ensure!(at, Interface, first || !lists_all, "%{id} is listed twice");
        push_constants += usize::from(class_of(&variable) == StorageClass::PushConstant);
        ensure!(at, Interface, push_constants <= 1, "it lists two blocks of push constants");
        let block = module.pointer(variable.ty).is_some_and(|(_, pointee)| module.is_block(pointee));
        if block && class_of(&variable) == StorageClass::Workgroup {
            let capability = Capability::WorkgroupMemoryExplicitLayoutKHR;
            ensure!(variable, LayoutForbidden, module.has(capability), "a block in group memory needs {capability:?}");
        }
        if !is_staged(&variable) {
            continue;
        }
        let pointee = module.pointer(variable.ty).map_or(0, |pointer| pointer.1);
        budget.spend(8 * (module.decorations(id).len() + module.decorations(pointee).len()))?;
        for (builtin, _) in builtins::of_variable(variable) {
            ensure!(at, BuiltIn, seen_builtins.insert((variable.arg(0), builtin)), "{builtin:?} appears twice");
            let placed =
                module.is_decorated(id, Decoration::Location) || module.is_decorated(id, Decoration::Component);
            ensure!(variable, BuiltIn, !placed, "a builtin has no location");
            let member = !module.is_decorated(id, Decoration::BuiltIn);
            ensure!(variable, Block, block || !member, "a struct of builtins must be a block");
        }
        if first && matches!(model, ExecutionModel::Vertex | ExecutionModel::Fragment) {
            locations::check(variable, model, &mut taken, budget)?;
        }
    }
    for variable in used.iter().filter(|variable| lists_all || is_staged(variable)) {
        ensure!(at, Interface, listed.contains(&variable.id), "it uses %{} but does not list it", variable.id);
    }
    Ok(())
}

fn check_used(at: Instruction, model: ExecutionModel, used: &[Instruction], modes: &Modes) -> Checked {
    let push_constants = used.iter().filter(|variable| class_of(variable) == StorageClass::PushConstant).count();
    ensure!(at, Interface, push_constants <= 1, "it uses two blocks of push constants");
    for &variable in used {
        let class = class_of(&variable);
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            builtins::check_use(variable, class, model)?;
            let depth = builtins::of_variable(variable).any(|(builtin, _)| builtin == BuiltIn::FragDepth);
            let replacing = || modes.iter().any(|mode| mode.0 == ExecutionMode::DepthReplacing);
            ensure!(variable, BuiltIn, !depth || replacing(), "FragDepth needs the DepthReplacing mode");
        }
        let lacking = matches!(
            (model, class),
            (ExecutionModel::GLCompute, StorageClass::Output)
                | (ExecutionModel::Vertex | ExecutionModel::Fragment, StorageClass::Workgroup)
        );
        ensure!(variable, EntryPoint, !lacking, "the {model:?} stage has no {class:?} variables");
    }
    Ok(())
}
