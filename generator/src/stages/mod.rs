//! The entry points of cases that are not run: every stage, with any inputs and outputs that it may have.

mod data;
mod geometry;
mod groups;
mod pixel;
mod rays;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::program::BuiltIn;
use hlslsmith_hlsl::stage::{Stage, Stages};
use hlslsmith_hlsl::syntax::ast::{Attribute, Function, StmtKind, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Space;

use crate::place::View;
use crate::stage::declared_builtin;
use crate::state::Generator;
use crate::types::{Num, Ty};

/// An entry point as it is being put together.
#[derive(Default)]
struct Parts {
    attributes: Vec<Attribute>,
    parameters: Vec<Variable>,
    /// Its type, any semantic, and the local that holds it.
    result: Option<Variable>,
}

/// Emits so many statements of the entry point's own.
type Body<'b> = &'b mut dyn FnMut(&mut Generator);

impl Generator {
    /// Whether the case's entry point is made here.
    pub fn has_free_entry(&mut self) -> bool {
        let own = [Feature::OtherSystemValue, Feature::OtherIntrinsic, Feature::Derivative];
        match self.options.stage {
            _ if self.is_tame() => false,
            Stage::Compute => false,
            Stage::Vertex | Stage::Pixel => own.iter().any(|&feature| self.has(feature)),
            _ => true,
        }
    }

    pub fn free_entry(&mut self, body: Body) {
        let stage = self.options.stage;
        self.module.header.stage = Some(stage);
        self.is_unrun |= !Stage::RUN.contains(&stage);
        match stage {
            Stage::Hull => self.hull_shader(body),
            _ if stage.is_in_library() => self.ray_shaders(body),
            _ => self.define_entry("main", |g, parts| match stage {
                Stage::Vertex => g.plain_stage([Point::VertexIn, Point::VertexOut], parts, body),
                Stage::Pixel => g.pixel_shader(parts, body),
                Stage::Geometry => g.geometry_shader(parts, body),
                Stage::Domain => g.domain_shader(parts, body),
                Stage::Mesh => g.mesh_shader(parts, body),
                _ => g.amplification_shader(parts, body),
            }),
        }
    }

    fn define_entry(&mut self, name: &str, build_parts: impl FnOnce(&mut Self, &mut Parts)) {
        let mut parts = Parts::default();
        let mut statements = self.block(|g| {
            if name.starts_with("main") {
                g.node(Generator::declare_input);
            }
            g.node(|g| build_parts(g, &mut parts))
        });
        let mut function = build::function(build::ty("void"), name, parts.parameters, Vec::new());
        if let Some(result) = parts.result {
            statements.push(StmtKind::Return(Some(build::name(result.name.text.as_str()))).into());
            (function.result, function.semantic) = (result.ty, result.semantic);
            parts.attributes.extend(result.attributes);
        }
        parts.attributes.append(&mut self.module.entry_attributes);
        // DXC's parser wants those in double brackets first.
        parts.attributes.sort_by_key(|attribute| !attribute.name.text.starts_with("vk::"));
        self.module
            .functions
            .push(Function { attributes: parts.attributes, body: Some(statements), ..function }.into());
    }

    /// Now and then, an input that no semantic names, as a global of the entry point's own.
    fn declare_input(&mut self) {
        let (builtin, ty) = match self.options.stage {
            Stage::Pixel => (BuiltIn::PointCoord, "float2"),
            Stage::Hull | Stage::Domain => (BuiltIn::PatchVertices, "uint"),
            Stage::Mesh | Stage::Amplification => (BuiltIn::NumWorkgroups, "uint3"),
            stage if Stages::RAY.contains(stage) => (BuiltIn::LaunchSizeKHR, "uint3"),
            _ => return,
        };
        if !self.grid.reached.contains(&builtin) && self.wants(Feature::BuiltinInput, 50) {
            self.grid.reached.push(builtin);
            let (name, ty) = (self.fresh("id"), Ty::from(Num::named(ty)));
            self.module.globals.push(declared_builtin(builtin, &ty, &name, true).into());
            let view = View { space: Space::Input, ..self.local(&name, ty) };
            self.add_readable(view);
        }
    }

    /// Runs `body`, and observes all that it has left unread.
    fn run_body(&mut self, body: Body) {
        body(self);
        self.node(|g| g.settle(|_| true));
    }

    fn plain_stage(&mut self, [input, output]: [Point; 2], parts: &mut Parts, body: Body) {
        let inputs = self.draw_data(input, Vec::new());
        self.add_inputs(inputs, parts);
        let outputs = self.draw_data(output, Vec::new());
        self.add_outputs(outputs, parts);
        self.run_body(body);
    }
}

fn numbered(name: &str, numbers: &[u32]) -> Attribute {
    build::attribute(name, numbers.iter().map(|&number| build::int(number.into())).collect())
}

fn named(name: &str, value: &str) -> Attribute {
    build::attribute(name, vec![build::string(value)])
}
