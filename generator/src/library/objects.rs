//! The resources that the library's methods act on. Each is declared on first use, in one of several kinds of holder,
//! and reached by one of several routes.

use hlslsmith_hlsl::features::{Feature, Role};
use hlslsmith_hlsl::library::{Binding, ClassId, Content, FORMATS};
use hlslsmith_hlsl::syntax::ast::{
    Attribute, Expr, ExprKind, Modifier, StmtKind, Struct, TemplateArgument, TypeName, Variable,
};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Shape;

use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name};

#[derive(Clone)]
pub struct Object {
    pub class: ClassId,
    pub element: Option<Ty>,
    ty: TypeName,
    expr: Expr,
    /// How many subscripts it takes to pick one.
    rank: usize,
}

/// The length of each dimension of an array of them.
const LENGTH: u32 = 2;

impl Generator {
    /// An object of this class that holds this. Unless it `may_emit`, the route to it takes no statement.
    pub(super) fn object(&mut self, class: ClassId, element: Option<&Ty>, may_emit: bool) -> Expr {
        if class.content == Content::Flags {
            return self.ray_query();
        }
        let known = self.objects.iter().filter(|object| object.class == class && object.element.as_ref() == element);
        let object = self.dice.pick_from(known).cloned().unwrap_or_else(|| self.declare_object(class, element));
        // A counter belongs to the declaration, and DXC documents limits to following it.
        let is_portable = class.content != Content::Data;
        if may_emit && self.wants(Feature::DescriptorHeap, 40) && fits_heap(class) && (is_portable || !self.is_tame()) {
            let heap = if class.binding == Some(Binding::Sampler) {
                "SamplerDescriptorHeap"
            } else {
                "ResourceDescriptorHeap"
            };
            if self.is_tame() {
                let (index, held) =
                    (self.tame.heap_entries, element.and_then(Ty::num).map(|num| format!("<{}>", numeric_name(num))));
                self.tame.heap_entries += 1;
                self.give_object(
                    (&format!("{heap}<{}{}>", class.name, held.unwrap_or_default()), Some(index)),
                    class,
                    element,
                );
                return self.in_local(&object.ty, build::index(build::name(heap), build::int(index.into())), true);
            } else if self.dice.chance(40) {
                return self.of_heap(&object.ty, heap);
            }
            let entry = build::index(build::name(heap), self.descriptor_index());
            return self.in_local(&object.ty, entry, is_portable);
        }
        let mut expr = (0..object.rank).fold(object.expr, |array, _| build::index(array, self.descriptor_index()));
        if object.rank > 0 && !is_portable {
            return expr;
        }
        if self.has_all(&[Feature::ResourceParameter, Feature::ResourceVariable]) && self.dice.chance(20) {
            expr = self.passed_through(&object.ty, element, expr);
        }
        if may_emit && self.wants(Feature::ResourceVariable, 30) {
            expr = self.in_local(&object.ty, expr, is_portable);
        }
        expr
    }

    /// An entry of a heap, as a static or as the result of a function.
    pub fn of_heap(&mut self, ty: &TypeName, heap: &str) -> Expr {
        let (name, entry) =
            (self.fresh("heaped"), build::index(build::name(heap), build::int(self.dice.below(4).into())));
        self.is_unrun = true;
        if self.wants(Feature::Static, 50) {
            self.module.globals.push(
                Variable { modifiers: vec![Modifier::Static], ..build::variable(ty.clone(), &name, Some(entry)) }
                    .into(),
            );
            return build::name(name.as_str());
        }
        self.module
            .globals
            .push(build::function(ty.clone(), &name, Vec::new(), vec![StmtKind::Return(Some(entry)).into()]).into());
        build::call(name.as_str(), Vec::new())
    }

    fn descriptor_index(&mut self) -> Expr {
        if self.frame.subscripts > 0 || self.tame.is_in_quad || !self.has(Feature::NonUniform) || self.dice.chance(40) {
            return build::int(self.dice.below(LENGTH).into());
        }
        self.frame.subscripts += 1;
        let index = self.steering(|g| g.value(Num::uint().within(Range::up_to((LENGTH - 1).into())), 0));
        self.frame.subscripts -= 1;
        build::call("NonUniformResourceIndex", vec![index.expr])
    }

    fn declare_object(&mut self, class: ClassId, element: Option<&Ty>) -> Object {
        let (name, mut attributes) = (self.fresh("res"), Vec::new());
        let mut argument = element.map(Ty::argument);
        if let Some(texel) = element.and_then(Ty::num).filter(|_| class.content == Content::Texel && class.is_writable)
        {
            attributes.extend(self.image_format(texel));
            if texel.scalar.is_float()
                && texel.scalar.bytes() == 4
                && !self.is_tame()
                && self.wants(Feature::ImageFormat, 25)
            {
                let qualified = format!("{} {}", self.dice.pick(&["unorm", "snorm"]), numeric_name(texel));
                argument = Some(TemplateArgument::Type(build::ty(&qualified)));
            }
        }
        let ty: TypeName =
            argument.map_or_else(|| build::ty(class.name), |it| build::template(class.name, vec![it]).into());
        let mut object =
            Object { class, element: element.cloned(), ty: ty.clone(), expr: build::name(name.as_str()), rank: 0 };
        if class.binding == Some(Binding::InputAttachment) {
            attributes
                .push(build::attribute("vk::input_attachment_index", vec![build::int(self.objects.len() as i64)]));
            self.declare_resource_with(attributes, ty, &name, class.register());
        } else if attributes.is_empty()
            && class.content != Content::Data
            && self.has(Feature::ImplicitBinding)
            && self.wants(Feature::ResourceMember, 30)
        {
            let holder = self.holder_of(&ty);
            self.module.globals.push(build::variable(holder, &name, None).into());
            object.expr = build::member(object.expr, "held");
        } else {
            let most = if class.content != Content::Data
                && Role::Extended.features().contains(class.feature)
                && self.has(Feature::ResourceGrid)
            {
                2
            } else {
                1
            };
            object.rank = if self.wants(Feature::ResourceArray, 35) { self.dice.pick(&[1, most]) } else { 0 };
            let mut declared = (0..object.rank).fold(ty.clone(), |inner, _| build::array(inner, LENGTH));
            // Arrays that are flattened need a size.
            if object.rank == 1 && self.has(Feature::DynamicIndex) && self.dice.chance(35) {
                declared.dimensions[0] = None;
            }
            if class.content == Content::Data && class.is_writable && self.dice.chance(30) {
                let binding = self.take_binding(self.options.default_set, 0);
                attributes.extend([build::attribute("vk::counter_binding", vec![build::int(binding.into())])]);
                attributes.push(self.binding_in_set(self.options.default_set));
                self.module.globals.push(Variable { attributes, ..build::variable(declared, &name, None) }.into());
            } else {
                self.declare_resource_with(attributes, declared, &name, class.register());
            }
            if object.rank == 0 && self.has(Feature::Static) && self.wants(Feature::ResourceVariable, 15) {
                let alias = self.fresh("held");
                let original = std::mem::replace(&mut object.expr, build::name(alias.as_str()));
                let variable =
                    Variable { modifiers: vec![Modifier::Static], ..build::variable(ty, &alias, Some(original)) };
                self.module.globals.push(variable.into());
            }
        }
        if self.is_tame() {
            let stem = if matches!(object.expr.kind, ExprKind::Member(..)) { format!("{name}.held") } else { name };
            for position in 0..LENGTH.pow(object.rank as u32) {
                self.give_object((&stem, (object.rank > 0).then_some(position)), class, element);
            }
        }
        self.objects.push(object.clone());
        object
    }

    pub fn image_format(&mut self, texel: Num) -> Option<Attribute> {
        let components = if let Shape::Vector(length) = texel.shape { length } else { 1 };
        let fitting = FORMATS.iter().filter(|format| (format.scalar, format.components) == (texel.scalar, components));
        let is_tame = self.is_tame();
        let format = self
            .dice
            .pick_from(fitting.filter(|format| !is_tame || format.channel().is_some()))
            .filter(|_| self.wants(Feature::ImageFormat, 60))?;
        Some(build::attribute(
            "vk::image_format",
            vec![build::string(if self.dice.chance(15) && !is_tame { "unknown" } else { format.name })],
        ))
    }

    /// A new struct with a member `held`, which may be inherited.
    fn holder_of(&mut self, ty: &TypeName) -> TypeName {
        let name = self.fresh("Holder");
        let members = Some(vec![build::variable(ty.clone(), "held", None).into()]);
        self.module.globals.push(Struct { name: name.as_str().into(), members, ..Struct::default() }.into());
        if !self.wants(Feature::Inheritance, 40) {
            return build::ty(&name);
        }
        let (derived, members) = (self.fresh("Holder"), Some(vec![build::variable(ty.clone(), "spare", None).into()]));
        let base = Some(build::ty(&name));
        self.module.globals.push(Struct { name: derived.as_str().into(), base, members, ..Struct::default() }.into());
        build::ty(&derived)
    }

    fn passed_through(&mut self, ty: &TypeName, element: Option<&Ty>, object: Expr) -> Expr {
        let key = format!("pass {}", self.objects.iter().position(|known| known.ty == *ty).unwrap_or_default());
        let name = self.helper("pass", key, element.map_or(0, |ty| ty.facts().level), |name| {
            let body = vec![StmtKind::Return(Some(build::name("it"))).into()];
            build::function(ty.clone(), name, vec![build::variable(ty.clone(), "it", None)], body).into()
        });
        build::call(name.as_str(), vec![object])
    }

    /// In a local, or in a member of one.
    fn in_local(&mut self, ty: &TypeName, object: Expr, is_portable: bool) -> Expr {
        let name = self.fresh("own");
        if !self.wants(Feature::ResourceMember, if is_portable { 30 } else { 15 }) {
            self.emit(build::variable(ty.clone(), &name, Some(object)));
            return build::name(name.as_str());
        }
        let (holder, member) = (self.holder_of(ty), build::member(build::name(name.as_str()), "held"));
        self.emit(build::variable(holder, &name, None));
        self.emit(build::assign(member.clone(), object));
        member
    }

    /// A new query that has been started.
    fn ray_query(&mut self) -> Expr {
        let flag = self.dice.pick(&["RAY_FLAG_NONE", "RAY_FLAG_FORCE_OPAQUE", "RAY_FLAG_CULL_NON_OPAQUE"]);
        let name = self.fresh("query");
        let ty = build::template("RayQuery", vec![TemplateArgument::Value(build::name(flag))]);
        self.emit(build::variable(ty.into(), &name, None));
        let ray = self.built_in_struct("RayDesc");
        let scene = self.object(ClassId::named("RaytracingAccelerationStructure").expect("it is a class"), None, true);
        let arguments = vec![scene, build::uint(0), build::uint(255), ray];
        self.emit(build::method_call(build::name(name.as_str()), "TraceRayInline", arguments));
        build::name(name.as_str())
    }
}

/// DXC documents that a heap holds no acceleration structure, and a sampler is in a heap of its own.
fn fits_heap(class: ClassId) -> bool {
    !matches!(class.binding, Some(Binding::AccelerationStructure | Binding::CombinedImage | Binding::InputAttachment))
}
