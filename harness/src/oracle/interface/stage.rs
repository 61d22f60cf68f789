//! Each entry point's stage, execution modes, inputs and outputs.

use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::program::{EntryPoint, Interpolation, Port, Program, Slot};
use hlslsmith_hlsl::stage::Stage;
use hlslsmith_spirv::interface::{Entry, Interface, Variable};
use hlslsmith_spirv::words::{Decoration, ExecutionMode, ExecutionModel, StorageClass};

use super::inline_stores::InlineStores;
use super::{Checked, Named, fault, fits_any};
use crate::model::Lapse;
use crate::target::dialect::Dialect;

pub(super) fn check(interface: &Interface, program: &Program, dialect: &Dialect, follows_rule: bool) -> Checked {
    for entry in interface.entries() {
        // A flag can rename the only entry point.
        let is_meant = |point: &&EntryPoint| point.name == entry.name || !program.options.stage.is_in_library();
        fits_any(program.entry_points.iter().filter(is_meant), |point| {
            check_modes(&entry, point, program)?;

            let mut variables = entry.variables.iter().filter(|variable| !variable.is_struct());
            variables.try_for_each(|&variable| check_variable(variable, program, point, follows_rule, dialect))
        })?;
    }
    Ok(())
}

fn models(stage: Stage) -> &'static [ExecutionModel] {
    use ExecutionModel::*;
    match stage {
        Stage::Compute => &[GLCompute],
        Stage::Vertex => &[Vertex],
        Stage::Pixel => &[Fragment],
        Stage::Geometry => &[Geometry],
        Stage::Hull => &[TessellationControl],
        Stage::Domain => &[TessellationEvaluation],
        Stage::Mesh => &[MeshEXT, MeshNV],
        Stage::Amplification => &[TaskEXT, TaskNV],
        Stage::RayGeneration => &[RayGenerationKHR],
        Stage::Intersection => &[IntersectionKHR],
        Stage::AnyHit => &[AnyHitKHR],
        Stage::ClosestHit => &[ClosestHitKHR],
        Stage::Miss => &[MissKHR],
        Stage::Callable => &[CallableKHR],
        Stage::Library => &[],
    }
}

fn check_modes(entry: &Entry, point: &EntryPoint, program: &Program) -> Checked {
    let name = &point.name;
    if !entry.model.is_some_and(|model| models(point.stage).contains(&model)) {
        return fault(
            Lapse::Wrong("execution model"),
            None,
            format!("`{name}` is not a {} shader", point.stage.name()),
        );
    } else if let Some((wanted, found)) = point.threads.zip(entry.local_size).filter(|(wanted, found)| wanted != found)
    {
        return fault(
            Lapse::Wrong("LocalSize"),
            None,
            format!("`{name}` has a workgroup of {found:?}, not {wanted:?}"),
        );
    }
    let written = |words: &Vec<u32>| Some((ExecutionMode::from_u32(*words.first()?)?, words.get(1).copied()));
    let inline =
        program.requirements.execution_modes.iter().filter(|_| program.entry_points.len() == 1).filter_map(written);
    for (mode, operand) in point.modes.iter().copied().chain(inline) {
        let is_it =
            |&(found, value): &(ExecutionMode, u32)| found == mode && operand.is_none_or(|wanted| wanted == value);
        // One invocation is the default.
        if !entry.modes.iter().any(is_it) && (mode, operand) != (ExecutionMode::Invocations, Some(1)) {
            let operand = operand.map(|operand| format!(" {operand}")).unwrap_or_default();
            return fault(
                Lapse::Missing("an execution mode"),
                None,
                format!("`{name}` lacks the execution mode {mode:?}{operand}"),
            );
        }
    }
    Ok(())
}

fn check_variable(
    variable: Variable,
    program: &Program,
    point: &EntryPoint,
    follows_rule: bool,
    dialect: &Dialect,
) -> Checked {
    let is_input = variable.class() == Some(StorageClass::Input);
    let ports = || point.ports.iter().filter(|port| port.point.is_input() == is_input);
    if let Some(builtin) = variable.decoration(Decoration::BuiltIn) {
        let is_it = |port: &&Port| matches!(port.slot, Slot::BuiltIn(own) if own as u32 == builtin);
        return fits_any(ports().filter(is_it), |port| {
            check_precision(Named { variable, name: &port.semantic }, port, program)
        });
    }
    let Some(found) = variable.decoration(Decoration::Location) else { return Ok(()) };
    let location = |port: &Port| match port.slot {
        Slot::Location { location, is_written, .. } => Some(location.filter(|_| is_written || follows_rule)),
        Slot::BuiltIn(_) => None,
    };
    // DXC and our own compiler name a variable after its semantic.
    let name = variable.name();
    let semantic = name.split_once(".var.").map(|(_, semantic)| semantic);
    let located = || ports().filter(|port| location(port).is_some());
    let mut candidates: Vec<&Port> = located()
        .filter(|port| {
            !port.is_inherited && semantic.or((!dialect.own_bindings).then_some(&name)) == Some(&port.semantic)
        })
        .collect();
    if candidates.is_empty() && located().all(|port| location(port) != Some(None)) {
        candidates.extend(located().filter(|port| location(port) == Some(Some(found))));
        // Inline SPIR-V can declare more, and another compiler may split a matrix or an array.
        if candidates.is_empty() && follows_rule && (semantic.is_some() || name.is_empty()) {
            let direction = if is_input { "input" } else { "output" };
            let detail = format!("the module has an {direction} at location {found}, where the source has none");
            return fault(Lapse::Wrong("Location"), Some(variable.index()), detail);
        }
    }
    fits_any(candidates, |port| {
        let named = Named { variable, name: &port.semantic };
        location(port).flatten().map_or(Ok(()), |wanted| named.has_number(Decoration::Location, "Location", wanted))?;
        check_qualifiers(named, port)?;
        check_precision(named, port, program)
    })
}

fn check_qualifiers(named: Named, port: &Port) -> Checked {
    if let Slot::Location { index: index @ 1.., .. } = port.slot {
        named.has_number(Decoration::Index, "Index", index)?;
    }
    named.has_if(Decoration::Patch, "Patch", matches!(port.point, Point::PatchOut | Point::DomainIn))?;
    if !port.point.is_input() {
        return named.has_if(Decoration::PerPrimitiveEXT, "PerPrimitiveEXT", port.point == Point::MeshPrimitiveOut);
    } else if port.point != Point::PixelIn || named.variable.decoration(Decoration::PerVertexKHR).is_some() {
        return Ok(());
    }
    let Interpolation { is_flat, no_perspective, at_centroid, at_sample } = port.interpolation;
    named.has_if(Decoration::Flat, "Flat", is_flat)?;
    if !is_flat {
        named.has_if(Decoration::NoPerspective, "NoPerspective", no_perspective)?;
        named.has_if(Decoration::Sample, "Sample", at_sample)?;
    }
    // A sample lies inside the primitive anyway.
    if is_flat || at_sample { Ok(()) } else { named.has_if(Decoration::Centroid, "Centroid", at_centroid) }
}

fn check_precision(named: Named, port: &Port, program: &Program) -> Checked {
    if port.is_precise && !port.point.is_input() && !InlineStores::of(program).may_feed_outputs() {
        named.is_fed_precisely()
    } else {
        Ok(())
    }
}
