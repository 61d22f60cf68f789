//! The ways to spoil a module: at least one for each rule. Each gives `None` where the module offers it nothing.

use rspirv::spirv::{BuiltIn, Decoration as D, Op, StorageClass};

use super::{Spoiler, encode};
use crate::Rule;
use crate::module::{Instruction, Type};

type Change = fn(&mut Spoiler) -> Option<()>;

const CHAINS: &[Op] = &[Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain];
const ACCESSES: &[Op] = &[Op::Load, Op::Store, Op::CopyMemory];
const BRANCHES: &[Op] = &[Op::Branch, Op::BranchConditional, Op::Switch];
const MERGES: &[Op] = &[Op::SelectionMerge, Op::LoopMerge];
const COMPOSITES: &[Op] = &[Op::CompositeConstruct, Op::CompositeExtract, Op::CompositeInsert, Op::VectorShuffle];
const ATOMICS: &[Op] = &[Op::AtomicIAdd, Op::AtomicUMax, Op::AtomicOr, Op::AtomicExchange, Op::AtomicFAddEXT];
const IMAGES: &[Op] = &[Op::ImageRead, Op::ImageWrite, Op::ImageFetch, Op::ImageQuerySize];
const PLACES: &[D] = &[D::Offset, D::ArrayStride, D::MatrixStride];

pub(super) const KINDS: &[(Rule, &str, Change)] = &[
    (Rule::BinaryForm, "drop a last word", |s| s.find(computes).and_then(|at| drop_last(s, at))),
    (Rule::BinaryForm, "add a word", |s| s.find(computes).and_then(|at| s.edit(at, |words| words.push(0)))),
    (Rule::Limit, "raise the bound past the limit", |s| set_header(s, 3, 1 << 23)),
    (Rule::Version, "change the version", |s| s.choose(0..8).and_then(|minor| set_header(s, 1, 1 << 16 | minor << 8))),
    (Rule::IdDefinition, "remove a definition", |s| s.find(|each| each.id != 0).and_then(|at| s.remove(at))),
    (Rule::IdDefinition, "define an id twice", |s| s.find(|each| each.id != 0).and_then(|at| repeat(s, at))),
    (Rule::IdDefinition, "lower the bound", |s| set_header(s, 3, s.header[3] / 2)),
    (Rule::IdKind, "use a type as a value", |s| {
        s.find(computes).and_then(|at| swap_operand(s, at, |each| each.op.is_type()))
    }),
    (Rule::Dominance, "use a value from another block", use_distant_value),
    (Rule::SectionOrder, "swap two neighbours", |s| s.find(|_| true).and_then(|at| swap_with_next(s, at))),
    (Rule::SectionOrder, "move an instruction", move_instruction),
    (Rule::Capability, "remove a capability or an extension", |s| remove(s, &[Op::Capability, Op::Extension])),
    (Rule::DuplicateType, "declare a type again", declare_again),
    (Rule::TypeDeclaration, "change a width or a count", change_size),
    (Rule::TypeDeclaration, "change a part of a type", change_part),
    (Rule::Constant, "change a constituent", |s| other_operand(s, &[Op::ConstantComposite])),
    (Rule::Decoration, "repeat a decoration", |s| {
        s.any(&[Op::Decorate, Op::MemberDecorate]).and_then(|at| repeat(s, at))
    }),
    (Rule::Decoration, "move a decoration", move_decoration),
    (Rule::OperandType, "change an operand", |s| s.find(computes).and_then(|at| swap_operand(s, at, is_value))),
    (Rule::OperandType, "change a result type", |s| {
        s.find(|each| computes(each) && each.ty != 0).and_then(|at| retype(s, at))
    }),
    (Rule::OperandType, "change an opcode", change_opcode),
    (Rule::Composite, "change a composite's operand", |s| other_operand(s, COMPOSITES)),
    (Rule::Composite, "change a literal index", change_literal_index),
    (Rule::Variable, "change a storage class", change_class),
    (Rule::Variable, "add an initialiser", add_initialiser),
    (Rule::LoadStore, "change an access", |s| other_operand(s, ACCESSES)),
    (Rule::ReadOnlyStore, "store a loaded value back", store_back),
    (Rule::AccessChain, "change a chain's operand", |s| other_operand(s, CHAINS)),
    (Rule::AccessChain, "change a chain's type", |s| s.any(CHAINS).and_then(|at| retype(s, at))),
    (Rule::AccessChain, "drop an index", |s| s.any(CHAINS).and_then(|at| drop_last(s, at))),
    (Rule::LogicalPointer, "cast, choose or step a pointer", derive_pointer),
    (Rule::PhysicalPointer, "change an alignment", change_alignment),
    (Rule::Atomic, "change an atomic's operand", |s| other_operand(s, ATOMICS)),
    (Rule::Atomic, "make a load atomic", make_atomic),
    (Rule::Synchronization, "change a barrier", |s| other_operand(s, &[Op::ControlBarrier, Op::MemoryBarrier])),
    (Rule::Image, "change an image access", |s| other_operand(s, IMAGES)),
    (Rule::Image, "change an image type", change_image),
    (Rule::TexelPointer, "change a texel pointer's operand", |s| other_operand(s, &[Op::ImageTexelPointer])),
    (Rule::TexelPointer, "change a texel pointer's type", |s| {
        s.any(&[Op::ImageTexelPointer]).and_then(|at| retype(s, at))
    }),
    (Rule::CopyLogical, "copy a value logically", copy_logically),
    (Rule::Function, "change an argument or a result", |s| other_operand(s, &[Op::FunctionCall, Op::ReturnValue])),
    (Rule::Function, "call another function", call_another),
    (Rule::LayoutMissing, "remove a layout", |s| {
        undecorate(s, &[D::Offset, D::ArrayStride, D::MatrixStride, D::RowMajor])
    }),
    (Rule::LayoutForbidden, "add a stride", |s| {
        s.any(&[Op::TypeArray]).and_then(|at| s.decorate(&[at.id, D::ArrayStride as u32, 64]))
    }),
    (Rule::LayoutAlignment, "misalign an offset or a stride", |s| shift(s, PLACES, &[1, 2, 4, 8, 24])),
    (Rule::LayoutOverlap, "shrink an offset or a stride", |s| shift(s, PLACES, &[-4, -8, -16, -32])),
    (Rule::LayoutStraddle, "shift a vector", shift_vector),
    (Rule::Block, "remove a block decoration", |s| undecorate(s, &[D::Block, D::BufferBlock])),
    (Rule::Block, "add a block decoration", |s| {
        s.any(&[Op::TypeStruct]).and_then(|at| s.decorate(&[at.id, D::Block as u32]))
    }),
    (Rule::Binding, "remove a binding", |s| undecorate(s, &[D::Binding, D::DescriptorSet])),
    (Rule::BuiltIn, "name another builtin", change_builtin),
    (Rule::EntryPoint, "remove a mode or an entry point", |s| remove(s, &[Op::ExecutionMode, Op::EntryPoint])),
    (Rule::EntryPoint, "discard instead of returning", |s| {
        s.any(&[Op::Return]).and_then(|at| s.replace(at, encode(Op::Kill, &[])))
    }),
    (Rule::Interface, "shorten an interface", |s| s.any(&[Op::EntryPoint]).and_then(|at| drop_last(s, at))),
    (Rule::Interface, "lengthen an interface", lengthen_interface),
    (Rule::Location, "remove a location", |s| undecorate(s, &[D::Location, D::Flat])),
    (Rule::Location, "shift a location", |s| shift(s, &[D::Location], &[-1, 1])),
    (Rule::ControlFlow, "remove a terminator", |s| remove(s, &[Op::Branch, Op::Return])),
    (Rule::ControlFlow, "branch elsewhere", |s| retarget(s, BRANCHES)),
    (Rule::Phi, "change a phi's value", |s| other_operand(s, &[Op::Phi])),
    (Rule::Phi, "change a phi's block", |s| retarget(s, &[Op::Phi])),
    (Rule::StructuredControlFlow, "remove a merge", |s| remove(s, MERGES)),
    (Rule::StructuredControlFlow, "merge elsewhere", |s| retarget(s, MERGES)),
];

/// Whether it stands in a block and has operands whose types the rules cover.
fn computes(at: &Instruction) -> bool {
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(at.op as u32));
    let covered = within(Op::FunctionCall, Op::Transpose)
        || within(Op::ConvertFToU, Op::BitCount)
        || within(Op::ControlBarrier, Op::AtomicXor)
        || IMAGES.contains(&at.op)
        || at.op == Op::ExtInst;
    covered && at.index > at.module.first_function && !at.is_note()
}

fn is_value(at: &Instruction) -> bool {
    at.ty != 0 && at.op != Op::Function
}

fn set_header(s: &mut Spoiler, index: usize, word: u32) -> Option<()> {
    *s.header.get_mut(index)? = word;
    Some(())
}

fn remove(s: &mut Spoiler, ops: &[Op]) -> Option<()> {
    s.any(ops).and_then(|at| s.remove(at))
}

fn repeat(s: &mut Spoiler, at: Instruction) -> Option<()> {
    s.insert_after(at, at.words())
}

fn drop_last(s: &mut Spoiler, at: Instruction) -> Option<()> {
    s.edit(at, |words| words.truncate(words.len().saturating_sub(1)))
}

fn swap_with_next(s: &mut Spoiler, at: Instruction) -> Option<()> {
    let next = s.module.instructions().nth(at.index + 1)?;
    s.remove(at)?;
    s.insert_after(next, at.words())
}

fn move_instruction(s: &mut Spoiler) -> Option<()> {
    let moved = s.find(|_| true)?;
    let neighbour = s.find(|each| each.index != moved.index)?;
    s.remove(moved)?;
    s.insert_after(neighbour, moved.words())
}

fn swap_operand(s: &mut Spoiler, at: Instruction, fits: fn(&Instruction) -> bool) -> Option<()> {
    let module = s.module;
    let (index, _) = s.choose(at.ids().filter(|&(_, id)| module.definition(id).is_some_and(|old| is_value(&old))))?;
    let other = s.visible(at, fits)?;
    s.set_arg(at, index, other)
}

fn other_operand(s: &mut Spoiler, ops: &[Op]) -> Option<()> {
    s.any(ops).and_then(|at| swap_operand(s, at, is_value))
}

fn retype(s: &mut Spoiler, at: Instruction) -> Option<()> {
    let pointer = s.module.pointer(at.ty).is_some();
    let ty = s.visible(at, |each| each.op.is_type() && (each.op == Op::TypePointer) == pointer)?;
    s.edit(at, |words| words[0] = ty)
}

fn use_distant_value(s: &mut Spoiler) -> Option<()> {
    let at = s.find(computes)?;
    let (index, old) = s.choose(at.ids())?;
    let ty = s.module.type_of(old);
    let other = s.find(|each| is_value(each) && each.ty == ty && each.index > each.module.first_function)?;
    s.set_arg(at, index, other.id)
}

fn declare_again(s: &mut Spoiler) -> Option<()> {
    let (at, id) = (s.find(|each| each.op.is_type() && each.id != 0)?, s.fresh_id());
    s.insert_after(at, &encode(at.op, &[&[id], at.args].concat()))
}

fn change_size(s: &mut Spoiler) -> Option<()> {
    let (at, size) =
        (s.any(&[Op::TypeInt, Op::TypeFloat, Op::TypeVector, Op::TypeMatrix])?, s.choose([1, 2, 3, 4, 5, 16, 24])?);
    s.set_arg(at, usize::from(matches!(at.op, Op::TypeVector | Op::TypeMatrix)), size)
}

fn change_part(s: &mut Spoiler) -> Option<()> {
    let at = s.any(&[Op::TypeStruct, Op::TypeArray, Op::TypeRuntimeArray, Op::TypePointer, Op::TypeFunction])?;
    let ((index, _), ty) =
        (s.choose(at.ids())?, s.visible(at, |each| each.op.is_type() && each.op != Op::TypeFunction)?);
    s.set_arg(at, index, ty)
}

fn move_decoration(s: &mut Spoiler) -> Option<()> {
    let (at, target) =
        (s.any(&[Op::Decorate, Op::MemberDecorate])?, s.find(|each| each.op.is_type() || each.op == Op::Variable)?);
    s.set_arg(at, 0, target.id)
}

fn change_opcode(s: &mut Spoiler) -> Option<()> {
    let arithmetic = Op::ConvertFToU as u32..=Op::BitCount as u32;
    let at = s.find(|each| arithmetic.contains(&(each.op as u32)))?;
    let op = s.choose(arithmetic.filter_map(Op::from_u32))?;
    s.replace(at, encode(op, &at.words()[1..]))
}

fn change_literal_index(s: &mut Spoiler) -> Option<()> {
    let (at, index) = (s.any(&COMPOSITES[1..])?, s.choose(0..9)?);
    s.set_arg(at, at.args.len() - 1, index)
}

/// Moves a variable, and every pointer type of its class, to another class.
fn change_class(s: &mut Spoiler) -> Option<()> {
    use StorageClass::*;
    let old = s.any(&[Op::Variable])?.arg(0);
    let new =
        s.choose([UniformConstant, Input, Uniform, Output, Workgroup, Private, Function, PushConstant, StorageBuffer])?;
    let mut same =
        s.module.instructions().filter(|each| matches!(each.op, Op::Variable | Op::TypePointer) && each.arg(0) == old);
    same.try_for_each(|at| s.set_arg(at, 0, new as u32))
}

fn add_initialiser(s: &mut Spoiler) -> Option<()> {
    let at = s.find(|each| each.op == Op::Variable && each.args.len() == 1)?;
    let value = s.visible(at, |each| each.op.is_constant())?;
    s.edit(at, |words| words.push(value))
}

fn store_back(s: &mut Spoiler) -> Option<()> {
    let class = s.any(&[Op::Variable])?.arg(0);
    let load = s.find(|each| {
        each.op == Op::Load && each.module.pointer(each.arg_type(0)).is_some_and(|to| to.0 as u32 == class)
    })?;
    s.insert_after(load, &encode(Op::Store, &[load.arg(0), load.id]))
}

fn derive_pointer(s: &mut Spoiler) -> Option<()> {
    let (at, id) = (s.any(CHAINS)?, s.fresh_id());
    let op = s.choose([Op::Bitcast, Op::Select, Op::PtrAccessChain, Op::CopyObject])?;
    let mut of_type = |fits: fn(Type) -> bool| s.visible(at, |each| is_value(each) && fits(each.module.ty(each.ty)));
    let operands = match op {
        Op::Select => vec![of_type(|ty| ty == Type::Bool)?, at.id, at.id],
        Op::PtrAccessChain => vec![at.id, of_type(|ty| matches!(ty, Type::Int { .. }))?],
        _ => vec![at.id],
    };
    s.insert_after(at, &encode(op, &[vec![at.ty, id], operands].concat()))
}

fn change_alignment(s: &mut Spoiler) -> Option<()> {
    let at = s.find(|each| matches!((each.op, each.args), (Op::Load, [_, 2, _]) | (Op::Store, [_, _, 2, _])))?;
    match s.choose([0, 1, 2, 3, 4, 8])? {
        0 => s.edit(at, |words| words.truncate(words.len() - 2)),
        alignment => s.set_arg(at, at.args.len() - 1, alignment),
    }
}

fn make_atomic(s: &mut Spoiler) -> Option<()> {
    let at = s.any(&[Op::Load])?;
    let mut constant = |value| s.visible(at, |each| each.module.constant(each.id) == Some(value));
    let (device, relaxed) = (constant(1)?, constant(0)?);
    s.replace(at, encode(Op::AtomicLoad, &[at.ty, at.id, at.arg(0), device, relaxed]))
}

fn change_image(s: &mut Spoiler) -> Option<()> {
    let (at, index) = (s.any(&[Op::TypeImage])?, s.choose(1..7)?);
    let value = s.choose(if index == 6 { 0..40 } else { 0..3 })?;
    s.set_arg(at, index, value)
}

fn copy_logically(s: &mut Spoiler) -> Option<()> {
    let aggregate = |op| matches!(op, Op::TypeStruct | Op::TypeArray);
    let (at, id) = (s.find(|each| computes(each) && aggregate(each.module.op_of(each.ty)))?, s.fresh_id());
    let ty = s.visible(at, |each| aggregate(each.op))?;
    s.insert_after(at, &encode(Op::CopyLogical, &[ty, id, at.id]))
}

fn call_another(s: &mut Spoiler) -> Option<()> {
    let (at, callee) = (s.any(&[Op::FunctionCall])?, s.any(&[Op::Function])?);
    s.set_arg(at, 0, callee.id)
}

fn decoration<'m>(s: &mut Spoiler<'m, '_>, kinds: &[D]) -> Option<Instruction<'m>> {
    let module = s.module;
    s.choose(module.all_decorations().iter().filter(|each| kinds.contains(&each.kind)))
        .map(|each| module.at(each.index as usize))
}

fn undecorate(s: &mut Spoiler, kinds: &[D]) -> Option<()> {
    decoration(s, kinds).and_then(|at| s.remove(at))
}

fn shift_last(s: &mut Spoiler, at: Instruction, distances: &[i32]) -> Option<()> {
    let (last, &distance) = (at.args.len() - 1, s.choose(distances)?);
    s.set_arg(at, last, at.arg(last).checked_add_signed(distance)?)
}

fn shift(s: &mut Spoiler, kinds: &[D], distances: &[i32]) -> Option<()> {
    decoration(s, kinds).and_then(|at| shift_last(s, at, distances))
}

fn shift_vector(s: &mut Spoiler) -> Option<()> {
    let at = s.find(|each| {
        let parent = each.module.definition(each.arg(0)).filter(|_| each.op == Op::MemberDecorate);
        let member = parent.map_or(0, |parent| parent.arg(each.arg(1) as usize));
        each.arg(2) == D::Offset as u32 && each.module.op_of(member) == Op::TypeVector
    })?;
    shift_last(s, at, &[4, 8, 12])
}

fn change_builtin(s: &mut Spoiler) -> Option<()> {
    use BuiltIn::*;
    let at = decoration(s, &[D::BuiltIn])?;
    let compute =
        [GlobalInvocationId, LocalInvocationId, WorkgroupId, NumWorkgroups, LocalInvocationIndex, WorkgroupSize];
    let graphics = [Position, PointSize, FragCoord, FragDepth, FrontFacing, VertexIndex, InstanceIndex, SampleMask];
    let builtin = s.choose(compute.into_iter().chain(graphics))?;
    s.set_arg(at, at.args.len() - 1, builtin as u32)
}

fn lengthen_interface(s: &mut Spoiler) -> Option<()> {
    let (at, variable) = (s.any(&[Op::EntryPoint])?, s.any(&[Op::Variable])?);
    s.edit(at, |words| words.push(variable.id))
}

/// Makes an instruction name another block, most often one nearby.
fn retarget(s: &mut Spoiler, ops: &[Op]) -> Option<()> {
    let (module, at) = (s.module, s.any(ops)?);
    let (index, _) = s.choose(at.ids().filter(|&(_, id)| module.op_of(id) == Op::Label))?;
    let reach = s.choose([30, 100, usize::MAX])?;
    let label = s.find(|each| each.op == Op::Label && each.index.abs_diff(at.index) < reach)?;
    s.set_arg(at, index, label.id)
}
