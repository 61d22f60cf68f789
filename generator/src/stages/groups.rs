//! Mesh and amplification shaders.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind, Modifier, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};

use super::{Body, Parts, named, numbered};
use crate::place::{Place, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

impl Generator {
    fn start_group(&mut self, parts: &mut Parts) {
        parts.attributes.push(numbered("numthreads", &[1, 1, 1]));
        let values = self.draw_data(Point::GroupIn, Vec::new());
        self.add_inputs(values, parts);
        self.node(Generator::initialize_group_memory);
    }

    fn output_array(&mut self, element: TypeName, length: u32, kind: Modifier, parts: &mut Parts) -> String {
        let name = self.fresh("made");
        let variable = build::variable(build::array(element, length), &name, None);
        parts.parameters.push(Variable { modifiers: vec![Modifier::Out, kind], ..variable });
        name
    }

    /// Stores to an element of the last of the outputs, maybe in a function that is passed the array.
    fn store_output(&mut self, element: Expr, value: Expr, parts: &Parts) {
        let (Some(array), ExprKind::Index(whole, index)) = (parts.parameters.last(), element.kind.clone()) else {
            unreachable!("it is an element of an output")
        };
        if !self.has(Feature::DynamicIndex) || !self.wants(Feature::OutParameter, 35) {
            return self.emit(build::assign(element, value));
        }
        let ty = TypeName { dimensions: Vec::new(), ..array.ty.clone() };
        let parameters =
            vec![array.clone(), build::variable(build::ty("uint"), "at", None), build::variable(ty, "value", None)];
        let store = build::assign(build::index((*whole).clone(), build::name("at")), build::name("value"));
        let name = self.fresh("make");
        self.module.functions.push(build::function(build::ty("void"), &name, parameters, vec![store.into()]).into());
        self.emit(build::call(name.as_str(), vec![*whole, *index, value]));
    }

    pub(super) fn mesh_shader(&mut self, parts: &mut Parts, body: Body) {
        let (topology, corners) = self.dice.pick(&[("triangle", 3), ("triangle", 3), ("line", 2)]);
        parts.attributes.push(named("outputtopology", topology));
        self.start_group(parts);
        if let Some(ty) = self.draw_passed_record().filter(|_| self.dice.chance(50)) {
            let variable = build::variable(ty.name(), "given", None);
            parts.parameters.push(Variable { modifiers: vec![Modifier::In, Modifier::Payload], ..variable });
            let view = self.local("given", ty);
            self.add_readable(view);
        }
        let [vertices, primitives] = [(); 2].map(|()| self.dice.between(1, 4));
        self.emit(build::call("SetMeshOutputCounts", vec![build::uint(vertices), build::uint(primitives)]));
        body(self);

        for (point, kind, length) in [
            (Point::MeshVertexOut, Modifier::Vertices, vertices),
            (Point::MeshPrimitiveOut, Modifier::Primitives, primitives),
        ] {
            if kind == Modifier::Primitives && self.dice.chance(40) {
                continue;
            }
            let items = self.draw_data(point, Vec::new());
            let gathered = self.gather(items);
            let array = self.output_array(gathered.ty.clone(), length, kind, parts);
            let element = build::index(build::name(array.as_str()), self.index_below(length));
            if self.dice.chance(35) {
                let whole = self.output_local(&gathered);
                self.store_output(element, build::name(whole.name.text.as_str()), parts);
            } else {
                self.views_in(&gathered, &element).into_iter().for_each(|view| self.write_only(view));
            }
        }
        let indices =
            Num { scalar: Scalar::U32, shape: Shape::Vector(corners), range: Range::up_to((vertices - 1).into()) };
        let array = self.output_array(Ty::Num(indices).name(), primitives, Modifier::Indices, parts);
        let (element, value) =
            (build::index(build::name(array.as_str()), self.index_below(primitives)), self.value(indices, 1));
        self.store_output(element, value.expr, parts);
        self.settle(|_| true);
    }

    pub(super) fn amplification_shader(&mut self, parts: &mut Parts, body: Body) {
        self.start_group(parts);
        let (ty, views) = self.payload_views("sent", |g, ty| g.global("sent", ty, Space::Workgroup));
        let variable = Variable { modifiers: vec![Modifier::GroupShared], ..build::variable(ty, "sent", None) };
        self.module.globals.push(variable.into());
        for view in views {
            let view = std::rc::Rc::new(View { is_output: true, ..view });
            self.fill(Place::whole(&view));
            self.bring_into_scope(view);
        }
        self.run_body(body);
        let count = Num::uint().within(Range::up_to(3));
        let counts = [(); 3].map(|()| self.value(count, 0).expr);
        self.emit(build::call("DispatchMesh", counts.into_iter().chain([build::name("sent")]).collect()));
    }
}
