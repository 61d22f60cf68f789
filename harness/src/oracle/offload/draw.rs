//! A pipeline with a vertex and a pixel shader. The reference draws it, and each vertex and each pixel becomes one set of
//! inputs. The last pixel is held to the test's results, and each to its part of the render target.

use std::collections::HashSet;

use hlslsmith_hlsl::case::{Case, Header, Home, Line, Object, Value};
use hlslsmith_hlsl::program::{BuiltIn, Interface};
use hlslsmith_hlsl::types::{Scalar, Space};
use hlslsmith_interpreter::Outcome;

use super::bind::{self, Bound};
use super::data::number;
use super::pipeline::{Graphics, Pipeline};
use super::printed::Printed;
use super::raster::{self, Fragment};
use super::{Error, Loaded};

const MOST_PIXELS: u32 = 4096;

fn lacks<T>(what: &str) -> Result<T, Error> {
    Err(Error::Unsupported(format!("our rasteriser lacks {what}")))
}

/// Each with its position among the objects.
fn variables(case: &Case, space: Space) -> impl Iterator<Item = (usize, &Object, Interface)> {
    case.objects.iter().enumerate().filter_map(move |(at, object)| match object.home {
        Home::Global(id) if case.program.globals[id].space == space => {
            Some((at, object, case.program.globals[id].interface?))
        }
        _ => None,
    })
}

/// `TEXCOORD` and 1 for `texcoord1`.
fn semantic(name: &str) -> (String, usize) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.to_ascii_uppercase(), name[stem.len()..].parse().unwrap_or(0))
}

fn scalar_of(case: &Case, object: &Object) -> Scalar {
    case.program.types.innermost(object.ty).numeric().map_or(Scalar::U32, |(scalar, _)| scalar)
}

/// The headers for the vertex shader and for the pixel shader, and the buffers as they end.
pub fn draw([vertex, pixel]: [&Loaded; 2], pipeline: &Pipeline) -> Result<([Vec<Header>; 2], Vec<Printed>), Error> {
    let Some(graphics) = &pipeline.bindings else {
        return Err(Error::Malformed("the pipeline has no `Bindings`".into()));
    };
    let (target, bound) = (pipeline.buffer(&graphics.render_target)?, bind::bind(pixel, pipeline)?);
    let Some(sides) = target.output_props.as_ref().map(|it| [it.width, it.height.unwrap_or(1)]) else {
        return lacks("a render target without sides");
    };
    if sides[0].saturating_mul(sides[1]) > MOST_PIXELS {
        return lacks(&format!("room for more than {MOST_PIXELS} pixels"));
    } else if graphics.topology.as_deref().is_some_and(|it| it != "TriangleList") || graphics.index_buffer.is_some() {
        return lacks("all but plain lists of triangles");
    } else if vertex.case.objects.iter().any(|object| object.writable && matches!(object.home, Home::Descriptor(..))) {
        return lacks("vertex shaders that write to resources");
    }
    let of_vertices = Header { expects: Vec::new(), tolerances: Vec::new(), ..bind::bind(vertex, pipeline)?.header };
    let vertex_headers = vertices(&vertex.case, &of_vertices, pipeline, graphics)?;
    let shaded = vertex_headers.iter().map(|header| vertex.run(header)).collect::<Result<Vec<_>, _>>()?;
    let mut canvas =
        Canvas { pixel, pipeline, graphics, bytes: target.contents()?.swap_remove(0), headers: Vec::new(), last: None };
    canvas.bytes.fill(0);
    let (mut header, mut covered) =
        (Header { expects: Vec::new(), tolerances: Vec::new(), ..bound.header.clone() }, HashSet::new());
    for (triangle, corners) in shaded.as_chunks().0.iter().enumerate() {
        for fragment in fragments(&vertex.case, triangle, corners, sides)? {
            if !covered.insert(fragment.pixel) {
                return lacks("a depth test, for triangles that overlap");
            }
            let own = interpolated(&header, [&vertex.case, &pixel.case], corners, &fragment)?;
            canvas.shade(&mut header, own, (fragment.pixel, sides[0]))?;
        }
    }
    canvas
        .finish(&bound, covered.len() == (sides[0] * sides[1]) as usize)
        .map(|(headers, printed)| ([vertex_headers, headers], printed))
}

fn vertices(case: &Case, base: &Header, pipeline: &Pipeline, graphics: &Graphics) -> Result<Vec<Header>, Error> {
    let Some(name) = &graphics.vertex_buffer else { return lacks("draws without a vertex buffer") };
    let (bytes, attributes) = (pipeline.buffer(name)?.contents()?.swap_remove(0), &graphics.vertex_attributes);
    let stride = attributes.iter().map(|it| it.format.bytes() * usize::from(it.channels)).sum::<usize>().max(1);
    let header = |(index, bytes): (usize, &[u8])| {
        let mut header = base.clone();
        for (_, object, interface) in variables(case, Space::Input) {
            let (scalar, (stem, first)) = (scalar_of(case, object), semantic(&object.name));
            let length = case
                .program
                .types
                .innermost(object.ty)
                .numeric()
                .map_or(1, |(scalar, shape)| hlslsmith_hlsl::library::stage_vector(scalar, shape).0.into());
            let component = |at: usize| {
                let attribute =
                    attributes.iter().find(|it| semantic(&it.name) == (stem.clone(), first + at / length))?;
                let (size, channel) = (attribute.format.bytes(), at % length);
                let absent =
                    if channel == 3 && scalar.is_float() { scalar.nearest(1.0) } else { (channel == 3).into() };
                (size == scalar.bytes() as usize).then_some(())?;
                if channel < attribute.channels.into() {
                    Some(number(bytes.get(attribute.offset as usize + channel * size..)?.get(..size)?))
                } else {
                    Some(absent)
                }
            };
            let bits: Option<Vec<u64>> = match interface {
                Interface::BuiltIn(builtin) => {
                    Some(vec![if builtin == BuiltIn::VertexIndex { index as u64 } else { 0 }])
                }
                Interface::Location { .. } => (0..object.initial.len()).map(component).collect(),
            };
            let Some(bits) = bits else { return lacks(&format!("an attribute that fits `{}`", object.name)) };
            header.inputs.push(case.line(object, &bits));
        }
        Ok(header)
    };
    bytes.chunks_exact(stride).take(MOST_PIXELS as usize).enumerate().map(header).collect()
}

/// The floats of a builtin at each corner.
fn builtin(case: &Case, corners: &[Outcome; 3], wanted: BuiltIn) -> Vec<[f64; 3]> {
    let found = variables(case, Space::Output).filter(|it| it.2 == Interface::BuiltIn(wanted));
    let scalars = found.flat_map(|(at, object, _)| (0..object.initial.len()).map(move |index| (at, index)));
    scalars.map(|(at, index)| corners.each_ref().map(|it| Scalar::F32.real(it.objects[at][index].bits))).collect()
}

fn fragments(case: &Case, triangle: usize, corners: &[Outcome; 3], sides: [u32; 2]) -> Result<Vec<Fragment>, Error> {
    let Ok(position @ [.., w]) = <[[f64; 3]; 4]>::try_from(builtin(case, corners, BuiltIn::Position)) else {
        return lacks("vertices without a position");
    };
    if !w.iter().all(|&w| w > 0.0) {
        return lacks("clipping at the eye");
    }
    let is_culled =
        builtin(case, corners, BuiltIn::CullDistance).iter().any(|it| it.iter().all(|&distance| distance < 0.0));
    let (mut all, planes) = (
        raster::fragments(triangle, [0, 1, 2].map(|at| position.map(|it| it[at])), sides),
        builtin(case, corners, BuiltIn::ClipDistance),
    );
    all.retain(|fragment| !is_culled && planes.iter().all(|&plane| fragment.interpolate(plane, true)[0] >= 0.0));
    Ok(all)
}

/// `base`, with the stage's inputs.
fn interpolated(
    base: &Header,
    [vertex, pixel]: [&Case; 2],
    corners: &[Outcome; 3],
    fragment: &Fragment,
) -> Result<Header, Error> {
    let mut header = base.clone();
    for (_, object, interface) in variables(pixel, Space::Input) {
        let scalar = scalar_of(pixel, object);
        let line = |values: Vec<f64>| {
            pixel.line(object, &Vec::from_iter(values.into_iter().map(|value| scalar.nearest(value))))
        };
        let whole = |number: usize| Line::new(&object.name, vec![Value::Integer(number as i128)]);
        let source = variables(vertex, Space::Output)
            .find(|it| semantic(&it.1.name) == semantic(&object.name) && it.1.initial.len() >= object.initial.len());
        let input = match (interface, source) {
            (Interface::BuiltIn(BuiltIn::FragCoord), _) => {
                line(fragment.position().into_iter().take(object.initial.len()).collect())
            }
            (Interface::BuiltIn(BuiltIn::PrimitiveId), _) => whole(fragment.triangle),
            (Interface::BuiltIn(BuiltIn::FrontFacing), _) => whole(fragment.is_front.into()),
            (Interface::BuiltIn(BuiltIn::SampleMask), _) => whole(1),
            (Interface::BuiltIn(_), None) => whole(0),
            (Interface::Location { .. }, None) => return lacks(&format!("an output that fits `{}`", object.name)),
            (_, Some((at, ..))) => {
                let style = if let Interface::Location { interpolation, .. } = interface {
                    interpolation
                } else {
                    Default::default()
                };
                let scalars =
                    (0..object.initial.len()).map(|index| corners.each_ref().map(|it| it.objects[at][index].bits));
                if style.is_flat || !scalar.is_float() {
                    pixel.line(object, &Vec::from_iter(scalars.map(|corners| corners[0])))
                } else {
                    let values = Vec::from_iter(
                        scalars.map(|bits| fragment.interpolate(bits.map(|it| scalar.real(it)), !style.no_perspective)),
                    );
                    for (lines, next) in header.gradients.iter_mut().zip(1..) {
                        lines.push(line(values.iter().map(|it| it[next] - it[0]).collect()));
                    }
                    line(values.iter().map(|it| it[0]).collect())
                }
            }
        };
        header.inputs.push(input);
    }
    Ok(header)
}

struct Canvas<'a> {
    pixel: &'a Loaded,
    pipeline: &'a Pipeline,
    graphics: &'a Graphics,
    /// Of the render target.
    bytes: Vec<u8>,
    headers: Vec<Header>,
    last: Option<Outcome>,
}

impl Canvas<'_> {
    /// Runs one pixel of a target that is `width` wide, and leaves in `base` what it has written to resources.
    fn shade(&mut self, base: &mut Header, mut header: Header, ([x, y], width): ([u32; 2], u32)) -> Result<(), Error> {
        let (case, target) = (&self.pixel.case, self.pipeline.buffer(&self.graphics.render_target)?);
        let outcome = self.pixel.run(&header)?;
        for (object, finals) in case
            .objects
            .iter()
            .zip(&outcome.objects)
            .filter(|(it, _)| it.writable && matches!(it.home, Home::Descriptor(..)))
        {
            base.inputs.retain(|line| line.name != object.name);
            base.inputs.push(case.line(object, &Vec::from_iter(finals.iter().map(|it| it.bits))));
        }
        let colour = variables(case, Space::Output).find(|it| matches!(it.2, Interface::Location { location: 0, .. }));
        if let Some((at, object, _)) = colour.filter(|_| !outcome.discarded) {
            let (size, channels) = (target.format.bytes(), target.channels.unwrap_or(1) as usize);
            let start = (y * width + x) as usize * channels * size;
            let texel = start..start + channels.min(object.initial.len()) * size;
            let Some(bytes) =
                self.bytes.get_mut(texel.clone()).filter(|_| size == scalar_of(case, object).bytes() as usize)
            else {
                return lacks("a render target of another format than the shader's output");
            };
            bytes
                .chunks_mut(size)
                .zip(&outcome.objects[at])
                .for_each(|(bytes, it)| bytes.copy_from_slice(&it.bits.to_le_bytes()[..size]));
            if let Some((expected, tolerance)) = self.pipeline.result(target)? {
                header.expects.push(case.line(object, &Vec::from_iter(expected[0][texel].chunks(size).map(number))));
                header.tolerances.extend(tolerance.map(|values| Line::new(&object.name, values)));
            }
        }
        self.headers.push(header);
        self.last = Some(outcome);
        Ok(())
    }

    fn finish(mut self, bound: &Bound, is_covered: bool) -> Result<(Vec<Header>, Vec<Printed>), Error> {
        let (Some(header), Some(outcome)) = (self.headers.last_mut(), &self.last) else {
            return lacks("draws that cover no pixel");
        };
        let target = self.pipeline.buffer(&self.graphics.render_target)?;
        bound.has_results(self.pipeline, Some(&target.name))?;
        header.expects.extend_from_slice(&bound.header.expects);
        header.tolerances.extend_from_slice(&bound.header.tolerances);
        let is_blank_where_ours_is = |expected: &[u8]| {
            expected
                .chunks(16)
                .zip(self.bytes.chunks(16))
                .all(|(theirs, ours)| ours.iter().any(|&it| it != 0) || theirs == ours)
        };
        if !is_covered
            && self.pipeline.result(target)?.is_some_and(|(expected, _)| !is_blank_where_ours_is(&expected[0]))
        {
            return lacks("the rule by which the test covers its pixels");
        }
        let mut printed = bound.printed(self.pipeline, outcome)?;
        printed.iter_mut().filter(|it| it.name == target.name).for_each(|it| it.contents = vec![self.bytes.clone()]);
        Ok((self.headers, printed))
    }
}
