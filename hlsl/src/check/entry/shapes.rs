//! What Direct3D demands of the inputs and outputs of the other stages. DXC checks most of this only in DXIL.

use spirv::ExecutionMode::{self, *};

use super::Written;
use super::ports::Leaf;
use crate::check::builtins::BuiltinUse;
use crate::check::{Checker, numeric_type};
use crate::library::{Point, SEMANTICS};
use crate::program::{BuiltIn, EntryPoint, Slot};
use crate::stage::Stage;
use crate::types::{Scalar, Type};

/// Each domain, with its numbers of outer factors, inner factors and coordinates.
const DOMAINS: [(ExecutionMode, [u32; 3]); 3] = [(Triangles, [3, 1, 3]), (Quads, [4, 2, 2]), (Isolines, [2, 0, 2])];
const MOST_CONTROL_POINTS: u32 = 32;

pub(super) fn may_have_quads(point: &EntryPoint) -> bool {
    match point.threads {
        Some([x, 1, 1]) => x % 4 == 0,
        Some([x, y, _]) => x % 2 == 0 && y % 2 == 0,
        None => point.stage == Stage::Pixel,
    }
}

impl Checker<'_> {
    pub(super) fn has_usual_shape(&self, entry: Written, point: &EntryPoint, leaves: &[Leaf]) -> bool {
        let operand =
            |wanted| point.modes.iter().find(|(mode, _)| *mode == wanted).map(|(_, operand)| operand.unwrap_or(0));
        let has = |at| leaves.iter().any(|leaf| leaf.port.point == at);
        let find = |builtin| leaves.iter().find(|leaf| leaf.port.slot == Slot::BuiltIn(builtin));
        let is_floats = |leaf: &&Leaf| matches!(self.types.innermost(leaf.ty), Type::Numeric(Scalar::F32, _));
        let counts = [BuiltIn::TessLevelOuter, BuiltIn::TessLevelInner, BuiltIn::TessCoord].map(|builtin| {
            find(builtin).map_or(Some(0), |leaf| Some(leaf).filter(is_floats).map(|it| self.extent(it.ty).scalars))
        });
        let wanted = DOMAINS.into_iter().find(|&(mode, _)| operand(mode).is_some()).unwrap_or(DOMAINS[0]).1.map(Some);
        match entry.stage {
            Stage::Hull => {
                let has_points =
                    operand(OutputVertices).is_some_and(|count| (1..=MOST_CONTROL_POINTS).contains(&count));
                let is_of_lines = operand(Isolines).is_some();
                let makes_triangles = operand(VertexOrderCw).or(operand(VertexOrderCcw)).is_some();
                counts[..2] == wanted[..2]
                    && (operand(PointMode).is_some() || is_of_lines != makes_triangles)
                    && has_points
                    && has(Point::HullPointOut)
                    && find(BuiltIn::InvocationId).is_some()
            }
            Stage::Domain => counts.iter().zip(wanted).all(|(&count, wanted)| count == Some(0) || count == wanted),
            Stage::Geometry => {
                has(Point::GeometryOut) && has(Point::GeometryPointIn) && operand(OutputVertices) > Some(0)
            }
            Stage::Mesh => self.mesh_counts.is_some_and(|counts| {
                let has_room = |(mode, count)| operand(mode).is_some_and(|most| count <= i128::from(most));
                has(Point::MeshVertexOut) && [OutputVertices, OutputPrimitivesEXT].into_iter().zip(counts).all(has_room)
            }),
            _ => true,
        }
    }

    pub(super) fn has_usual_type(&self, leaf: &Leaf) -> bool {
        let name = super::ports::split(&leaf.port.semantic).0;
        let row =
            SEMANTICS.iter().find(|row| row.points.contains(&leaf.port.point) && row.name.eq_ignore_ascii_case(&name));
        if let (None, Slot::BuiltIn(builtin)) = (row, leaf.port.slot) {
            let used = BuiltinUse { builtin, space: leaf.space(), name: &leaf.port.semantic, span: leaf.span };
            return matches!(self.builtin_type_error(used, leaf.ty), Ok(None));
        }
        let is_it = |name: &&str| numeric_type(name, self.options) == Some(leaf.ty);
        row.is_none_or(|row| row.types.is_empty() || row.types.iter().any(is_it))
    }

    /// Whether the `OutputPatch` of a patch-constant function, if it has one, holds what the hull shader makes.
    pub(super) fn reads_own_points(&self, hull: Written, patch: Written) -> bool {
        let function = &self.functions[patch.function];
        let parameters = function.parameters.iter().zip(&patch.syntax.parameters);
        let mut patches = parameters.filter(|(_, syntax)| syntax.ty.path.last().name.text == "OutputPatch");
        patches.all(|(parameter, _)| {
            self.types.innermost(function.locals[parameter.local].ty) == self.functions[hull.function].result
        })
    }
}
