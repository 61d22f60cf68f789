//! The data that enters or leaves a stage at one point: which items it has, and how they are declared.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::{Point, SEMANTICS, Semantic};
use hlslsmith_hlsl::program::BuiltIn;
use hlslsmith_hlsl::syntax::ast::{Expr, Modifier, Struct, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Parts, named, numbered};
use crate::place::{Constness, Place, Root, View};
use crate::state::Generator;
use crate::types::{Contents, Num, Ty, vector_or_scalar};

/// One declaration with a semantic.
#[derive(Clone)]
pub(super) struct Item {
    pub variable: Variable,
    pub ty: Ty,
}

/// Items in a struct, each with the members that lead to it.
pub(super) struct Gathered {
    pub ty: TypeName,
    items: Vec<(Vec<String>, Ty)>,
}

/// What `[[vk::builtin]]` can name at each point, with its type.
const NAMED_BUILTINS: &[(&str, Point, &str)] = &[
    ("PointSize", Point::VertexOut, "float"),
    ("PointSize", Point::DomainOut, "float"),
    ("PointSize", Point::GeometryOut, "float"),
    ("PointSize", Point::GeometryPointIn, "float"),
    ("HelperInvocation", Point::PixelIn, "bool"),
    ("DrawIndex", Point::VertexIn, "uint"),
    ("BaseVertex", Point::VertexIn, "int"),
    ("DeviceIndex", Point::VertexIn, "uint"),
    ("DeviceIndex", Point::PixelIn, "uint"),
];

/// So many locations are left for each item that names its own.
const LOCATION_STRIDE: u32 = 8;

impl Generator {
    pub(super) fn item(&mut self, ty: Ty, semantic: &str) -> Item {
        let variable =
            Variable { semantic: Some(semantic.into()), ..build::variable(ty.name(), &self.fresh("io"), None) };
        Item { variable, ty }
    }

    /// `items`, and some system values and data of the user's own.
    pub(super) fn draw_data(&mut self, point: Point, mut items: Vec<Item>) -> Vec<Item> {
        let (mut builtins, is_of_patch) = (Vec::new(), matches!(point, Point::PatchOut | Point::DomainIn));
        for row in SEMANTICS.iter().filter(|row| row.points.contains(&point) && !row.types.is_empty()) {
            let is_position = row.builtin == Some(BuiltIn::Position);
            // A patch and its control points must not have one semantic.
            let is_taken = row.builtin.map_or(is_of_patch, |builtin| builtins.contains(&builtin));
            let is_wanted = is_position && self.dice.chance(85)
                || self.wants(row.feature, if row.builtin.is_some() { 25 } else { 6 });
            if is_wanted && !is_taken && self.can_declare(row) {
                builtins.extend(row.builtin);
                self.add_system_value(row, &mut items);
            }
        }
        for &(name, _, ty) in NAMED_BUILTINS.iter().filter(|(_, at, _)| *at == point) {
            let is_taken = name == "BaseVertex" && builtins.contains(&BuiltIn::BaseVertex);
            if self.wants(Feature::OtherSystemValue, 15) && !is_taken {
                let mut item = self.item(Num::named(ty).into(), &name.to_uppercase());
                item.variable.attributes.push(named("vk::builtin", name));
                items.push(item);
            }
        }
        let is_plain = |item: &Item| item.variable.semantic.as_ref().is_some_and(|it| is_builtin(&it.text, point));
        // All of a stage's inputs name their locations, or none does; and likewise its outputs.
        let is_alone = matches!(
            point,
            Point::VertexIn | Point::VertexOut | Point::DomainOut | Point::GeometryOut | Point::PixelIn
        );
        let names_locations = is_alone && items.iter().all(is_plain) && self.wants(Feature::ExplicitLocation, 40);
        let (least, stem) = (u32::from(items.is_empty()), self.dice.pick(&["TEXCOORD", "COLOR", "A", "Z"]));
        let count = if point.takes_any_semantic() { self.dice.between(least, 3) } else { 0 };
        for at in 0..count {
            let mut item = self.draw_varying_item(point, &format!("{stem}{}_", self.module.semantics), names_locations);
            self.module.semantics += 1;
            if names_locations {
                item.variable.attributes.push(numbered("vk::location", &[(count - 1 - at) * LOCATION_STRIDE]));
            }
            items.insert(self.dice.below(items.len() as u32 + 1) as usize, item);
        }
        items
    }

    fn can_declare(&self, row: &Semantic) -> bool {
        row.feature.vulkan() <= self.options.vulkan && (!row.name.starts_with("SV_Start") || self.options.model >= 8)
    }

    fn add_system_value(&mut self, row: &Semantic, items: &mut Vec<Item>) {
        let ty = match row.feature {
            // Eight distances are the most, of both kinds together.
            Feature::ClipDistance => self.dice.pick(&row.types[..3]),
            _ if self.wants(Feature::NarrowBuiltin, 40) => self.dice.pick(row.types),
            _ => row.types[0],
        };
        let count = if row.feature == Feature::ClipDistance && ty != "float3" { self.dice.between(1, 2) } else { 1 };
        for index in 0..count {
            let semantic = if count == 1 { row.name.into() } else { format!("{}{index}", row.name) };
            items.push(self.item(Num::named(ty).into(), &semantic));
        }
    }

    fn draw_varying_item(&mut self, point: Point, semantic: &str, is_located: bool) -> Item {
        let is_passed = |g: &Generator, ty: &Ty| {
            let has_no_name =
                [Contents::BIT_FIELD, Contents::ENUM, Contents::OFFSETS].iter().any(|&part| ty.facts().has(part));
            let is_small = ty.facts().scalars <= if is_located { 4 } else { 12 };
            is_small
                && (ty.facts().alignment < 8 || g.has(Feature::StageData64))
                && !has_no_name
                && !has_array_of_structs(ty)
                && (ty.record().is_none() || !is_located && g.has(Feature::NestedStruct))
        };
        let wide = self.wants(Feature::WideStageData, 55).then(|| self.draw_type(30, is_passed)).flatten();
        let ty = wide.unwrap_or_else(|| {
            let scalar = self.dice.pick(&[Scalar::F32, Scalar::F32, Scalar::F32, Scalar::U32, Scalar::I32]);
            Num::full(scalar, vector_or_scalar(self.dice.between(1, 4))).into()
        });
        let mut item = self.item(ty, semantic);
        let is_float = item.ty.innermost().num().is_some_and(|num| matches!(num.scalar, Scalar::F16 | Scalar::F32));
        if is_float && (point == Point::PixelIn || !point.is_input()) {
            item.variable.modifiers = self.draw_interpolation();
        }
        if is_float && !point.is_input() && self.wants(Feature::Precise, 30) {
            item.variable.modifiers.push(Modifier::Precise);
        }
        item
    }

    /// Puts the items in a struct. Some may go into a struct inside it, and some into its base.
    pub(super) fn gather(&mut self, mut items: Vec<Item>) -> Gathered {
        let mut split = |g: &mut Self, feature| {
            let part = (items.len() > 1 && g.wants(feature, 30)).then(|| g.dice.between(1, items.len() as u32 - 1))?;
            Some(g.gather(items.drain(..part as usize).collect()))
        };
        let (base, inner) = (split(self, Feature::Inheritance), split(self, Feature::NestedStruct));
        let mut found: Vec<(Vec<String>, Ty)> = base.iter().flat_map(|base| base.items.clone()).collect();
        let mut members = Vec::new();
        if let Some(inner) = inner {
            let name = self.fresh("part");
            members.push(build::variable(inner.ty, &name, None).into());
            found.extend(inner.items.into_iter().map(|(path, ty)| ([vec![name.clone()], path].concat(), ty)));
        }
        for Item { variable, ty } in items {
            found.push((vec![variable.name.text.to_string()], ty));
            members.push(variable.into());
        }
        let (name, base) = (self.fresh("Data"), base.map(|base| base.ty));
        self.module
            .globals
            .push(Struct { name: name.as_str().into(), base, members: Some(members), ..Struct::default() }.into());
        Gathered { ty: build::ty(&name), items: found }
    }

    /// A view, not yet in scope, of each item in the value at `root`.
    pub(super) fn views_in(&mut self, gathered: &Gathered, root: &Expr) -> Vec<View> {
        let view = |(path, ty): &(Vec<String>, Ty)| {
            let expr = path.iter().fold(root.clone(), |outer, member| build::member(outer, member.as_str()));
            View { root: Root::Variable(expr), weight: 3, ..self.local(&path.concat(), ty.clone()) }
        };
        gathered.items.iter().map(view).collect()
    }

    pub(super) fn add_readable(&mut self, view: View) {
        let place = self.bring_into_scope(view.read_only(Constness::Const));
        self.remember(place);
    }

    pub(super) fn add_loose_inputs(&mut self, items: Vec<Item>, parts: &mut Parts) {
        for Item { variable, ty } in items {
            let view = self.local(&variable.name.text, ty);
            self.add_readable(view);
            parts.parameters.push(variable);
        }
    }

    /// Each as a parameter of its own, or in a struct.
    pub(super) fn add_inputs(&mut self, items: Vec<Item>, parts: &mut Parts) {
        let (gathered, loose): (Vec<_>, Vec<_>) = items.into_iter().partition(|_| self.dice.chance(55));
        self.add_loose_inputs(loose, parts);
        if !gathered.is_empty() {
            let (gathered, name) = (self.gather(gathered), self.fresh("inputs"));
            self.views_in(&gathered, &build::name(name.as_str())).into_iter().for_each(|view| self.add_readable(view));
            parts.parameters.push(build::variable(gathered.ty, &name, None));
        }
    }

    /// A parameter that is an array or a patch of structs. A few of its elements are read.
    pub(super) fn add_points(&mut self, gathered: &Gathered, parameter: Variable, length: u32, parts: &mut Parts) {
        for _ in 0..self.dice.between(1, 2) {
            let element = build::index(build::name(parameter.name.text.as_str()), self.index_below(length));
            self.views_in(gathered, &element).into_iter().for_each(|view| self.add_readable(view));
        }
        parts.parameters.push(parameter);
    }

    /// A constant, or a local that holds a computed index.
    pub(super) fn index_below(&mut self, length: u32) -> Expr {
        if length == 1 || !self.wants(Feature::DynamicIndex, 50) {
            return build::int(self.dice.below(length).into());
        }
        let num = Num::uint().within(crate::range::Range::up_to((length - 1).into()));
        let (name, index) = (self.fresh("at"), self.steering(|g| g.value(num, 1)));
        self.emit(build::variable(build::ty("uint"), &name, Some(index.expr)));
        build::name(name.as_str())
    }

    /// Declares a local of the struct, and brings its items into scope once they have values.
    pub(super) fn output_local(&mut self, gathered: &Gathered) -> Variable {
        let variable = build::variable(gathered.ty.clone(), &self.fresh("outputs"), None);
        self.emit(variable.clone());
        let views = self.views_in(gathered, &build::name(variable.name.text.as_str()));
        views.into_iter().for_each(|view| self.add_output(view));
        variable
    }

    /// Some as `out` parameters, and the rest as the result.
    pub(super) fn add_outputs(&mut self, items: Vec<Item>, parts: &mut Parts) {
        let has_parameters = self.has(Feature::OutParameter);
        let (loose, gathered): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|_| has_parameters && self.dice.chance(30));
        for Item { mut variable, ty } in loose {
            let view = self.local(&variable.name.text, ty);
            self.add_output(view);
            variable.modifiers.push(Modifier::Out);
            parts.parameters.push(variable);
        }
        if !gathered.is_empty() {
            let gathered = self.gather(gathered);
            parts.result = Some(self.output_local(&gathered));
        }
    }

    /// Stores to every scalar of an output that cannot be read.
    pub(super) fn write_only(&mut self, view: View) {
        self.fill(Place::whole(&Rc::new(view)));
    }

    /// An array of floats, as the factors of tessellation are.
    pub(super) fn factors(&mut self, length: u32, semantic: &str) -> Item {
        let float = Ty::from(Num::full(Scalar::F32, Shape::Scalar));
        self.item(if length == 1 { float } else { Ty::array(float, length) }, semantic)
    }
}

fn is_builtin(semantic: &str, point: Point) -> bool {
    SEMANTICS.iter().any(|row| semantic.starts_with(row.name) && row.points.contains(&point) && row.builtin.is_some())
}

fn has_array_of_structs(ty: &Ty) -> bool {
    match ty {
        Ty::Array(..) => ty.innermost().record().is_some(),
        Ty::Record(record) => record.fields.iter().any(|field| has_array_of_structs(&field.ty)),
        _ => false,
    }
}
