//! The stages between the vertex shader and the rasteriser: hull, domain and geometry.

use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::syntax::ast::{Modifier, TemplateArgument, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::data::{Gathered, Item};
use super::{Body, Parts, named, numbered};
use crate::state::Generator;
use crate::types::Num;

/// Each with its numbers of outer and inner factors, and of coordinates.
const DOMAINS: [(&str, u32, u32, u8); 3] = [("tri", 3, 1, 3), ("quad", 4, 2, 2), ("isoline", 2, 0, 2)];

const PRIMITIVES: [(Modifier, u32); 5] = [
    (Modifier::Point, 1),
    (Modifier::Line, 2),
    (Modifier::Triangle, 3),
    (Modifier::LineAdj, 4),
    (Modifier::TriangleAdj, 6),
];

impl Generator {
    fn gather_at(&mut self, point: Point, items: Vec<Item>) -> Gathered {
        let items = self.draw_data(point, items);
        self.gather(items)
    }

    fn patch(&mut self, class: &str, points: &Gathered, length: u32) -> Variable {
        let arguments =
            vec![TemplateArgument::Type(points.ty.clone()), TemplateArgument::Value(build::int(length.into()))];
        build::variable(build::template(class, arguments).into(), &self.fresh("points"), None)
    }

    fn tessellation_factors(&mut self, outer: u32, inner: u32) -> Vec<Item> {
        let outer = self.factors(outer, "SV_TessFactor");
        [outer].into_iter().chain((inner > 0).then(|| self.factors(inner, "SV_InsideTessFactor"))).collect()
    }

    pub(super) fn hull_shader(&mut self, body: Body) {
        let (domain, outer, inner, _) = self.dice.pick(&DOMAINS);
        let [inputs, outputs] =
            [Point::HullPointIn, Point::HullPointOut].map(|point| self.gather_at(point, Vec::new()));
        let [count_in, count_out] = [(); 2].map(|()| self.dice.between(1, 4));
        self.define_entry("patchConstants", |g, parts| {
            for (class, points, length) in [("InputPatch", &inputs, count_in), ("OutputPatch", &outputs, count_out)] {
                if g.dice.chance(65) {
                    let parameter = g.patch(class, points, length);
                    g.add_points(points, parameter, length, parts);
                }
            }
            let values = g.draw_data(Point::PatchIn, Vec::new());
            g.add_loose_inputs(values, parts);
            let factors = g.tessellation_factors(outer, inner);
            let constants = g.gather_at(Point::PatchOut, factors);
            parts.result = Some(g.output_local(&constants));
            // Attributes that its statements ask for belong to the entry point.
            g.module.has_mode = true;
            g.run_body(&mut |g| g.statements(3));
        });
        self.define_entry("main", |g, parts| {
            let topologies: &[&str] =
                if domain == "isoline" { &["point", "line"] } else { &["point", "triangle_cw", "triangle_ccw"] };
            parts.attributes = vec![
                named("domain", domain),
                named("partitioning", g.dice.pick(&["integer", "fractional_even", "fractional_odd"])),
                named("outputtopology", g.dice.pick(topologies)),
                numbered("outputcontrolpoints", &[count_out]),
                named("patchconstantfunc", "patchConstants"),
            ];
            let mut values = g.draw_data(Point::HullIn, Vec::new());
            if values
                .iter()
                .all(|item| item.variable.semantic.as_ref().is_none_or(|it| it.text != "SV_OutputControlPointID"))
            {
                values.push(g.item(Num::uint().into(), "SV_OutputControlPointID"));
            }
            if g.dice.chance(10) {
                g.add_inputs(values, parts)
            } else {
                g.add_loose_inputs(values, parts)
            }
            let parameter = g.patch("InputPatch", &inputs, count_in);
            g.add_points(&inputs, parameter, count_in, parts);
            parts.result = Some(g.output_local(&outputs));
            g.run_body(body);
        });
    }

    pub(super) fn domain_shader(&mut self, parts: &mut Parts, body: Body) {
        let (domain, outer, inner, coordinates) = self.dice.pick(&DOMAINS);
        parts.attributes.push(named("domain", domain));
        let mut items = if self.dice.chance(70) { self.tessellation_factors(outer, inner) } else { Vec::new() };
        items.push(self.item(Num::full(Scalar::F32, Shape::Vector(coordinates)).into(), "SV_DomainLocation"));
        let items = self.draw_data(Point::DomainIn, items);
        self.add_inputs(items, parts);
        let (points, length) = (self.gather_at(Point::DomainPointIn, Vec::new()), self.dice.between(1, 4));
        let parameter = self.patch("OutputPatch", &points, length);
        self.add_points(&points, parameter, length, parts);
        let outputs = self.draw_data(Point::DomainOut, Vec::new());
        self.add_outputs(outputs, parts);
        self.run_body(body);
    }

    pub(super) fn geometry_shader(&mut self, parts: &mut Parts, body: Body) {
        parts.attributes.push(numbered("maxvertexcount", &[self.dice.between(2, 6)]));
        if self.dice.chance(30) {
            parts.attributes.push(numbered("instance", &[self.dice.between(1, 4)]));
        }
        let values = self.draw_data(Point::GeometryIn, Vec::new());
        self.add_inputs(values, parts);
        let ((primitive, length), points) =
            (self.dice.pick(&PRIMITIVES), self.gather_at(Point::GeometryPointIn, Vec::new()));
        let parameter = build::variable(build::array(points.ty.clone(), length), &self.fresh("points"), None);
        self.add_points(&points, Variable { modifiers: vec![primitive], ..parameter }, length, parts);

        let outputs = self.gather_at(Point::GeometryOut, Vec::new());
        let class = self.dice.pick(&["PointStream", "LineStream", "TriangleStream"]);
        let stream = build::template(class, vec![TemplateArgument::Type(outputs.ty.clone())]);
        parts
            .parameters
            .push(Variable { modifiers: vec![Modifier::InOut], ..build::variable(stream.into(), "stream", None) });
        let vertex = self.output_local(&outputs);
        let append = build::method_call(build::name("stream"), "Append", vec![build::name(vertex.name.text.as_str())]);
        self.emit(append.clone());
        self.run_body(body);
        self.emit(append);
        if self.dice.chance(50) {
            self.emit(build::method_call(build::name("stream"), "RestartStrip", Vec::new()));
        }
    }
}
