//! What an application and a driver read off a module, though no value depends on it: decorations and execution modes.

mod flow;

use std::cell::OnceCell;

use rspirv::spirv::{Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, MemoryModel, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::{Id, Instruction, Module, Type};
use crate::reflect::{descriptor_count, descriptor_kind};

pub struct Interface<'m> {
    module: &'m Module,
    /// The index of each `OpName`.
    names: FxHashMap<Id, usize>,
    /// By instruction: whether an instruction in a function names it, or a constant is made from it.
    is_used: Vec<bool>,
    /// See [`flow::varying`].
    varying: OnceCell<FxHashSet<Id>>,
}

/// An `OpEntryPoint`.
pub struct Entry<'m> {
    pub name: String,
    pub model: Option<ExecutionModel>,
    pub local_size: Option<[u32; 3]>,
    /// Each with its first operand, or 0.
    pub modes: Vec<(ExecutionMode, u32)>,
    /// The inputs and outputs that some code uses.
    pub variables: Vec<Variable<'m>>,
}

/// A global variable, or a constant.
#[derive(Clone, Copy)]
pub struct Variable<'m> {
    interface: &'m Interface<'m>,
    instruction: Instruction<'m>,
}

/// The type of one descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    UniformBuffer,
    StorageBuffer,
    Image { image: ImageType, has_sampler: bool },
    Sampler,
    AccelerationStructure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageType {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_sampled: bool,
    pub format: ImageFormat,
}

impl<'m> Interface<'m> {
    pub(crate) fn of(module: &'m Module) -> Self {
        let globals = module.first_function;
        let names_global = |each: &Instruction| each.op == Op::Name && module.index_of(each.arg(0)) < Some(globals);
        let names = module.globals().filter(names_global).map(|each| (each.arg(0), each.index)).collect();
        let may_specialize = |op| matches!(op, Op::Variable | Op::SpecConstantComposite | Op::SpecConstantOp);
        let mut is_used = vec![false; module.len()];
        module.mark_uses(0..globals, may_specialize, &mut is_used);
        module.mark_uses(globals..module.len(), |op| op != Op::ExtInst, &mut is_used);
        Interface { module, names, is_used, varying: OnceCell::new() }
    }

    /// Under it `Coherent` is said of each access, and not of a variable.
    pub fn has_vulkan_memory_model(&self) -> bool {
        self.module.globals().any(|each| each.op == Op::MemoryModel && each.arg(1) == MemoryModel::Vulkan as u32)
    }

    fn used(&self) -> impl Iterator<Item = Variable<'_>> {
        let used = self.module.globals().filter(|each| self.is_used[each.index]);
        used.map(|instruction| Variable { interface: self, instruction })
    }

    /// The descriptors that some code uses.
    pub fn resources(&self) -> impl Iterator<Item = (Variable<'_>, Bound)> {
        self.used().filter_map(|variable| Some((variable, variable.bound()?)))
    }

    /// The specialisation constants that some code uses.
    pub fn specialized(&self) -> impl Iterator<Item = Variable<'_>> {
        self.used()
            .filter(|it| matches!(it.instruction.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let module = self.module;
        module.entries().map(move |entry| {
            let value_of = |id| module.default_value(id);
            let modes = || module.modes().filter(|(function, ..)| *function == entry.function);
            let size = modes().find_map(|(_, mode, at)| Module::local_size((mode, at), &value_of));
            let listed: FxHashSet<Id> = entry.interface.iter().copied().collect();
            let is_staged = |it: &Variable| matches!(it.class(), Some(StorageClass::Input | StorageClass::Output));
            Entry {
                model: entry.model,
                local_size: module.forced_local_size(&value_of).or(size),
                modes: modes().map(|(_, mode, at)| (mode, at.arg(2))).collect(),
                variables: self.used().filter(|it| is_staged(it) && listed.contains(&it.instruction.id)).collect(),
                name: entry.name,
            }
        })
    }
}

/// The instructions of all functions.
fn code(module: &Module) -> impl Iterator<Item = Instruction<'_>> + Clone {
    (module.first_function..module.len()).map(|index| module.at(index))
}

impl Variable<'_> {
    /// Its place in the disassembly.
    pub fn index(&self) -> usize {
        self.instruction.index
    }

    /// Empty if it has none.
    pub fn name(&self) -> String {
        let name = self.interface.names.get(&self.instruction.id);
        name.map_or_else(String::new, |&index| self.interface.module.at(index).string(1).0)
    }

    fn pointer(&self) -> Option<(StorageClass, Id)> {
        self.interface.module.pointer(self.instruction.ty).filter(|_| self.instruction.op == Op::Variable)
    }

    pub fn class(&self) -> Option<StorageClass> {
        Some(self.pointer()?.0)
    }

    /// Its type without any arrays around it.
    fn element(&self) -> Id {
        self.pointer().map_or(0, |(_, pointee)| self.interface.module.innermost(pointee))
    }

    pub fn is_struct(&self) -> bool {
        self.interface.module.op_of(self.element()) == Op::TypeStruct
    }

    /// How many descriptors it takes; `None` for a runtime array.
    pub fn count(&self) -> Option<u32> {
        descriptor_count(self.interface.module, self.pointer()?.1)
    }

    /// The first operand, or 0, of a decoration that it has, or that every member of its block has.
    pub fn decoration(&self, kind: Decoration) -> Option<u32> {
        let (module, block) = (self.interface.module, self.element());
        module.decoration(self.instruction.id, kind).or_else(|| {
            let Type::Struct(members) = module.ty(block) else { return None };
            let each: Option<Vec<u32>> =
                (0..members.len()).map(|at| module.member_decoration(block, at, kind)).collect();
            each?.first().copied()
        })
    }

    fn bound(&self) -> Option<Bound> {
        let module = self.interface.module;
        let image = |ty, has_sampler| {
            let Type::Image(it) = module.ty(ty) else { return None };
            let (is_arrayed, is_multisampled, is_sampled) = (it.arrayed, it.multisampled, it.sampled == 1);
            let image = ImageType { dim: it.dim, is_arrayed, is_multisampled, is_sampled, format: it.format };
            Some(Bound::Image { image, has_sampler })
        };
        let element = module.definition(self.element())?;
        match (descriptor_kind(self.instruction)?, element.op) {
            (crate::DescriptorKind::UniformBuffer, _) => Some(Bound::UniformBuffer),
            (crate::DescriptorKind::StorageBuffer, _) => Some(Bound::StorageBuffer),
            (_, Op::TypeSampledImage) => image(element.arg(0), true),
            (_, Op::TypeSampler) => Some(Bound::Sampler),
            (_, Op::TypeAccelerationStructureKHR) => Some(Bound::AccelerationStructure),
            _ => image(element.id, false),
        }
    }

    /// For an array of descriptors: the first instruction that reads or writes through an index that differs between
    /// threads, and whose operand is not decorated `NonUniform`.
    pub fn access_without_non_uniform(&self) -> Option<usize> {
        let module = self.interface.module;
        flow::undecorated_access(
            module,
            self.instruction.id,
            self.interface.varying.get_or_init(|| flow::varying(module)),
        )
    }

    /// An addition, subtraction or product of floats that surely feeds a store to it, and lacks `NoContraction`.
    pub fn contractible_source(&self) -> Option<usize> {
        flow::contractible_source(self.interface.module, self.instruction.id)
    }
}
