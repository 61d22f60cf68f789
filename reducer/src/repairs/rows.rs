//! Takes a matrix as its rows.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};
use hlslsmith_hlsl::types::{Shape, Type};

use super::copies::{TEMPORARIES, declaration};
use super::words::{built_in, memory};
use super::{Aspect, Construct, Site};
use crate::passes::rename::Namer;
use crate::tree::{Edit, Role, Step, Use, View};

fn rows_of(view: &View, expr: &Expr) -> Option<u8> {
    if let Type::Numeric(_, Shape::Matrix(rows, _)) = view.type_of(expr)?.0 { Some(rows) } else { None }
}

fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Call(_, arguments) => arguments.iter_mut().collect(),
        ExprKind::Unary(_, only) => vec![only],
        ExprKind::Binary(_, left, right) => vec![left, right],
        _ => Vec::new(),
    }
}

/// Intrinsics and operators that work on each component of a matrix.
pub(super) fn operations(view: &View) -> Vec<Site> {
    let site = |&expr: &&Expr| {
        let operation = match (&expr.kind, built_in(view, expr)) {
            (_, Some("mul" | "transpose")) => return None,
            (_, Some(name)) if name.starts_with("Wave") || name.starts_with("Quad") => "a wave intrinsic".into(),
            (_, Some("and" | "or")) => "`and` or `or`".into(),
            (_, Some(name)) => format!("`{name}`"),
            (ExprKind::Unary(op, _), _) => format!("`{}`", op.symbol()),
            (ExprKind::Binary(op, ..), _) => format!("`{}`", op.symbol()),
            _ => return None,
        };
        Some(Construct::telling(Aspect::Access, format!("{operation} on a matrix")).by([row_by_row(view, expr)?]))
    };
    view.exprs.iter().filter_map(site).collect()
}

/// `T t = m;` before the statement, and `R(f(t[0]), f(t[1]))` for `f(m)`.
fn row_by_row(view: &View, expr: &Expr) -> Option<Step> {
    let (rows, (ty, types), home) = (rows_of(view, expr)?, view.type_of(expr)?, view.home_of(expr)?);
    let (mut namer, mut stmts, mut names) = (Namer::new(&view.draft.code), Vec::new(), Vec::new());
    for operand in operands(&mut expr.clone()) {
        let name = rows_of(view, operand).map(|_| namer.next(TEMPORARIES));
        stmts.extend(name.as_ref().and_then(|name| declaration(view, operand, name)));
        names.push(name);
    }
    (!stmts.is_empty()).then_some(())?;
    let row = |row: u8| {
        let mut one = Expr::from(expr.kind.clone());
        for (operand, name) in operands(&mut one).into_iter().zip(&names) {
            if let Some(name) = name {
                *operand = build::index(build::name(name.as_str()), build::int(row.into()));
            }
        }
        one
    };
    stmts.push(home.clone());
    let whole = build::call(types.name(ty).as_str(), (0..rows).map(row).collect());
    Some(vec![Edit::Stmt(home.span, stmts), Edit::Expr(expr.span, whole)])
}

/// `float3[2]` for `float2x3`.
fn as_array(name: &str) -> Option<TypeName> {
    let (scalar, Shape::Matrix(rows, columns)) = numeric_type_name(name)? else { return None };
    Some(build::array(build::ty(&format!("{scalar}{columns}")), rows.into()))
}

/// Matrices in memory that has a layout become arrays of vectors.
pub(super) fn declarations(view: &View) -> Vec<Site> {
    if !view.draft.features().contains(Feature::BufferMatrix) {
        return Vec::new();
    }
    let mut step = Step::new();
    let is_laid_out = |(variable, role): &&(&Variable, Role)| match role {
        Role::Member(_) | Role::Constant => true,
        Role::Global => !variable.modifiers.iter().any(|it| matches!(it, Modifier::Static | Modifier::GroupShared)),
        Role::Parameter | Role::Local => false,
    };
    for (variable, _) in view.variables.iter().filter(is_laid_out) {
        let element = match variable.ty.path.last().arguments.as_deref() {
            Some([TemplateArgument::Type(element)]) => &element.path,
            _ => &variable.ty.path,
        };
        if let Some(array) = element.as_name().and_then(as_array) {
            let is_orientation = |it: &Modifier| matches!(it, Modifier::RowMajor | Modifier::ColumnMajor);
            step.push(Edit::Path(element.span(), array));
            step.push(Edit::variable(variable, move |it| it.modifiers.retain(|it| !is_orientation(it))));
        }
    }
    let construct = Construct::new(Aspect::Type, "a matrix in a buffer");
    if step.is_empty() {
        return vec![construct.by([])];
    }
    step.extend(view.exprs.iter().filter_map(|expr| converted(view, expr)));
    vec![construct.by([step])]
}

/// For a use of such a matrix that an array would not serve.
fn converted(view: &View, expr: &Expr) -> Option<Edit> {
    rows_of(view, expr).and(memory(view, expr))?;
    let (ty, types) = view.type_of(expr)?;
    match (view.parent(expr).map(|parent| &parent.kind), view.use_of(expr)) {
        (Some(ExprKind::Index(..)), _) => None,
        (Some(ExprKind::Assign(None, _, value)), Some(Use::Stored)) => {
            let matrix = build::cast(build::ty(&types.name(ty)), (**value).clone());
            Some(Edit::Expr(value.span, build::cast(as_array(&types.name(ty))?, matrix)))
        }
        _ => Some(Edit::Expr(expr.span, build::cast(build::ty(&types.name(ty)), expr.clone()))),
    }
}
