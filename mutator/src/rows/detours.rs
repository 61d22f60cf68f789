//! Mutations that keep the meaning: a value takes a longer way to where it went before.

use hlslsmith_hlsl::program::Place;
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind, Modifier, Stmt, StmtKind, UnaryOp, Variable};
use hlslsmith_hlsl::syntax::walk::Visit;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};
use hlslsmith_hlsl::types::{Shape, Space, Type};

use super::declarations::bare;
use crate::editor::{Editor, verbatim};
use crate::survey::{Context, Role, Site};

/// Whether a value of this type can be copied, cast and held in a struct by any compiler.
fn is_plain(editor: &Editor, ty: Type) -> bool {
    let is_other = |ty| !matches!(ty, Type::Numeric(..) | Type::Array(..) | Type::Struct(_));
    let program = editor.survey.shader.program();
    program.is_some_and(|program| !program.types.contains(ty, &is_other) && program.types.stored_scalars(ty) > 0)
}

fn is_free(context: Context) -> bool {
    !context.is_pinned && !context.is_in_template
}

/// Whether evaluating `expr` may change something.
pub(super) fn has_effects(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn expr(&mut self, expr: &Expr) {
            self.0 |= match &expr.kind {
                ExprKind::Assign(..) => true,
                ExprKind::Call(callee, _) => {
                    !matches!(&callee.kind, ExprKind::Path(path) if path.as_name().and_then(numeric_type_name).is_some())
                }
                ExprKind::Unary(op, _) => {
                    !matches!(op, UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement)
                }
                _ => false,
            };
            self.walk_expr(expr);
        }
    }
    let mut finder = Finder(false);
    finder.expr(expr);
    finder.0
}

/// A place of a plain type that `fits`, where it is read as a whole.
pub(super) fn any_read<'a>(
    editor: &mut Editor<'a>,
    fits: impl Fn(&Expr, &Place) -> bool,
) -> Option<(Site<'a, Expr>, &'a Place)> {
    let survey = editor.survey;
    // A constant may stand where only a constant can.
    let is_constant = |expr: &Expr| {
        let is_named = |(it, _): &Site<Variable>| it.modifiers.contains(&Modifier::Const) && mentions(expr, it);
        survey.variables.iter().any(is_named)
    };
    let reads = survey.exprs.iter().filter_map(|&site| Some((site, survey.read(site.0)?)));
    let reads: Vec<_> = reads
        .filter(|&((expr, context), place)| is_free(context) && fits(expr, place) && is_plain(editor, place.ty))
        .collect();
    editor.pick(reads).filter(|((expr, _), _)| !is_constant(expr))
}

/// Whether `variable` is at the root of the place `expr`.
pub(super) fn mentions(expr: &Expr, variable: &Variable) -> bool {
    match &expr.kind {
        ExprKind::Member(object, _) | ExprKind::Index(object, _) => mentions(object, variable),
        _ => super::expressions::names(expr, variable),
    }
}

/// A statement `place = value;` with no other effect.
pub(super) struct Assignment<'a> {
    pub stmt: &'a Stmt,
    pub context: Context,
    pub target: &'a Expr,
    pub place: &'a Place,
    pub value: &'a Expr,
}

pub(super) fn any_assignment<'a>(
    editor: &mut Editor<'a>,
    fits: impl Fn(&Assignment) -> bool,
) -> Option<Assignment<'a>> {
    let survey = editor.survey;
    let all = survey.stmts.iter().filter_map(|&(stmt, context)| {
        let StmtKind::Expr(Expr { kind: ExprKind::Assign(None, target, value), .. }) = &stmt.kind else { return None };
        Some(Assignment { stmt, context, target, place: survey.stored(target)?, value })
    });
    let is_simple = |it: &Assignment| is_free(it.context) && !has_effects(it.target) && !has_effects(it.value);
    let all: Vec<_> = all.filter(|it| is_simple(it) && is_plain(editor, it.place.ty) && fits(it)).collect();
    editor.pick(all)
}

pub(super) fn spelling(editor: &Editor, ty: Type) -> Option<String> {
    Some(editor.survey.shader.program()?.types.name(ty)).filter(|_| !matches!(ty, Type::Array(..)))
}

/// Gives a local, a static or a variable in group memory a type that holds its old one. `declare` takes the new type's
/// name and the old variable, and gives the declaration with the way from the new variable to the old value.
fn enclose(editor: &mut Editor, declare: fn(&str, &Variable) -> (String, &'static str)) -> Option<()> {
    let is_own = |&&(variable, context): &&Site<Variable>| {
        let is_private = match variable.modifiers[..] {
            [] => context.role == Role::Local,
            [Modifier::Static | Modifier::GroupShared] => matches!(context.role, Role::Local | Role::Global),
            _ => false,
        };
        let is_bare = variable.attributes.is_empty() && variable.ty.dimensions.iter().all(Option::is_some);
        is_private
            && is_bare
            && is_free(context)
            && editor.survey.type_of(variable).is_some_and(|ty| is_plain(editor, ty))
    };
    let own: Vec<_> = editor.survey.variables.iter().filter(is_own).collect();
    let &(variable, context) = editor.pick(own)?;
    let uses = editor.survey.uses(variable).filter(|uses| uses.iter().all(|(_, context)| !context.is_pinned))?;
    let name = editor.fresh("Holder");
    let (declaration, access) = declare(&name, variable);
    editor.declare(context, declaration);
    editor.replace_exprs(&Vec::from_iter(uses.iter().map(|&(expr, _)| expr)), |expr| format!("{expr}{access}"));
    let converted = |value: Expr| match value.kind {
        ExprKind::List(_) => value,
        _ => build::cast(variable.ty.clone(), value),
    };
    editor.change_variable(variable, |it| {
        it.ty = build::ty(&name);
        it.initializer = it.initializer.take().map(|value| build::list(vec![converted(value)]));
    });
    Some(())
}

pub(super) fn into_struct(editor: &mut Editor) -> Option<()> {
    enclose(editor, |name, old| (format!("struct {name} {{ {} }};", bare(old, "held")), ".held"))
}

pub(super) fn into_base(editor: &mut Editor) -> Option<()> {
    enclose(editor, |name, old| {
        (format!("struct {name}_ {{ {} }}; struct {name} : {name}_ {{}};", bare(old, "held")), ".held")
    })
}

pub(super) fn into_array(editor: &mut Editor) -> Option<()> {
    enclose(editor, |name, old| (format!("typedef {}", bare(old, &format!("{name}[1]"))), "[0]"))
}

pub(super) fn through_template(editor: &mut Editor) -> Option<()> {
    let ((expr, context), place) = any_read(editor, |_, _| true)?;
    let (name, ty) = (editor.fresh("same"), spelling(editor, place.ty)?);
    let (declaration, call) = match editor.chance(50) {
        true => (format!("template <typename T> T {name}(T value) {{ return value; }}"), name),
        false => (
            format!("template <typename T> struct {name} {{ static T of(T value) {{ return value; }} }};"),
            format!("{name}<{ty} >::of"),
        ),
    };
    editor.declare(context, declaration);
    editor.replace_expr(expr, &format!("{call}(({expr}))"));
    Some(())
}

pub(super) fn through_method(editor: &mut Editor) -> Option<()> {
    let ((expr, context), place) = any_read(editor, |_, _| true)?;
    let (name, ty) = (editor.fresh("Cell"), spelling(editor, place.ty)?);
    let methods = format!("void set({ty} value) {{ this.held = value; }} {ty} get() {{ return held; }}");
    let maker = format!("{name} new{name}({ty} value) {{ {name} cell; cell.set(value); return cell; }}");
    editor.declare(context, format!("struct {name} {{ {ty} held; {methods} }}; {maker}"));
    editor.replace_expr(expr, &format!("new{name}(({expr})).get()"));
    Some(())
}

pub(super) fn through_inout(editor: &mut Editor) -> Option<()> {
    let Assignment { stmt, context, target, place, value } = any_assignment(editor, |_| true)?;
    let (name, ty) = (editor.fresh("store"), spelling(editor, place.ty)?);
    // `inout` reads the place, so it must already have a value.
    let is_initialised = |(it, _): Site<Variable>| it.initializer.is_some() && mentions(target, it);
    let has_value = place.space == Space::StorageBuffer || editor.survey.in_scope(context).any(is_initialised);
    let direction = if has_value && editor.chance(85) { "inout" } else { "out" };
    editor.declare(context, format!("void {name}({direction} {ty} place, {ty} value) {{ place = value; }}"));
    editor.replace_stmt(stmt, &format!("{name}({target}, ({ty})({value}));"));
    Some(())
}

/// Two swizzles, of which the second undoes the first.
pub(super) fn through_swizzle(editor: &mut Editor) -> Option<()> {
    let is_vector = |place: &Place| matches!(place.ty, Type::Numeric(_, Shape::Vector(2..)));
    let (expr, place) = match editor.chance(50) {
        true => any_assignment(editor, |it| is_vector(it.place)).map(|it| (it.target, it.place))?,
        false => any_read(editor, |_, place| is_vector(place)).map(|((expr, _), place)| (expr, place))?,
    };
    let mut order: Vec<usize> = (0..place.ty.numeric()?.1.components() as usize).collect();
    editor.rng.shuffle(&mut order);
    let back = (0..order.len()).filter_map(|component| order.iter().position(|&at| at == component));
    let letter = |at: usize| ['x', 'y', 'z', 'w'][at];
    let [there, back] = [String::from_iter(order.iter().copied().map(letter)), back.map(letter).collect()];
    editor.replace_expr(expr, &format!("({expr}).{there}.{back}"));
    Some(())
}

pub(super) fn through_alias(editor: &mut Editor) -> Option<()> {
    let is_declared = |(variable, context): &&Site<Variable>| is_free(*context) && variable.bit_width.is_none();
    let &(variable, context) = editor.pick(editor.survey.variables.iter().filter(is_declared))?;
    let (name, ty) = (editor.fresh("Alias"), &variable.ty.path);
    let declaration = editor.one_of(&[format!("typedef {ty} {name};"), format!("using {name} = {ty};")]);
    editor.declare(context, declaration);
    editor.change_variable(variable, |variable| variable.ty.path = verbatim(&name));
    Some(())
}

/// Puts a statement in a branch or a loop that runs once.
pub(super) fn control_flow(editor: &mut Editor) -> Option<()> {
    let Assignment { stmt, .. } = any_assignment(editor, |_| true)?;
    let form = editor.one_of(&[
        "do { $ } while (false);",
        "while (true) { $ break; }",
        "for (uint # = 0; # < 2; #++) { if (# == 0) continue; $ }",
        "switch (1) { case 0: break; default: { $ } }",
    ]);
    editor.replace_stmt(stmt, &form.replace('#', &editor.fresh("once")).replace('$', &stmt.to_string()));
    Some(())
}
