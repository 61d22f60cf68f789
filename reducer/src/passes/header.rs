//! Shrinks the header: fewer groups, flags, regions and inputs, and the default stage.

use hlslsmith_hlsl::case::{Header, Value};
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::syntax::ast::{Attribute, Expr, ExprKind, Function, Literal, Stmt, StmtKind};
use hlslsmith_hlsl::syntax::build;

use crate::draft::Draft;
use crate::tree::{Edit, Step, View};

fn step(subject: impl Into<String>, change: impl Fn(&mut Header) + 'static) -> Step {
    vec![Edit::Header(subject.into(), Box::new(change))]
}

pub(super) fn settings(draft: &Draft) -> Vec<Step> {
    let header = &draft.header;
    let mut steps: Vec<Step> = draft.includes.iter().map(|line| vec![Edit::Include(line.clone())]).collect();
    if let Some(groups) = header.dispatch {
        steps.push(step("dispatch", |header| header.dispatch = None));
        for (axis, count) in
            (0..3).flat_map(|axis| [(axis, 1), (axis, 2)]).filter(|&(axis, count)| groups[axis] > count)
        {
            steps.push(step("dispatch", move |header| {
                header.dispatch.iter_mut().for_each(|it| it[axis] = it[axis].min(count))
            }));
        }
    }
    steps.extend((header.stage == Some(Stage::Compute)).then(|| step("stage", |header| header.stage = None)));
    // A flag goes with the values after it.
    for flag in header.flags.chunk_by(|_, word| !word.starts_with('-')).map(<[String]>::to_vec) {
        steps.push(step(flag.join(" "), move |header| {
            let others = header.flags.chunk_by(|_, word| !word.starts_with('-')).filter(|other| *other != flag);
            header.flags = others.flatten().cloned().collect();
        }));
    }
    for name in header.regions.iter().map(|region| region.name.clone()) {
        steps.push(step(name.clone(), move |header| header.regions.retain(|region| region.name != name)));
    }
    steps.extend(header.allows_undefined.then(|| step("allow undefined", |header| header.allows_undefined = false)));
    steps.extend(header.wave.map(|_| step("wave", |header| header.wave = None)));
    for name in header.samplers.iter().map(|line| line.name.clone()) {
        steps.push(step(name.clone(), move |header| header.samplers.retain(|line| line.name != name)));
    }
    // `expect` lines are made anew for each candidate.
    for (list, (_, lines)) in
        header.lists().into_iter().enumerate().filter(|(_, (key, _))| !matches!(*key, "expect" | "tolerance"))
    {
        for name in lines.iter().map(|line| line.name.clone()) {
            steps.push(step(name.clone(), move |header| header.lists_mut()[list].retain(|line| line.name != name)));
        }
    }
    steps
}

/// Makes a shader of another stage a compute shader. Else its stage would pass for a part of the bug.
pub(super) fn compute_stage(view: &View) -> Vec<Step> {
    let is_staged = view.draft.is_checked() && view.draft.header.stage.is_some_and(|stage| stage != Stage::Compute);
    let mut steps = Vec::new();
    for (entry, _) in view.functions().filter(|(function, _)| is_staged && view.is_entry(function)) {
        let is_patch = |attribute: &&Attribute| attribute.name.text == "patchconstantfunc";
        let patch =
            entry.attributes.iter().find(is_patch).and_then(|attribute| match &attribute.arguments.first()?.kind {
                ExprKind::Literal(Literal::String(name)) => Some(build::call(name.as_str(), Vec::new())),
                _ => None,
            });
        for call in [None].into_iter().chain(patch.map(Some)) {
            steps.push(vec![
                Edit::function(entry, move |it| make_compute(it, call.clone())),
                step("stage", unstage).remove(0),
            ]);
        }
    }
    steps
}

/// The entry point loses its inputs and outputs, and makes `call` first.
fn make_compute(entry: &mut Function, call: Option<Expr>) {
    entry.attributes.retain(|attribute| attribute.name.text.starts_with("vk::ext_"));
    entry.attributes.push(build::attribute("numthreads", vec![build::int(1); 3]));
    (entry.result, entry.semantic, entry.parameters) = (build::ty("void"), None, Vec::new());
    let body = entry.body.get_or_insert_default();
    if let Some(Stmt { kind: StmtKind::Return(value), .. }) =
        body.pop_if(|last| matches!(last.kind, StmtKind::Return(_)))
    {
        body.extend(value.map(Stmt::from));
    }
    body.splice(0..0, call.map(Stmt::from));
}

fn unstage(header: &mut Header) {
    header.stage = Some(Stage::Compute);
    if let Some(profile) = header.flags.iter_mut().skip_while(|word| *word != "-T").nth(1) {
        *profile = format!("{}_{}", Stage::Compute.prefix(), profile.split_once('_').unwrap_or_default().1);
    }
}

/// Makes each input 0, or else a small number that tells it from its neighbours.
pub(super) fn inputs(draft: &Draft) -> Vec<Step> {
    let mut steps = Vec::new();
    for (line, input) in draft.header.inputs.iter().enumerate().filter(|_| draft.case.is_some()) {
        for (index, value) in input.values.iter().enumerate() {
            let subject = format!("{} {index}", input.name);
            let set = |new: i128| {
                move |header: &mut Header| {
                    let value = &mut header.inputs[line].values[index];
                    if *value != Value::Integer(0) {
                        *value = Value::Integer(new);
                    }
                }
            };
            if !matches!(value, Value::Integer(0) | Value::Float(0.0)) {
                steps.push(step(subject.clone(), set(0)));
                steps.extend((value.to_string().len() > 2).then(|| step(subject, set(index as i128 % 9 + 1))));
            }
        }
    }
    steps
}
