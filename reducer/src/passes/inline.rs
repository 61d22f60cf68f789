//! Puts the body of a function where it is called, and the arguments of a template where its parameters are.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::syntax::walk::VisitMut;

use super::values::is_plain;
use crate::tree::{Edit, Role, Step, Symbols, View, item_span, substitute};

/// Inlining a function at more calls than this makes nothing smaller.
const MOST_CALLS: usize = 4;

pub(super) fn calls(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (function, role) in view.functions().filter(|(function, _)| function.body.is_some()) {
        let owner = if let Role::Member(owner) = role { Some(owner) } else { None };
        let calls = view.calls(function);
        if (1..=MOST_CALLS).contains(&calls.len()) {
            let edits: Option<Vec<Step>> = calls.into_iter().map(|call| inline(view, function, owner, call)).collect();
            let removal = Edit::Remove(function.name.span());
            steps.extend(edits.map(|edits| [removal].into_iter().chain(edits.into_iter().flatten()).collect::<Step>()));
        }
    }
    steps
}

fn inline(
    view: &View,
    function: &Function,
    owner: Option<&Struct>,
    (call, callee, arguments): (&Expr, &Expr, &[Expr]),
) -> Option<Step> {
    let object = if let ExprKind::Member(object, _) = &callee.kind { Some(&**object) } else { None };
    let mut body = bound_body(view, function, owner.zip(object), arguments)?;
    let result = match body.pop_if(|last| matches!(last.kind, StmtKind::Return(_))) {
        Some(Stmt { kind: StmtKind::Return(value), .. }) => value,
        _ => None,
    };
    match (view.home_of(call), result) {
        (Some(Stmt { kind: StmtKind::Expr(whole), span, .. }), result) if whole.span == call.span => {
            body.extend(result.filter(|value| !is_plain(value)).map(Stmt::from));
            Some(vec![Edit::Stmt(*span, body)])
        }
        (_, Some(result)) if body.is_empty() => Some(vec![Edit::Expr(call.span, result)]),
        (Some(home), Some(result)) => {
            body.push(home.clone());
            Some(vec![Edit::Stmt(home.span, body), Edit::Expr(call.span, result)])
        }
        _ => None,
    }
}

/// The body in terms of the caller's arguments and object.
fn bound_body(
    view: &View,
    function: &Function,
    this: Option<(&Struct, &Expr)>,
    arguments: &[Expr],
) -> Option<Vec<Stmt>> {
    let (mut copies, mut bound) = (Vec::new(), Vec::new());
    for (index, parameter) in function.parameters.iter().enumerate() {
        let argument = arguments.get(index).or(parameter.initializer.as_ref())?;
        let is_output = parameter.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Out | Modifier::InOut));
        let references = view.references(&parameter.name);
        let needs_home = |reference: &&Expr| {
            view.is_written(reference) || (is_plain(argument) && view.access_of(reference).is_some())
        };
        if !is_output && references.iter().any(needs_home) {
            let (ty, name) = (parameter.ty.clone(), parameter.name.clone());
            copies.push(Stmt::from(Variable { ty, name, initializer: Some(argument.clone()), ..Variable::default() }));
        } else {
            bound.extend(references.iter().map(|reference| (reference.span, argument)));
        }
    }
    let replace = |expr: &Expr| match (&expr.kind, this) {
        (ExprKind::This, Some((_, object))) => Some(object.clone()),
        (ExprKind::Path(path), Some((owner, object))) if view.symbols.local(&path.last().name).is_none() => {
            has_member(view, owner, &path.last().name.text).then(|| build::member(object.clone(), path.clone()))
        }
        _ => bound.iter().find(|(span, _)| *span == expr.span).map(|(_, argument)| (*argument).clone()),
    };
    let body = function.body.as_ref()?;
    copies.extend(substitute(body, &replace));
    let extent = body.iter().fold(function.name.span(), |extent, stmt| extent.to(stmt.span));
    LocalRenamer { symbols: view.symbols, extent }.block(&mut copies);
    Some(copies)
}

fn has_member(view: &View, owner: &Struct, name: &str) -> bool {
    let bases = std::iter::successors(Some(owner), |derived| view.struct_named(&derived.base.as_ref()?.path));
    let mut members = bases.take(view.items.len()).flat_map(|item| &item.members).flatten();
    members
        .any(|member| matches!(member, Item::Variable(_) | Item::Function(_)) && view.text(item_span(member)) == name)
}

/// Keeps the callee's locals apart from the caller's.
struct LocalRenamer<'a> {
    symbols: &'a Symbols,
    extent: Span,
}

impl VisitMut for LocalRenamer<'_> {
    fn name(&mut self, name: &mut Name) {
        if self.extent.contains(name.span) && self.symbols.local(name).is_some() {
            name.text += &format!("_{}", self.extent.start);
        }
    }
}

/// Moves a method out of its struct, which works if it does not need its object.
pub(super) fn free_methods(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (method, role) in view.functions() {
        let Role::Member(owner) = role else { continue };
        let name = method.name.last().name.text.as_str();
        let free = Function { name: name.into(), modifiers: Vec::new(), is_const: false, ..method.clone() };
        let mut step = vec![
            Edit::Remove(method.name.span()),
            Edit::Items(owner.name.span, vec![free.into(), owner.clone().into()]),
        ];
        for reference in view.references(&method.name.last().name) {
            if let ExprKind::Path(path) | ExprKind::Member(_, path) = &reference.kind {
                step.push(Edit::Expr(reference.span, build::name(path.last().clone())));
            }
        }
        steps.push(step);
    }
    steps
}

/// Makes a template the instance that its first use asks for.
pub(super) fn templates(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (position, (item, _)) in view.items.iter().enumerate() {
        let (Some(parameters), name) = (match item {
            Item::Function(function) => (&function.template, &function.name.last().name),
            Item::Struct(item) => (&item.template, &item.name),
            Item::Alias(alias) => (&alias.template, &alias.name),
            _ => continue,
        }) else {
            continue;
        };
        let members = view
            .references(name)
            .iter()
            .filter_map(|it| if let ExprKind::Member(_, path) = &it.kind { Some(path) } else { None });
        let segments = view.paths.iter().copied().chain(members).flat_map(|path| &path.segments);
        let uses: Vec<&Segment> = segments.filter(|segment| segment.name.text == name.text).collect();
        let mut step: Step = vec![Edit::Item(item_span(item), Box::new(drop_template))];
        step.extend(uses.iter().map(|segment| Edit::Arguments(segment.name.span)));
        for (index, parameter) in parameters.iter().enumerate() {
            let given = uses.iter().find_map(|segment| segment.arguments.as_ref()?.get(index));
            let argument =
                given.or(parameter.default.as_ref()).cloned().unwrap_or_else(|| deduced(view, item, parameter));
            step.extend(bind(view, position, parameter, &argument));
        }
        steps.push(step);
    }
    steps
}

fn drop_template(item: &mut Item) {
    match item {
        Item::Function(function) => (function.template, function.name.last_mut().arguments) = (None, None),
        Item::Struct(item) => (item.template, item.specialization) = (None, None),
        Item::Alias(alias) => alias.template = None,
        _ => {}
    }
}

/// The type of the first argument that is passed for a bare `T`; else a guess.
fn deduced(view: &View, item: &Item, parameter: &TemplateParameter) -> TemplateArgument {
    let from_call = || {
        let Item::Function(function) = item else { return None };
        let index = function.parameters.iter().position(|it| it.ty.path.as_name() == Some(&parameter.name.text))?;
        let (ty, types) = view.type_of(view.calls(function).first()?.2.get(index)?)?;
        Some(types.name(if function.parameters[index].ty.dimensions.is_empty() { ty } else { types.innermost(ty) }))
    };
    let name = from_call().unwrap_or_else(|| "int".into());
    let mut parts = name.split(['[', ']']).filter(|part| !part.is_empty());
    let path = Path::from(parts.next().unwrap_or("int"));
    let dimensions = parts.map(|length| length.parse().ok().map(build::int)).collect();
    if parameter.ty.is_some() {
        TemplateArgument::Value(build::int(1))
    } else {
        TemplateArgument::Type(TypeName { path, dimensions })
    }
}

/// Replaces the uses of a parameter of the item at `position`, which end where the name is next declared.
fn bind(view: &View, position: usize, parameter: &TemplateParameter, argument: &TemplateArgument) -> Vec<Edit> {
    let redeclaration = |(item, _): &(&Item, Role)| {
        let template = match item {
            Item::Function(function) => &function.template,
            Item::Struct(item) => &item.template,
            Item::Alias(alias) => &alias.template,
            _ => return None,
        };
        template
            .iter()
            .flatten()
            .find(|other| other.name.text == parameter.name.text)
            .map(|other| other.name.span.start)
    };
    let scope = Span {
        start: parameter.name.span.end,
        end: view.items[position + 1..].iter().find_map(redeclaration).unwrap_or(u32::MAX),
    };
    let uses = view.uses(&parameter.name).map(Path::span).filter(|span| scope.contains(*span));
    let edit = |span| match argument {
        TemplateArgument::Type(ty) => Edit::Path(span, ty.clone()),
        TemplateArgument::Value(value) => Edit::Expr(span, value.clone()),
    };
    uses.map(edit).collect()
}
