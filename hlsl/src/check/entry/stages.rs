//! What each stage asks of an entry point: its attributes, and the meaning of its parameters.

use spirv::ExecutionMode::{self, *};

use super::Written;
use super::ports::{Declared, Leaf, Source};
use crate::check::{Checker, Result, attributes, error, past_limit, unsupported};
use crate::features::Feature;
use crate::library::{Content, Point};
use crate::limits;
use crate::program::{Direction, EntryPoint, FunctionId, Parameter};
use crate::source::Span;
use crate::stage::{Stage, Stages};
use crate::syntax::ast::{self, Modifier};
use crate::types::{Resource, Scalar, Shape, Type};

/// The values of an attribute, each with the mode that it asks for.
type Choices = &'static [(&'static str, Option<ExecutionMode>)];

const DOMAINS: Choices = &[("tri", Some(Triangles)), ("quad", Some(Quads)), ("isoline", Some(Isolines))];
const SPACINGS: Choices = &[
    ("integer", Some(SpacingEqual)),
    ("fractional_even", Some(SpacingFractionalEven)),
    ("fractional_odd", Some(SpacingFractionalOdd)),
];
const PATCH_TOPOLOGIES: Choices = &[
    ("point", Some(PointMode)),
    ("line", None),
    ("triangle_cw", Some(VertexOrderCw)),
    ("triangle_ccw", Some(VertexOrderCcw)),
];
const MESH_TOPOLOGIES: Choices =
    &[("point", Some(OutputPoints)), ("line", Some(OutputLinesEXT)), ("triangle", Some(OutputTrianglesEXT))];

/// Each with its number of vertices.
const PRIMITIVES: [(Modifier, ExecutionMode, u32); 5] = [
    (Modifier::Point, InputPoints, 1),
    (Modifier::Line, InputLines, 2),
    (Modifier::Triangle, Triangles, 3),
    (Modifier::LineAdj, InputLinesAdjacency, 4),
    (Modifier::TriangleAdj, InputTrianglesAdjacency, 6),
];

impl<'a> Checker<'a> {
    /// Fills in the modes of `point`, and gives its inputs and outputs. A patch-constant function joins `roots`.
    pub(super) fn stage_interface(
        &mut self,
        entry: Written<'a>,
        point: &mut EntryPoint,
        roots: &mut Vec<(FunctionId, Stage)>,
    ) -> Result<Vec<Leaf<'a>>> {
        let (stage, syntax, span) = (entry.stage, entry.syntax, entry.syntax.name.span());
        match stage {
            Stage::Compute => {}
            Stage::Vertex | Stage::Pixel if self.options.stage.is_in_library() => {}
            Stage::Vertex => self.uses(Feature::Vertex),
            Stage::Pixel => self.uses(Feature::Pixel),
            Stage::Geometry => self.only_checks(Feature::Geometry, span),
            Stage::Hull => self.only_checks(Feature::Hull, span),
            Stage::Domain => self.only_checks(Feature::Domain, span),
            Stage::Mesh => self.only_checks(Feature::Mesh, span),
            Stage::Amplification => self.only_checks(Feature::Amplification, span),
            _ => return self.ray_entry(entry).map(|()| Vec::new()),
        }
        if let Some(mode) = attributes::find(&syntax.attributes, "vk::spvexecutionmode") {
            let words = self.attribute_numbers(mode)?;
            attributes::add_once(&mut self.requirements.execution_modes, words);
        }
        point.threads = self.threads(entry)?;
        let mut leaves = self.signature_leaves(entry, Point::plain(stage), point)?;
        match stage {
            Stage::Pixel if attributes::find(&syntax.attributes, "earlydepthstencil").is_some() => {
                self.uses(Feature::EarlyDepth);
                point.modes.push((EarlyFragmentTests, None));
            }
            Stage::Geometry => {
                point.modes.push((OutputVertices, Some(self.required_number(entry, "maxvertexcount")?)));
                point.modes.extend(self.number_of(&syntax.attributes, "instance")?.map(|it| (Invocations, Some(it))));
            }
            Stage::Hull if attributes::find(&syntax.attributes, "domain").is_none() => self.doubts.push(span),
            Stage::Hull => {
                for (name, choices) in
                    [("domain", DOMAINS), ("partitioning", SPACINGS), ("outputtopology", PATCH_TOPOLOGIES)]
                {
                    point.modes.extend(chosen(entry, name, choices)?);
                }
                point.modes.push((OutputVertices, Some(self.required_number(entry, "outputcontrolpoints")?)));
                let patch = self.named_entry(attributes::string(required(entry, "patchconstantfunc")?, 0)?)?;
                roots.push((patch.function, stage));
                let points = [Some(Point::PatchIn), Some(Point::PatchOut)];
                let mut own = self.signature_leaves(Written { stage, ..patch }, points, point)?;
                own.iter().for_each(|leaf| self.doubts_if(!self.has_usual_type(leaf), leaf.span));
                // The two functions read the same inputs.
                let is_shared =
                    |leaf: &Leaf| leaves.iter().any(|other| other.is_input() && other.has_semantic_of(leaf));
                own.retain(|leaf| !(leaf.is_input() && is_shared(leaf)));
                leaves.extend(own);
                leaves.sort_by_key(|leaf| !leaf.is_input());
                self.doubts_if(!self.reads_own_points(entry, patch), patch.syntax.name.span());
            }
            Stage::Domain => point.modes.extend(chosen(entry, "domain", DOMAINS)?),
            Stage::Mesh => point.modes.extend(chosen(entry, "outputtopology", MESH_TOPOLOGIES)?),
            _ => {}
        }
        self.doubts_if(!self.has_usual_shape(entry, point, &leaves), Span::default());
        leaves.iter().for_each(|leaf| self.doubts_if(!self.has_usual_type(leaf), leaf.span));
        for (semantic, mode) in [("SV_DepthGreaterEqual", DepthGreater), ("SV_DepthLessEqual", DepthLess)] {
            let is_written = leaves.iter().any(|leaf| leaf.port.semantic.eq_ignore_ascii_case(semantic));
            point.modes.extend(is_written.then_some((mode, None)));
        }
        Ok(leaves)
    }

    fn required_number(&mut self, entry: Written<'a>, name: &str) -> Result<u32> {
        self.attribute_number(required(entry, name)?, 0)
    }

    fn threads(&mut self, Written { syntax, stage, .. }: Written<'a>) -> Result<Option<[u32; 3]>> {
        let attribute = match (attributes::find(&syntax.attributes, "numthreads"), Stages::GROUPED.contains(stage)) {
            (Some(attribute), true) => attribute,
            (None, true) => {
                return error(syntax.name.span(), format!("a {} shader needs `[numthreads(x, y, z)]`", stage.name()));
            }
            (attribute, false) => {
                self.doubts.extend(attribute.map(|it| it.name.span));
                return Ok(None);
            }
        };
        let span = attribute.name.span;
        let Ok(threads @ [(1..), (1..), (1..)]) = <[u32; 3]>::try_from(self.attribute_numbers(attribute)?) else {
            return error(span, "`numthreads` takes three positive numbers");
        };
        let total: u128 = threads.into_iter().map(u128::from).product();
        if total > limits::GROUP_THREADS.into() {
            return past_limit(span, limits::GROUP_THREADS, "threads in a group");
        }

        self.uses_if(total > 1, Feature::Threads);
        Ok(Some(threads))
    }

    /// `plain` has the points of the parameters and the result that are nothing special. The inputs come first.
    fn signature_leaves(
        &mut self,
        entry: Written<'a>,
        plain: [Option<Point>; 2],
        point: &mut EntryPoint,
    ) -> Result<Vec<Leaf<'a>>> {
        let (function, syntax) = (&self.functions[entry.function], entry.syntax);
        let typed = function.parameters.iter().map(|it| (function.locals[it.local].ty, it.direction));
        let mut sources = Vec::from_iter(
            typed
                .zip(&syntax.parameters)
                .enumerate()
                .map(|(at, ((ty, direction), it))| (Source::Parameter(at), Declared::of(it), ty, direction)),
        );
        if function.result != Type::Void {
            sources.insert(0, (Source::Result, Declared::of_result(syntax), function.result, Direction::Out));
        }
        let mut leaves = Vec::new();
        for (source, declared, ty, direction) in sources {
            let special = match source {
                Source::Parameter(at) => self.special_parameter(entry.stage, &syntax.parameters[at], ty, point)?,
                Source::Result => None,
            };
            let (input, output) = ((plain[0], ty, true), (plain[1], ty, false));
            let found = match (special, direction) {
                (Some(data), _) => Vec::from_iter(data.map(|(point, ty)| (Some(point), ty, point.is_input()))),
                (None, Direction::In) => vec![input],
                (None, Direction::Out) => vec![output],
                (None, Direction::InOut) => vec![input, output],
            };
            for (point, ty, is_input) in found {
                self.collect_leaves((entry.stage, point, is_input), source, declared, ty, &mut leaves)?;
            }
        }
        leaves.sort_by_key(|leaf| !leaf.is_input());
        Ok(leaves)
    }

    /// `None` for a plain parameter. Else the point and type of the data in it, unless it has none.
    fn special_parameter(
        &mut self,
        stage: Stage,
        parameter: &ast::Variable,
        ty: Type,
        point: &mut EntryPoint,
    ) -> Result<Option<Option<(Point, Type)>>> {
        let has = |modifier| parameter.modifiers.contains(&modifier);
        let primitive = PRIMITIVES.into_iter().find(|&(modifier, ..)| has(modifier));
        let (element, length) = match ty {
            Type::Array(element, length) => (self.types[element], length),
            Type::Resource(Resource::Object { class, element })
                if class.content == Content::Vertex && stage == Stage::Geometry =>
            {
                let mode = match class.name {
                    "PointStream" => OutputPoints,
                    "LineStream" => OutputLineStrip,
                    _ => OutputTriangleStrip,
                };
                point.modes.push((mode, None));
                return Ok(Some(Some((Point::GeometryOut, self.types[element]))));
            }
            Type::Struct(_) if stage == Stage::Mesh && has(Modifier::Payload) => return Ok(Some(None)),
            _ => return Ok(None),
        };
        let at = match (stage, parameter.ty.path.last().name.text.as_str()) {
            (Stage::Hull, "InputPatch") => Point::HullPointIn,
            (Stage::Hull, "OutputPatch") => return Ok(Some(None)),
            (Stage::Domain, "OutputPatch") => Point::DomainPointIn,
            (Stage::Geometry, _) if let Some((_, mode, vertices)) = primitive => {
                self.doubts_if(length != vertices, parameter.name.span);
                point.modes.push((mode, None));
                Point::GeometryPointIn
            }
            (Stage::Geometry, _) => Point::GeometryPointIn,
            (Stage::Mesh, _) if has(Modifier::Vertices) => {
                point.modes.push((OutputVertices, Some(length)));
                Point::MeshVertexOut
            }
            (Stage::Mesh, _) if has(Modifier::Primitives) => Point::MeshPrimitiveOut,
            (Stage::Mesh, _) if has(Modifier::Indices) => {
                self.doubts_if(
                    !matches!(element, Type::Numeric(Scalar::U32, Shape::Vector(2 | 3))),
                    parameter.name.span,
                );
                point.modes.push((OutputPrimitivesEXT, Some(length)));
                return Ok(Some(None));
            }
            _ => return Ok(None),
        };
        Ok(Some(Some((at, element))))
    }

    fn ray_entry(&mut self, Written { function, syntax, stage }: Written<'a>) -> Result<()> {
        let span = syntax.name.span();
        self.only_checks(Feature::RayTracing, span);
        let wanted: &[Direction] = match stage {
            Stage::AnyHit | Stage::ClosestHit => &[Direction::InOut, Direction::In],
            Stage::Miss | Stage::Callable => &[Direction::InOut],
            _ => &[],
        };
        // Later models want a payload to say who may use each member.
        self.doubts_if(self.options.model > 6, Span::default());
        let function = &self.functions[function];
        let fits = function.result == Type::Void
            && function.parameters.iter().map(|parameter| parameter.direction).eq(wanted.iter().copied())
            && function.parameters.iter().all(|it| matches!(function.locals[it.local].ty, Type::Struct(_)));
        let problem = || error(span, format!("these are not the parameters and result of a {} shader", stage.name()));
        let has_enum =
            |it: &Parameter| self.types.contains(function.locals[it.local].ty, &|ty| matches!(ty, Type::Enum(..)));
        let is_empty = |it: &Parameter| self.extent(function.locals[it.local].ty).scalars == 0;
        self.doubts_if(function.parameters.iter().any(|it| has_enum(it) || is_empty(it)), span);
        if fits { Ok(()) } else { problem() }
    }
}

fn required<'a>(entry: Written<'a>, name: &str) -> Result<&'a ast::Attribute> {
    let problem = || error(entry.syntax.name.span(), format!("a {} shader needs `[{name}]`", entry.stage.name()));
    attributes::find(&entry.syntax.attributes, name).map_or_else(problem, Ok)
}

fn chosen(entry: Written, name: &str, choices: Choices) -> Result<Option<(ExecutionMode, Option<u32>)>> {
    let attribute = required(entry, name)?;
    let value = attributes::string(attribute, 0)?;
    match choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(value)) {
        Some((_, mode)) => Ok(mode.map(|mode| (mode, None))),
        None => unsupported(attribute.name.span, format!("`{value}` in `{name}`")),
    }
}
