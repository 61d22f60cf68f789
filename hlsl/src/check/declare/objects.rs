//! The built-in types, structs and values that come from the library's tables.

use crate::check::scope::Symbol;
use std::sync::LazyLock;

use super::TemplateValue;
use crate::check::expr::Term;
use crate::check::{Checker, Result, error, unsupported};
use crate::features::Feature;
use crate::library::{self, ClassId, Content};
use crate::program::{Expr, ExprKind};
use crate::source::Span;
use crate::stage::Stages;
use crate::syntax::{ast, build};
use crate::types::{Resource, Scalar, Shape, Type};

/// `name` in `vk::name`.
pub(in crate::check) fn name_in_vk(path: &ast::Path) -> Option<String> {
    let [outer, inner] = &path.segments[..] else { return None };
    (outer.name.text == "vk").then(|| format!("vk::{}", inner.name.text))
}

impl<'a> Checker<'a> {
    /// `None` if the library has no class or struct of that name.
    pub(super) fn library_type(&mut self, name: &str, segment: &'a ast::Segment) -> Result<Option<Type>> {
        let (span, arguments) = (segment.name.span, segment.arguments.as_deref().unwrap_or_default());
        if let "InputPatch" | "OutputPatch" = name {
            // The entry point's parameters say the rest.
            let [TemplateValue::Type(point), TemplateValue::Integer(count)] = self.template_values(arguments)?[..]
            else {
                return error(span, format!("`{name}` takes a type and a count"));
            };
            self.only_checks(Feature::Patch, span);
            return self.array_of(point, count, span).map(Some);
        }
        let Some(class) = ClassId::named(if name == "sampler" { "SamplerState" } else { name }) else {
            return self.built_in_struct(name);
        };
        self.uses_at(class.feature, span);
        let is_multisampled = class.image.is_some_and(|image| image.is_multisampled);
        let element = match (class.content, &self.template_values(arguments)?[..]) {
            (Content::Nothing, []) | (Content::Flags, [TemplateValue::Integer(_), ..]) => Type::Void,
            (Content::Texel, []) => Type::Numeric(Scalar::F32, Shape::Vector(4)),
            (Content::Texel, &[TemplateValue::Type(texel), TemplateValue::Integer(_)]) if is_multisampled => texel,
            (Content::Data, &[TemplateValue::Type(element)]) => self.require_layout(element, span).map(|()| element)?,
            (Content::Texel | Content::Vertex, &[TemplateValue::Type(element)]) => element,
            _ => return error(span, format!("these are not the template arguments that `{name}` takes")),
        };
        if class.content == Content::Texel && !matches!(element, Type::Numeric(_, Shape::Scalar | Shape::Vector(_))) {
            return unsupported(span, format!("{} as a texel", self.quote(element)));
        }
        if class.content == Content::Texel && matches!(element, Type::Numeric(Scalar::Bool | Scalar::F64, _)) {
            self.only_checks(class.feature, span);
        }
        let is_unsaid = class.is_writable && arguments.is_empty();
        self.doubts_if(class.content == Content::Texel && (is_unsaid || super::type_names::is_too_wide(element)), span);
        Ok(Some(Type::Resource(Resource::Object { class, element: self.types.intern(element) })))
    }

    /// The type that a path such as `vk::SampledTexture2D<float>` names.
    pub(in crate::check) fn library_type_in_vk(&mut self, path: &'a ast::Path) -> Result<Option<Type>> {
        name_in_vk(path).map_or(Ok(None), |name| self.library_type(&name, path.last()))
    }

    /// Declares it on first use.
    pub(in crate::check) fn built_in_struct(&mut self, name: &str) -> Result<Option<Type>> {
        static SYNTAX: LazyLock<Vec<ast::Struct>> = LazyLock::new(|| {
            let member = |&(ty, name): &(&str, &str)| build::variable(build::ty(ty), name, None).into();
            let syntax = |&(name, members): &(&str, &[_])| ast::Struct {
                name: name.into(),
                members: Some(members.iter().map(member).collect()),
                ..Default::default()
            };
            library::STRUCTS.iter().map(syntax).collect()
        });
        let Some(syntax) = SYNTAX.iter().find(|syntax| syntax.name.text == name) else { return Ok(None) };
        let known = self.types.structs.iter().find(|(_, it)| it.name == name && it.span == Span::default());
        if let Some((id, _)) = known {
            return Ok(Some(Type::Struct(id)));
        }
        let id = self.new_struct(name.into(), self.root, Span::default());
        self.define_struct(id, syntax).map(|()| Some(Type::Struct(id)))
    }

    pub(in crate::check) fn string_type(&mut self) -> Type {
        Type::Resource(Resource::Object { class: ClassId::STRING, element: self.types.intern(Type::Void) })
    }

    /// A global `string` is a name for its text.
    pub(super) fn declare_string(&mut self, variable: &'a ast::Variable) -> Result<()> {
        let Some(initializer) = &variable.initializer else {
            return error(variable.name.span, "a string needs its text");
        };
        let ty = self.type_name(&variable.ty)?;
        let text = self.initializer(ty, initializer)?;
        self.define(&variable.name, Symbol::Term(Term::Value(text)))
    }

    /// A constant or a heap.
    pub(in crate::check) fn library_value(&mut self, name: &str, span: Span) -> Option<Term> {
        if let Some(&(_, value)) = library::CONSTANTS.iter().find(|(known, _)| *known == name) {
            return Some(Term::Value(Expr::uint(value, span)));
        }
        matches!(name, "ResourceDescriptorHeap" | "SamplerDescriptorHeap").then_some(())?;
        self.uses_at(Feature::DescriptorHeap, span);
        // The element of the samplers' heap is a sampler. That of the other could be any resource.
        let (any, sampler) =
            (self.types.intern(Type::Void), ClassId::named("SamplerState").filter(|_| name == "SamplerDescriptorHeap"));
        let element =
            sampler.map_or(any, |class| self.types.intern(Type::Resource(Resource::Object { class, element: any })));
        let ty = Type::Resource(Resource::Object { class: ClassId::HEAP, element });
        Some(Term::Value(Expr { kind: ExprKind::Unrun(Vec::new()), ty, span }))
    }

    /// The type that a name such as `min16float2`, `unorm float4` or `row_major float2x2` computes in.
    pub(super) fn qualified_number(&mut self, name: &str, span: Span) -> Option<Type> {
        const NARROW: [(&str, &str); 5] = [
            ("min16float", "float"),
            ("min10float", "float"),
            ("min16int", "int"),
            ("min12int", "int"),
            ("min16uint", "uint"),
        ];
        let (plain, feature) = match name.split_once(' ') {
            Some(("unorm" | "snorm", rest)) => (rest.to_owned(), Feature::ImageFormat),
            Some(("row_major" | "column_major", rest)) => (rest.to_owned(), Feature::Orientation),
            _ => {
                let wide =
                    NARROW.iter().find_map(|(narrow, wide)| Some(format!("{wide}{}", name.strip_prefix(narrow)?)));
                (wide?, Feature::MinPrecision)
            }
        };
        let ty = super::numeric_type(&plain, self.options)?;
        // `unorm` and `snorm` say nothing in SPIR-V, where the view has the format.
        if feature == Feature::ImageFormat {
            self.uses_at(feature, span)
        } else {
            self.only_checks(feature, span)
        }
        Some(ty)
    }

    /// A resource of this class is the writable one of the same name, and orders its accesses.
    pub(super) fn note_ordered(&mut self, span: Span) {
        self.only_checks(Feature::RasterizerOrdered, span);
        let pixel = Stages::of(&[crate::stage::Stage::Pixel]);
        self.require_stage(pixel, span, || "only a pixel shader has rasterizer-ordered views".into());
    }
}
