//! The ray-tracing stages, libraries of them, and the payloads that stages hand each other.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::stage::{Stage, Stages};
use hlslsmith_hlsl::syntax::ast::{Expr, Item, Modifier, StmtKind, Struct, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;

use super::{Body, Parts, named};
use crate::library::members_of;
use crate::place::{Place, Root, View};
use crate::state::Generator;
use crate::types::{Contents, Num, Ty};

impl Generator {
    pub(super) fn draw_passed_record(&mut self) -> Option<Ty> {
        self.draw_type(100, |g, ty| {
            ty.record().is_some() && g.sees(ty) && g.can_be_external(ty) && !ty.facts().has(Contents::ENUM)
        })
    }

    /// The type of a payload called `name`: one of the case's structs, or a new one. `view` gives the view of a part.
    pub(super) fn payload_views(&mut self, name: &str, view: fn(&mut Self, Ty) -> View) -> (TypeName, Vec<View>) {
        if let Some(ty) = self.draw_passed_record() {
            return (ty.name(), vec![View { root: Root::Variable(build::name(name)), ..view(self, ty) }]);
        }
        let declare = |name: &str| {
            let members = Some(vec![build::variable(build::ty("float4"), "colour", None).into()]);
            Struct { name: name.into(), members, ..Struct::default() }.into()
        };
        let ty = build::ty(&self.helper("Payload", "payload".into(), 0, declare));
        let root = Root::Variable(build::member(build::name(name), "colour"));
        (ty, vec![View { root, ..view(self, Num::named("float4").into()) }])
    }

    /// A new local struct that has a value.
    pub fn draw_payload(&mut self) -> Expr {
        let name = self.fresh("load");
        let (ty, views) = self.payload_views(&name, |g, ty| g.local("load", ty));
        self.emit(build::variable(ty, &name, None));
        for view in views.into_iter().map(std::rc::Rc::new) {
            self.fill(Place::whole(&view));
            self.bring_into_scope(view);
        }
        build::name(name.as_str())
    }

    pub(super) fn ray_shaders(&mut self, body: Body) {
        let first = self.options.stage;
        if self.wants(Feature::Library, 90) {
            for number in 1..=self.dice.between(1, 2) {
                // Only a ray-tracing stage has a shader record.
                let is_ray = self.has(Feature::ShaderRecord) || self.dice.chance(40);
                let stages = if is_ray { Stages::RAY } else { Stages::of(&[Stage::Vertex, Stage::Pixel]) };
                let stage = self.dice.pick_from(stages.iter()).unwrap_or(first);
                self.switch_stage(stage);
                self.unit += 100;
                self.library_entry(&format!("main{number}"), &mut |g| g.statements(3));
            }
            if self.has(Feature::Export) {
                self.exported_function();
            }
            self.switch_stage(first);
            self.unit = 0;
        }
        let is_last = self.module.has_export && self.dice.chance(50);
        let exported = self.module.functions.pop_if(|_| is_last);
        self.ray_shader("main", body);
        self.module.functions.extend(exported);
    }

    /// The functions made so far may call what only their stage has. Methods call nothing of the kind.
    fn switch_stage(&mut self, stage: Stage) {
        self.options.stage = stage;
        self.callables.retain(|callable| callable.is_method());
        self.open_library();
    }

    fn exported_function(&mut self) {
        self.module.has_export = true;
        self.unit += 100;
        self.define_entry("exported", |g, parts| {
            let (ty, name) = (g.draw_local_type(), g.fresh("given"));
            parts.parameters.push(build::variable(ty.name(), &name, None));
            let view = g.local(&name, ty);
            g.add_readable(view);
            g.run_body(&mut |g| g.statements(2));
        });
        if let Some(Item::Function(function)) = self.module.functions.last_mut() {
            function.modifiers.push(Modifier::Export);
        }
    }

    fn library_entry(&mut self, name: &str, body: Body) {
        let stage = self.options.stage;
        if stage.is_in_library() {
            return self.ray_shader(name, body);
        }
        self.define_entry(name, |g, parts| {
            parts.attributes.push(named("shader", stage.name()));
            if stage == Stage::Pixel {
                g.pixel_shader(parts, body)
            } else {
                g.plain_stage([Point::VertexIn, Point::VertexOut], parts, body)
            }
        });
    }

    fn ray_shader(&mut self, name: &str, body: Body) {
        let stage = self.options.stage;
        self.define_entry(name, |g, parts| {
            parts.attributes.push(named("shader", stage.name()));
            if !matches!(stage, Stage::RayGeneration | Stage::Intersection) {
                let (ty, views) = g.payload_views("carried", |g, ty| g.local("carried", ty));
                parts
                    .parameters
                    .push(Variable { modifiers: vec![Modifier::InOut], ..build::variable(ty, "carried", None) });
                views
                    .into_iter()
                    .for_each(|view| drop(g.bring_into_scope(View { is_output: true, weight: 8, ..view })));
            }
            if matches!(stage, Stage::AnyHit | Stage::ClosestHit) {
                g.add_hit_attributes(parts);
            }
            g.run_body(body);
            if stage == Stage::AnyHit && g.dice.chance(70) {
                let end = build::call(g.dice.pick(&["IgnoreHit", "AcceptHitAndEndSearch"]), Vec::new());
                match g.wants(Feature::Branch, 70).then(|| g.condition()) {
                    Some(condition) => {
                        g.emit(StmtKind::If { condition, then: vec![end.into()], otherwise: Vec::new() })
                    }
                    None => g.emit(end),
                }
            }
        });
    }

    fn add_hit_attributes(&mut self, parts: &mut Parts) {
        const BUILT_IN: &str = "BuiltInTriangleIntersectionAttributes";
        let (ty, views) = if self.dice.chance(50) {
            self.payload_views("hit", |g, ty| g.local("hit", ty))
        } else {
            let view = |(member, num): (&str, Num)| View {
                root: Root::Variable(build::member(build::name("hit"), member)),
                ..self.local("hit", num.into())
            };
            (build::ty(BUILT_IN), members_of(BUILT_IN).map(view).collect())
        };
        parts.parameters.push(build::variable(ty, "hit", None));
        views.into_iter().for_each(|view| self.add_readable(view));
    }
}
