//! Pixel shaders: their targets and modes, and inputs that are evaluated anew.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::syntax::ast::Modifier;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Scalar;

use super::{Body, Parts, numbered};
use crate::expr::Value;
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, vector_or_scalar};

/// The attributes that ask for an execution mode.
const MODES: &[&str] = &[
    "vk::post_depth_coverage",
    "vk::early_and_late_tests",
    "vk::depth_unchanged",
    "vk::stencil_ref_unchanged_front",
    "vk::stencil_ref_greater_equal_back",
    "vk::stencil_ref_less_equal_front",
];

impl Generator {
    pub(super) fn pixel_shader(&mut self, parts: &mut Parts, body: Body) {
        let mut evaluated = Vec::new();
        if self.wants(Feature::OtherIntrinsic, 50) {
            let num = Num::full(Scalar::F32, vector_or_scalar(self.dice.between(1, 4)));
            evaluated.push(self.item(num.into(), "EVALUATED"));
        }
        let mut inputs = self.draw_data(Point::PixelIn, evaluated.clone());
        if let Some(mut item) = evaluated.pop() {
            inputs.retain(|other| other.variable.name != item.variable.name);
            let (num, input) = (item.ty.num().expect("it is a number"), build::name(item.variable.name.text.as_str()));
            let small = |g: &mut Self, ty| g.value(Num::named(ty).within(Range::up_to(3)), 0).expr;
            let (name, more) = match self.dice.below(4) {
                0 => ("EvaluateAttributeCentroid", None),
                1 => ("EvaluateAttributeAtSample", Some(small(self, "uint"))),
                2 => ("EvaluateAttributeSnapped", Some(small(self, "int2"))),
                _ => {
                    item.variable.modifiers.push(Modifier::NoInterpolation);
                    ("GetAttributeAtVertex", Some(build::uint(self.dice.below(3))))
                }
            };
            if name != "GetAttributeAtVertex" || self.has(Feature::Interpolation) {
                self.keep(Value { expr: build::call(name, [input].into_iter().chain(more).collect()), num });
                parts.parameters.push(item.variable);
            }
        }
        self.add_inputs(inputs, parts);

        let blends_two = self.has(Feature::ExplicitLocation) && self.wants(Feature::OtherSystemValue, 15);
        let targets = (0..if blends_two { 2 } else { self.dice.between(1, 3) }).map(|at| {
            let scalar = if blends_two {
                Scalar::F32
            } else {
                self.dice.pick(&[Scalar::F32, Scalar::F32, Scalar::U32, Scalar::I32])
            };
            let num = Num::full(scalar, vector_or_scalar(self.dice.pick(&[1, 2, 3, 4, 4, 4])));
            let mut item = self.item(num.into(), &format!("SV_Target{at}"));
            if blends_two {
                item.variable.attributes = vec![numbered("vk::location", &[0]), numbered("vk::index", &[at])];
            }
            item
        });
        let targets = targets.collect();
        let outputs = self.draw_data(Point::PixelOut, targets);
        let writes_depth = outputs
            .iter()
            .any(|item| item.variable.semantic.as_ref().is_some_and(|it| it.text.starts_with("SV_Depth")));
        self.add_outputs(outputs, parts);
        if !writes_depth && self.wants(Feature::OtherSystemValue, 25) {
            let mode = self.dice.pick(MODES);
            parts.attributes.push(build::attribute(mode, Vec::new()));
            match mode {
                "vk::post_depth_coverage" if self.has(Feature::EarlyDepth) => {
                    parts.attributes.push(build::attribute("earlydepthstencil", Vec::new()));
                }
                "vk::post_depth_coverage" => drop(parts.attributes.pop()),
                "vk::early_and_late_tests" => {}
                _ => parts.attributes.push(build::attribute("vk::early_and_late_tests", Vec::new())),
            }
        }
        self.run_body(body);
    }
}
