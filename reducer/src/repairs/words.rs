//! What the parts of a shader are called in the name of a construct.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::is_builtin_type;
use hlslsmith_hlsl::types::{Shape, Space, Type};

use crate::tree::View;

/// The memory that the place `expr` lies in, unless that is the thread's own.
pub(super) fn memory(view: &View, expr: &Expr) -> Option<&'static str> {
    space_name(view.space_of(expr)?)
}

pub(super) fn space_name(space: Space) -> Option<&'static str> {
    Some(match space {
        Space::Function | Space::Private | Space::UniformConstant => return None,
        Space::Workgroup => "`groupshared` memory",
        Space::Uniform => "a constant buffer",
        Space::PushConstant => "push constants",
        Space::StorageBuffer => "a buffer",
        Space::Device => "device memory",
        Space::Image => "an image",
        Space::Input | Space::Output => "stage data",
    })
}

/// `None` for what a plain variable cannot hold.
pub(super) fn kind(view: &View, expr: &Expr) -> Option<&'static str> {
    Some(match view.type_of(expr)?.0 {
        Type::Numeric(_, Shape::Scalar) => "a scalar",
        Type::Numeric(_, Shape::Vector(_)) => "a vector",
        Type::Numeric(_, Shape::Matrix(..)) => "a matrix",
        Type::Enum(..) => "an enum",
        Type::Array(..) => "an array",
        Type::Struct(_) => "a struct",
        _ => return None,
    })
}

/// For a place that has no address of its own.
pub(super) fn unaddressable(view: &View, expr: &Expr) -> Option<&'static str> {
    let is_bit_field = |name: &Name| {
        view.variables.iter().any(|(variable, _)| variable.name.text == name.text && variable.bit_width.is_some())
    };
    match &expr.kind {
        ExprKind::Member(object, path) => match (view.type_of(object)?.0, view.type_of(expr)?.0) {
            (Type::Numeric(_, Shape::Matrix(..)), _) => Some("a matrix swizzle"),
            (Type::Numeric(..), Type::Numeric(_, Shape::Vector(_))) => Some("a swizzle"),
            _ => is_bit_field(&path.last().name).then_some("a bit-field"),
        },
        ExprKind::Index(object, _) if kind(view, object).is_none() => {
            (view.space_of(expr)? == Space::Image).then_some("a texel")
        }
        _ => None,
    }
}

/// The name of the intrinsic or the built-in method that `expr` calls.
pub(super) fn built_in<'e>(view: &View, expr: &'e Expr) -> Option<&'e str> {
    let ExprKind::Call(callee, _) = &expr.kind else { return None };
    let (ExprKind::Path(path) | ExprKind::Member(_, path)) = &callee.kind else { return None };
    let name = path.last().name.text.as_str();
    let is_users = view.functions().any(|(function, _)| function.name.last().name.text == name)
        || matches!(callee.kind, ExprKind::Path(_)) && view.symbols.get(&path.last().name).is_some();
    (!is_users && !is_builtin_type(name) && name != "BufferPointer").then_some(name)
}

/// Moving such an expression changes what the source demands of the module.
pub(super) fn is_marked(view: &View, expr: &Expr) -> bool {
    view.text(expr.span).contains("NonUniformResourceIndex")
}
