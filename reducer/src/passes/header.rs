//! Shrinks the header: fewer groups, flags, regions and inputs, and the default stage.

use hlslsmith_hlsl::case::{Header, Value};
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::syntax::ast::Function;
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
    for name in header.sizes.iter().map(|line| line.name.clone()) {
        steps.push(step(name.clone(), move |header| header.sizes.retain(|line| line.name != name)));
    }
    for name in header.inputs.iter().map(|line| line.name.clone()) {
        steps.push(step(name.clone(), move |header| header.inputs.retain(|line| line.name != name)));
    }
    steps
}

/// Makes a vertex or pixel shader a compute shader. Else its stage would pass for a part of the bug.
pub(super) fn compute_stage(view: &View) -> Vec<Step> {
    let is_staged = view.draft.is_checked() && view.draft.header.stage.is_some_and(|stage| stage != Stage::Compute);
    let entries = view.functions().filter(|(function, _)| is_staged && view.is_entry(function));
    let one_thread =
        |entry: &mut Function| entry.attributes.push(build::attribute("numthreads", vec![build::int(1); 3]));
    let unstage = || Edit::Header("stage".into(), Box::new(|header| header.stage = None));
    entries.map(|(entry, _)| vec![Edit::function(entry, one_thread), unstage()]).collect()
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
