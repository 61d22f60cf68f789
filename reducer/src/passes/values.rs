//! Replaces expressions by constants: the value that the interpreter saw, or 0, or 1.

use hlslsmith_hlsl::case::{Header, Stored, Value};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, is_builtin_type, numeric_type_name};
use hlslsmith_hlsl::types::{Scalar, Shape, Type, Types};
use hlslsmith_interpreter::Seen;
use rustc_hash::FxHashSet;

use crate::tree::{Edit, Step, View, children};

/// More scalars than this are not worth writing out.
const LONGEST_VALUE: usize = 16;

/// `value` in every scalar of a `ty`.
pub(super) fn filled(ty: &TypeName, value: i64) -> Expr {
    let is_numeric = ty.dimensions.is_empty() && ty.path.as_name().and_then(numeric_type_name).is_some();
    if is_numeric { build::int(value) } else { build::cast(ty.clone(), build::int(value)) }
}

/// A built-in type that has no constants.
pub(super) fn is_resource(ty: &TypeName) -> bool {
    let name = &ty.path.last().name.text;
    is_builtin_type(name) && name.starts_with(char::is_uppercase)
}

/// A literal, perhaps negated or cast.
pub(crate) fn is_plain(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) => true,
        ExprKind::Cast(_, inner) | ExprKind::Unary(UnaryOp::Negate, inner) => is_plain(inner),
        _ => false,
    }
}

/// Names nothing but types.
fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(callee, arguments) => {
            let is_type =
                matches!(&callee.kind, ExprKind::Path(path) if path.as_name().and_then(numeric_type_name).is_some());
            is_type && arguments.iter().all(is_plain)
        }
        ExprKind::List(_) => children(expr).into_iter().all(is_constant),
        _ => is_plain(expr),
    }
}

/// The expressions that a constant could stand for.
fn readings<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Expr> {
    let statement = |stmt: &&Stmt| if let StmtKind::Expr(expr) = &stmt.kind { Some(expr.span) } else { None };
    let mut fixed: FxHashSet<_> = view.stmts.iter().filter_map(statement).collect();
    // Opcodes, bindings and storage classes are no values: another number is another program.
    let attributes = view.attributes.iter().filter(|attribute| attribute.name.text.starts_with("vk::"));
    fixed.extend(attributes.flat_map(|attribute| &attribute.arguments).filter(|it| is_plain(it)).map(|it| it.span));
    let inline_types = view.paths.iter().filter(|path| path.segments[0].name.text == "vk");
    for argument in inline_types.flat_map(|path| &path.last().arguments).flatten() {
        fixed.extend(if let TemplateArgument::Value(value) = argument { Some(value.span) } else { None });
    }
    fixed.extend(
        view.variables
            .iter()
            .flat_map(|(variable, _)| &variable.ty.dimensions)
            .flatten()
            .filter(|it| is_plain(it))
            .map(|it| it.span),
    );
    view.exprs.iter().copied().filter(move |expr| {
        let is_object = view.access_of(expr).is_some() && !view.draft.is_checked();
        let is_string = matches!(expr.kind, ExprKind::Literal(Literal::String(_)));
        !(fixed.contains(&expr.span) || is_object || is_string || view.is_callee(expr) || view.is_written(expr))
    })
}

/// These steps keep what the shader computes, so most succeed, and they leave whatever fed the value unused.
pub(crate) fn seen(view: &View) -> Vec<Step> {
    let (Some(observations), Some(case)) = (view.draft.observe(), &view.draft.case) else { return Vec::new() };
    let initializers: FxHashSet<_> =
        view.variables.iter().filter_map(|(it, _)| Some(it.initializer.as_ref()?.span)).collect();
    let step = |expr: &Expr| {
        let value = spell(observations.value(expr.span)?, &case.program.types, initializers.contains(&expr.span))?;
        Some(vec![Edit::Expr(expr.span, value)])
    };
    readings(view).filter(|expr| !is_constant(expr) && view.access_of(expr).is_none()).filter_map(step).collect()
}

fn spell(seen: &Seen, types: &Types, may_be_list: bool) -> Option<Expr> {
    let stored = Stored::all(types, seen.ty);
    if types
        .contains(seen.ty, &|ty| !matches!(ty, Type::Numeric(..) | Type::Enum(..) | Type::Array(..) | Type::Struct(_)))
    {
        return None;
    }
    let name = types.name(seen.ty);
    let is_whole = matches!(seen.ty, Type::Numeric(_, Shape::Scalar));
    let literal = |(stored, &bits): (&Stored, &u64)| literal(stored.value(bits), stored.scalar, is_whole);
    let mut scalars: Vec<Expr> = stored.iter().zip(&seen.scalars).map(literal).collect::<Option<_>>()?;
    let is_uniform = scalars.iter().all(|scalar| *scalar == scalars[0]);
    match seen.ty {
        Type::Numeric(scalar, Shape::Scalar) if scalar.bits() > 16 => scalars.pop(),
        _ if is_uniform => Some(build::cast(build::ty(&name), scalars.pop()?)),
        _ if scalars.len() > LONGEST_VALUE || stored.iter().any(|stored| stored.fields.is_some()) => None,
        Type::Numeric(..) => Some(build::call(name.as_str(), scalars)),
        _ => may_be_list.then(|| build::list(scalars)),
    }
}

/// A literal that stands alone must have the right type; one in a constructor is converted anyway.
fn literal(value: Value, scalar: Scalar, is_whole: bool) -> Option<Expr> {
    Some(match (value, scalar) {
        (Value::Integer(bit), Scalar::Bool) if is_whole => build::boolean(bit != 0),
        (Value::Integer(number), _) => {
            let suffix = match scalar {
                _ if !is_whole && i32::try_from(number).is_ok() => IntSuffix::None,
                Scalar::U32 => IntSuffix::U,
                Scalar::I64 => IntSuffix::LL,
                Scalar::U64 => IntSuffix::ULL,
                _ => IntSuffix::None,
            };
            let magnitude = build::suffixed(number.unsigned_abs() as u64, suffix);
            if number < 0 { build::unary(UnaryOp::Negate, magnitude) } else { magnitude }
        }
        (Value::Float(number), _) if !is_whole && number.fract() == 0.0 && number.abs() < 1e6 => {
            build::int(number as i64)
        }
        (Value::Float(number), Scalar::F64) if number.is_finite() => build::float(number, FloatSuffix::L),
        (Value::Float(number), _) if number.is_finite() => build::float(number, FloatSuffix::F),
        _ => return None,
    })
}

pub(super) fn zeros(view: &View) -> Vec<Step> {
    constants(view, 0)
}

/// Wrong code seldom shows in zeros, and one thread or one iteration is the least there can be.
pub(super) fn ones(view: &View) -> Vec<Step> {
    constants(view, 1)
}

fn constants(view: &View, value: i64) -> Vec<Step> {
    let declared = |expr: &Expr| {
        let initialized =
            view.variables.iter().find(|(it, _)| it.initializer.as_ref().is_some_and(|it| it.span == expr.span));
        let named = || match &expr.kind {
            ExprKind::Path(path) => {
                view.variables.iter().find(|(it, _)| view.symbols.get(&it.name) == view.symbols.get(&path.last().name))
            }
            _ => None,
        };
        initialized.or_else(named).map(|(variable, _)| variable.ty.clone())
    };
    let step = |expr: &Expr| {
        let constant = match view.type_of(expr) {
            Some((Type::Numeric(..), _)) if view.access_of(expr).is_none() => build::int(value),
            Some((ty @ (Type::Numeric(..) | Type::Enum(..) | Type::Struct(_) | Type::Array(..)), types)) => {
                build::cast(build::ty(&types.name(ty)), build::int(value))
            }
            Some(_) => return None,
            None => declared(expr).map_or(build::int(value), |ty| filled(&ty, value)),
        };
        Some(vec![Edit::Expr(expr.span, constant)])
    };
    readings(view)
        .filter(|expr| !matches!(view.text(expr.span), "0") && view.text(expr.span) != value.to_string())
        .filter_map(step)
        .collect()
}

/// Gives a long number a short one's place, in the code and in the inputs alike, since it may matter that they agree.
pub(super) fn small_numbers(view: &View) -> Vec<Step> {
    let long = |expr: &Expr| match expr.kind {
        ExprKind::Literal(Literal::Int { value: value @ 100.., .. }) => Some((value, expr.span)),
        _ => None,
    };
    let mut numbers: Vec<_> = readings(view).filter_map(long).collect();
    numbers.sort_by_key(|&(value, _)| value);
    let step = |(index, same): (usize, &[(u64, Span)])| {
        let (old, new) = (Value::Integer(same[0].0.into()), index as i64 % 8 + 2);
        let in_inputs = move |header: &mut Header| {
            let values = header.inputs.iter_mut().flat_map(|line| &mut line.values);
            values.filter(|value| **value == old).for_each(|value| *value = Value::Integer(new.into()));
        };
        let literals = same.iter().map(|&(_, span)| Edit::Expr(span, build::int(new)));
        literals.chain([Edit::Header(String::new(), Box::new(in_inputs))]).collect()
    };
    numbers.chunk_by(|left, right| left.0 == right.0).enumerate().map(step).collect()
}
