//! Says in plain HLSL what a load or a store in inline SPIR-V does.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Shape, Type};

use crate::tree::{Edit, Step, Use, View};

const OP_LOAD: u64 = 61;
const OP_STORE: u64 = 62;
pub(crate) const ACCESS_CHAINS: [u64; 2] = [65, 66];
const OP_COPY_OBJECT: u64 = 83;

pub(super) fn plain(view: &View) -> Vec<Step> {
    let step = |expr: &&Expr| {
        let plain = match view.instruction(expr)? {
            (OP_LOAD, [pointer, ..]) => pointee(view, pointer)?.0,
            (OP_STORE, [pointer, value, ..]) => build::assign(pointee(view, pointer)?.0, value.clone()),
            _ => return None,
        };
        Some(vec![Edit::Expr(expr.span, plain)])
    };
    view.exprs.iter().filter_map(step).collect()
}

/// The place that `pointer` visibly leads to, and its type.
fn pointee(view: &View, pointer: &Expr) -> Option<(Expr, Type)> {
    if view.use_of(pointer) == Some(Use::Addressed) {
        return Some((pointer.clone(), view.type_of(pointer)?.0));
    }
    match view.instruction(pointer)? {
        (OP_COPY_OBJECT, [only]) => pointee(view, only),
        (opcode, [base, indices @ ..]) if ACCESS_CHAINS.contains(&opcode) => {
            indices.iter().try_fold(pointee(view, base)?, |(whole, ty), index| part(view, whole, ty, index))
        }
        _ => None,
    }
}

fn part(view: &View, whole: Expr, ty: Type, index: &Expr) -> Option<(Expr, Type)> {
    let types = &view.draft.case.as_ref()?.program.types;
    let element = match (ty, &index.kind) {
        (Type::Struct(id), ExprKind::Literal(Literal::Int { value, .. })) => {
            let member = types[id].members.get(usize::try_from(*value).ok()?)?;
            return Some((build::member(whole, member.name.as_str()), member.ty));
        }
        (Type::Array(element, _), _) => types[element],
        (Type::Numeric(scalar, Shape::Matrix(_, columns)), _) => Type::vector_or_scalar(scalar, columns),
        (Type::Numeric(scalar, Shape::Vector(_)), _) => Type::scalar(scalar),
        _ => return None,
    };
    Some((build::index(whole, index.clone()), element))
}
