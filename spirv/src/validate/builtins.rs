//! The type, direction and stage of builtins. Stages other than compute, vertex and fragment are not judged.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use super::Checked;
use crate::module::{Class, Id, Instruction, Module, Type};

#[derive(Clone, Copy)]
enum Shape {
    /// A scalar or vector, of 32 bits unless it is a bool.
    Numbers(Class, u32),
    /// An array of 32-bit scalars.
    Array(Class),
}

type Use = (ExecutionModel, StorageClass);

const COMPUTE_IN: Use = (ExecutionModel::GLCompute, StorageClass::Input);
const VERTEX_IN: Use = (ExecutionModel::Vertex, StorageClass::Input);
const VERTEX_OUT: Use = (ExecutionModel::Vertex, StorageClass::Output);
const FRAGMENT_IN: Use = (ExecutionModel::Fragment, StorageClass::Input);
const FRAGMENT_OUT: Use = (ExecutionModel::Fragment, StorageClass::Output);

struct Definition {
    shape: Shape,
    uses: &'static [Use],
    /// Whether other stages have it in the other direction or in an array, so that only a use can be judged.
    per_vertex: bool,
}

fn definition(builtin: BuiltIn) -> Option<Definition> {
    use BuiltIn::*;
    let (ints, floats) = (|count| Shape::Numbers(Class::Int, count), |count| Shape::Numbers(Class::Float, count));
    let (shape, uses): (_, &[_]) = match builtin {
        GlobalInvocationId | LocalInvocationId | WorkgroupId | NumWorkgroups => (ints(3), &[COMPUTE_IN]),
        LocalInvocationIndex | SubgroupId | NumSubgroups => (ints(1), &[COMPUTE_IN]),
        SubgroupSize | SubgroupLocalInvocationId | DeviceIndex => (ints(1), &[COMPUTE_IN, VERTEX_IN, FRAGMENT_IN]),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            (ints(4), &[COMPUTE_IN, VERTEX_IN, FRAGMENT_IN])
        }
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance | DrawIndex => (ints(1), &[VERTEX_IN]),
        ViewIndex => (ints(1), &[VERTEX_IN, FRAGMENT_IN]),
        Position => (floats(4), &[VERTEX_OUT]),
        PointSize => (floats(1), &[VERTEX_OUT]),
        ClipDistance | CullDistance => (Shape::Array(Class::Float), &[VERTEX_OUT, FRAGMENT_IN]),
        Layer | ViewportIndex => (ints(1), &[VERTEX_OUT, FRAGMENT_IN]),
        PrimitiveId | SampleId => (ints(1), &[FRAGMENT_IN]),
        FragCoord => (floats(4), &[FRAGMENT_IN]),
        PointCoord | SamplePosition => (floats(2), &[FRAGMENT_IN]),
        FrontFacing | HelperInvocation => (Shape::Numbers(Class::Bool, 1), &[FRAGMENT_IN]),
        SampleMask => (Shape::Array(Class::Int), &[FRAGMENT_IN, FRAGMENT_OUT]),
        FragDepth => (floats(1), &[FRAGMENT_OUT]),
        FragStencilRefEXT => (ints(1), &[FRAGMENT_OUT]),
        InvocationId | PatchVertices | InstanceId | TessCoord | TessLevelInner | TessLevelOuter => (ints(1), &[]),
        _ => return None,
    };
    let per_vertex = uses.is_empty() || uses.contains(&VERTEX_OUT) || builtin == PrimitiveId;
    Some(Definition { shape, uses, per_vertex })
}

/// The builtins that a variable, or the members of its block, stand for, each with its type.
pub(super) fn of_variable<'m>(variable: Instruction<'m>) -> impl Iterator<Item = (BuiltIn, Id)> + use<'m> {
    let module = variable.module;
    let pointee = module.pointer(variable.ty).map_or(0, |pointer| pointer.1);
    let members = if let Type::Struct(members) = module.ty(pointee) { members } else { &[] };
    let decorations = module.decorations(if members.is_empty() { variable.id } else { pointee });
    decorations.iter().filter(|each| each.kind == Decoration::BuiltIn).filter_map(move |each| {
        Some((
            BuiltIn::from_u32(each.value)?,
            each.member.map_or(Some(&pointee), |index| members.get(index as usize)).copied()?,
        ))
    })
}

fn check_shape(at: Instruction, builtin: BuiltIn, ty: Id, shape: Shape) -> Checked {
    let module = at.module;
    let numbers = |ty, class, count| {
        module
            .numeric_of(ty, class)
            .is_some_and(|each| each.count == count && (class == Class::Bool || each.width == 32))
    };
    let fits = match (shape, module.ty(ty)) {
        (Shape::Array(class), Type::Array { element, .. }) => numbers(element, class, 1),
        (Shape::Array(_), _) => false,
        (Shape::Numbers(class, count), _) => numbers(ty, class, count),
    };
    ensure!(at, BuiltIn, fits, "{builtin:?} cannot have the type %{ty}");
    Ok(())
}

/// What holds whether or not a builtin is used.
pub(super) fn check_declarations(module: &Module) -> Checked {
    if let Some(size) = module.workgroup_size_constant() {
        check_shape(size, BuiltIn::WorkgroupSize, size.ty, Shape::Numbers(Class::Int, 3))?;
    }
    for decorated in module.all_decorations().iter().filter(|each| each.kind == Decoration::BuiltIn) {
        let variable = module.definition(decorated.target).filter(|target| target.op == Op::Variable);
        let (Some(variable), Some(builtin)) = (variable, BuiltIn::from_u32(decorated.value)) else { continue };
        ensure!(variable, BuiltIn, builtin != BuiltIn::VertexId, "Vulkan has VertexIndex instead of VertexId");
        let (Some(definition), Some((class, ty))) = (definition(builtin), module.pointer(variable.ty)) else {
            continue;
        };
        let directed = match definition.per_vertex {
            true => matches!(class, StorageClass::Input | StorageClass::Output),
            false => definition.uses.iter().any(|each| each.1 == class),
        };
        ensure!(variable, BuiltIn, directed, "{builtin:?} cannot be in the {class:?} class");
        if !definition.per_vertex {
            check_shape(variable, builtin, ty, definition.shape)?;
        }
    }
    Ok(())
}

/// What holds of a variable that an entry point of this stage uses.
pub(super) fn check_use(variable: Instruction, class: StorageClass, model: ExecutionModel) -> Checked {
    if !matches!(model, ExecutionModel::GLCompute | ExecutionModel::Vertex | ExecutionModel::Fragment) {
        return Ok(());
    }
    for (builtin, ty) in of_variable(variable) {
        let Some(definition) = definition(builtin) else { continue };
        ensure!(
            variable,
            BuiltIn,
            definition.uses.contains(&(model, class)),
            "the {model:?} stage has no {class:?} {builtin:?}"
        );
        check_shape(variable, builtin, ty, definition.shape)?;
    }
    Ok(())
}
