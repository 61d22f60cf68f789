//! Drops the parameters, the results and the callers of functions.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;

use super::values::{filled, is_plain, is_resource};
use crate::tree::{Edit, Role, Step, View};

/// The function and its prototypes.
fn declarations<'a>(view: &View<'a>, function: &'a Function) -> impl Iterator<Item = &'a Function> {
    let is_prototype = |other: &Function| {
        let is_namesake = other.name.last().name.text == function.name.last().name.text;
        other.body.is_none() && is_namesake && other.parameters.len() == function.parameters.len()
    };
    view.functions().map(|(other, _)| other).filter(move |other| std::ptr::eq(*other, function) || is_prototype(other))
}

/// A parameter that is still used becomes a local.
pub(super) fn parameters(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (function, _) in view.functions().filter(|(function, _)| function.body.is_some()) {
        let calls = view.calls(function);
        for (index, parameter) in function.parameters.iter().enumerate() {
            let arguments = || calls.iter().filter_map(|(_, _, arguments)| arguments.get(index));
            let mut step: Step =
                declarations(view, function).map(|it| Edit::Remove(it.parameters[index].name.span)).collect();
            step.extend(arguments().map(|argument| Edit::Remove(argument.span)));
            if !view.references(&parameter.name).is_empty() {
                let value = arguments()
                    .find(|argument| is_plain(argument))
                    .cloned()
                    .unwrap_or_else(|| filled(&parameter.ty, 0));
                let (ty, name) = (parameter.ty.clone(), parameter.name.clone());
                let local = Stmt::from(Variable { ty, name, initializer: Some(value), ..Variable::default() });
                // The local keeps the parameter's span, and so its uses; `Remove` would take both.
                step.retain(|edit| edit.span() != Some(parameter.name.span));
                let span = parameter.name.span;
                step.insert(
                    0,
                    Edit::function(function, move |function| {
                        function.parameters.retain(|parameter| parameter.name.span != span);
                        function.body.iter_mut().for_each(|body| body.insert(0, local.clone()));
                    }),
                );
            }
            steps.push(step);
        }
    }
    steps
}

/// Makes a function return nothing. What it returned is still computed, and a call that gave a value gives zero.
pub(super) fn results(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (function, _) in view.functions().filter(|(function, _)| function.result.path.as_name() != Some("void")) {
        let Some(body) = &function.body else { continue };
        let extent = body.iter().fold(function.name.span(), |extent, stmt| extent.to(stmt.span));
        let void = |function: &mut Function| (function.result, function.semantic) = (build::ty("void"), None);
        let mut step: Step = declarations(view, function).map(|it| Edit::function(it, void)).collect();
        for stmt in view.stmts.iter().filter(|stmt| extent.contains(stmt.span)) {
            if let StmtKind::Return(Some(value)) = &stmt.kind {
                let kept = (!is_plain(value)).then(|| value.clone().into());
                let leave = (stmt.span.end != extent.end).then(|| StmtKind::Return(None).into());
                step.push(Edit::Stmt(stmt.span, kept.into_iter().chain(leave).collect()));
            }
        }
        steps.push(step);
    }
    steps
}

/// With fewer functions than this, deleting statements gets down a chain of calls as quickly.
const MANY_FUNCTIONS: usize = 16;

/// Makes the entry point do nothing but call one function, which cuts out all the callers between them. Callees come
/// before their callers, so the functions that are tried are those that leave a half, a quarter, an eighth and so on.
pub(super) fn callers(view: &View) -> Vec<Step> {
    let is_free = |(function, role): &(&Function, Role)| {
        matches!(role, Role::Global) && function.body.is_some() && function.template.is_none()
    };
    let functions: Vec<_> = view.functions().filter(is_free).map(|(function, _)| function).collect();
    let Some(entry) =
        functions.iter().position(|function| view.is_entry(function)).filter(|&count| count >= MANY_FUNCTIONS)
    else {
        return Vec::new();
    };
    let distances =
        std::iter::successors(Some(entry / 2), |distance| Some(distance / 2)).take_while(|&distance| distance > 1);
    distances.map(|distance| call_directly(functions[entry], functions[entry - distance])).collect()
}

fn call_directly(entry: &Function, callee: &Function) -> Step {
    let (mut body, mut arguments) = (Vec::<Stmt>::new(), Vec::new());
    for (index, parameter) in callee.parameters.iter().enumerate() {
        let name = format!("argument_{index}");
        let value = (!is_resource(&parameter.ty)).then(|| filled(&parameter.ty, 1));
        body.push(build::variable(parameter.ty.clone(), &name, value).into());
        arguments.push(build::name(name.as_str()));
    }
    let call = build::call(callee.name.clone(), arguments);
    match entry.result.to_string() {
        result if result == "void" => body.push(call.into()),
        result if result == callee.result.to_string() => body.push(StmtKind::Return(Some(call)).into()),
        _ => body.extend([call.into(), StmtKind::Return(Some(filled(&entry.result, 0))).into()]),
    }
    let entry = Function { body: Some(body), ..entry.clone() };
    vec![Edit::About(callee.name.span()), Edit::Items(entry.name.span(), vec![entry.into()])]
}
