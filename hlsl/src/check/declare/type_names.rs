//! From a type as written to a [`Type`].

use super::TemplateValue;
use crate::check::scope::Symbol;
use crate::check::{Checker, Result, error, past_limit, unsupported};
use crate::features::Feature;
use crate::library::ClassId;
use crate::limits;
use crate::options::Options;
use crate::source::Span;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Dimension, Image, Orientation, Resource, Scalar, Shape, Type};

/// A type, with what an alias can carry besides.
#[derive(Clone, Copy)]
pub(in crate::check) struct Declared {
    pub ty: Type,
    pub orientation: Option<Orientation>,
    pub is_const: bool,
}

impl From<Type> for Declared {
    fn from(ty: Type) -> Self {
        Declared { ty, orientation: None, is_const: false }
    }
}

/// How the names of HLSL's other built-in types start.
const FOREIGN_TYPES: &[&str] = &[
    "DispatchNode",
    "EmptyNode",
    "FeedbackTexture",
    "GroupNode",
    "NodeOutput",
    "RWDispatchNode",
    "RWGroupNode",
    "RWTexture",
    "RWThreadNode",
    "ThreadNode",
    "auto",
    "column_major ",
    "row_major ",
    "sampler",
    "snorm ",
    "texture",
    "unorm ",
];

/// Scalar, vector and matrix names such as `uint`, `half3` and `int64_t2x4`.
pub(crate) fn numeric_type(name: &str, options: &Options) -> Option<Type> {
    let digit = |byte: u8| (b'1'..=b'4').contains(&byte).then(|| byte - b'0');
    let (base, shape) = match *name.as_bytes() {
        [.., rows @ b'0'..=b'9', b'x', columns] => {
            (name.get(..name.len() - 3)?, Shape::Matrix(digit(rows)?, digit(columns)?))
        }
        [.., length @ b'0'..=b'9'] => (&name[..name.len() - 1], Shape::Vector(digit(length)?)),
        _ => (name, Shape::Scalar),
    };
    let has_16bit = options.enable_16bit_types;
    let scalar = match base {
        "bool" => Scalar::Bool,
        "int" | "int32_t" => Scalar::I32,
        "uint" | "uint32_t" | "dword" | "uint8_t4_packed" | "int8_t4_packed" => Scalar::U32,
        "int64_t" => Scalar::I64,
        "uint64_t" => Scalar::U64,
        "float" | "float32_t" => Scalar::F32,
        "double" | "float64_t" => Scalar::F64,
        "half" | "float16_t" | "min16float" if has_16bit => Scalar::F16,
        "int16_t" | "min16int" if has_16bit => Scalar::I16,
        "uint16_t" | "min16uint" if has_16bit => Scalar::U16,
        "half" => Scalar::F32,
        _ => return None,
    };
    Some(Type::Numeric(scalar, shape))
}

/// A texel has at most 16 bytes.
pub(super) fn is_too_wide(texel: Type) -> bool {
    texel.numeric().is_some_and(|(scalar, shape)| scalar.bytes() * shape.components() > 16)
}

impl<'a> Checker<'a> {
    /// The type of a declaration, with the orientation and constness that its modifiers and aliases give.
    pub(in crate::check) fn declared_type(
        &mut self,
        name: &'a ast::TypeName,
        modifiers: &[Modifier],
    ) -> Result<Declared> {
        let element = self.element_type(name, modifiers)?;
        Ok(Declared { ty: self.with_dimensions(element.ty, &name.dimensions, name.path.span())?, ..element })
    }

    pub(in crate::check) fn type_name(&mut self, name: &'a ast::TypeName) -> Result<Type> {
        Ok(self.declared_type(name, &[])?.ty)
    }

    /// Like [`Self::declared_type`], but without the array sizes.
    pub(super) fn element_type(&mut self, name: &'a ast::TypeName, modifiers: &[Modifier]) -> Result<Declared> {
        let path = &name.path;
        if let Some(ty) = self.library_type_in_vk(path)? {
            return Ok(ty.into());
        }
        let mut declared = self.nested(path.span(), |checker| match checker.resolve(path)? {
            Some(symbol) => checker.type_of_symbol(symbol, path.last()),
            None => match checker.built_in_type(path.last())? {
                Some(ty) => Ok(ty.into()),
                None => Err(checker.undeclared(&path.last().name)),
            },
        })?;
        for modifier in modifiers {
            match modifier {
                Modifier::RowMajor => declared.orientation = Some(Orientation::RowMajor),
                Modifier::ColumnMajor => declared.orientation = Some(Orientation::ColumnMajor),
                Modifier::Const => declared.is_const = true,
                Modifier::Precise => self.uses(Feature::Precise),
                Modifier::GloballyCoherent => self.uses(Feature::Coherent),
                _ => {}
            }
        }
        if declared.orientation.is_some() {
            let is_matrix = matches!(self.types.innermost(declared.ty), Type::Numeric(_, Shape::Matrix(..)));
            self.uses_if(is_matrix, Feature::Orientation);
        }
        Ok(declared)
    }

    pub(super) fn with_dimensions(
        &mut self,
        element: Type,
        sizes: &'a [Option<ast::Expr>],
        span: Span,
    ) -> Result<Type> {
        sizes.iter().rev().try_fold(element, |element, size| match size {
            Some(size) => {
                let length = self.constant_integer(size)?;
                self.array_of(element, length, size.span)
            }
            None => unsupported(span, "an array without a size, here,"),
        })
    }

    pub(in crate::check) fn array_of(&mut self, element: Type, length: i128, span: Span) -> Result<Type> {
        self.require_complete(element, span)?;
        if length == 0 {
            return unsupported(span, "an array of no elements");
        }
        if length < 0 {
            return error(span, "an array needs at least one element");
        }
        let extent = self.extent(element);
        if length.saturating_mul(extent.nodes.into()) > limits::TYPE_SCALARS.into() {
            return past_limit(span, limits::TYPE_SCALARS, "scalars in one type");
        }
        if extent.depth >= limits::TYPE_DEPTH {
            return past_limit(span, limits::TYPE_DEPTH, "types inside one another");
        }
        let ty = Type::Array(self.types.intern(element), length as u32);
        self.note_type(ty);
        Ok(ty)
    }

    /// The type that `symbol` names when given the segment's template arguments.
    pub(in crate::check) fn type_of_symbol(
        &mut self,
        symbol: Symbol<'a>,
        segment: &'a ast::Segment,
    ) -> Result<Declared> {
        let name = &segment.name;
        match (symbol, segment.arguments.as_deref()) {
            (Symbol::Type(declared), None) => {
                self.uses_if(self.is_inside_struct(declared.ty), Feature::OwnType);
                Ok(declared)
            }
            // Inside a struct template its name stands for the instance, yet may be given other arguments.
            (Symbol::Type(Declared { ty: Type::Struct(id), .. }), Some(arguments)) => {
                match self.declarations.structs[id.index()].instance_of.clone() {
                    Some((template, _)) => self.struct_instance(template, arguments, name.span).map(Declared::from),
                    None => error(name.span, format!("`{}` is not a template", name.text)),
                }
            }
            (Symbol::StructTemplate(template), Some(arguments)) => {
                self.struct_instance(template, arguments, name.span).map(Declared::from)
            }
            (Symbol::AliasTemplate(alias, scope), Some(arguments)) => {
                self.alias_instance(alias, scope, arguments, name.span)
            }
            (Symbol::VkType(kind), Some(arguments)) => self.vk_type(kind, arguments, name.span).map(Declared::from),
            (Symbol::StructTemplate(_) | Symbol::AliasTemplate(..) | Symbol::VkType(_), None) => {
                error(name.span, format!("`{}` needs template arguments", name.text))
            }
            (Symbol::Type(_), Some(_)) => error(name.span, format!("`{}` is not a template", name.text)),
            _ => error(name.span, format!("`{}` is not a type", name.text)),
        }
    }

    /// Whether the code being checked is in a method of `ty`, or in the signature of one.
    fn is_inside_struct(&self, ty: Type) -> bool {
        let Type::Struct(id) = ty else { return false };
        let own = self.declarations.structs[id.index()].scope;
        self.scope != own && self.enclosing_scopes().any(|scope| scope == own)
    }

    /// `None` if HLSL has no type of that name.
    pub(in crate::check) fn built_in_type(&mut self, segment: &'a ast::Segment) -> Result<Option<Type>> {
        let (mut name, span) = (segment.name.text.as_str(), segment.name.span);
        let writable = name.strip_prefix("RasterizerOrdered").map(|rest| format!("RW{rest}"));
        if let Some(writable) = writable.as_deref().filter(|name| ClassId::named(name).is_some()) {
            self.note_ordered(span);
            name = writable;
        } else if name == "TextureBuffer" {
            self.only_checks(Feature::TextureBuffer, span);
            name = "ConstantBuffer";
        }
        let plain = match name {
            "void" => Some(Type::Void),
            "ByteAddressBuffer" => Some(Type::Resource(Resource::ByteAddress { writable: false })),
            "RWByteAddressBuffer" => Some(Type::Resource(Resource::ByteAddress { writable: true })),
            _ => numeric_type(name, self.options).or_else(|| self.qualified_number(name, span)),
        };
        let ty = match plain {
            Some(_) if segment.arguments.is_some() => return error(span, format!("`{name}` is not a template")),
            Some(ty) => ty,
            None => match self.built_in_template(name, segment)? {
                Some(ty) => ty,
                None if FOREIGN_TYPES.iter().any(|start| name.starts_with(start)) => {
                    return unsupported(span, format!("the type `{name}`"));
                }
                None if numeric_type(name, &Options { enable_16bit_types: true, ..Options::default() }).is_some() => {
                    return error(span, format!("`{name}` needs the flag -enable-16bit-types"));
                }
                None => return Ok(None),
            },
        };
        self.note_type(ty);
        Ok(Some(ty))
    }

    fn built_in_template(&mut self, name: &str, segment: &'a ast::Segment) -> Result<Option<Type>> {
        let span = segment.name.span;
        let writable = name.starts_with("RW");
        let dimension = match name {
            "Buffer" | "RWBuffer" => Some(Dimension::Buffer),
            "RWTexture1D" => Some(Dimension::D1),
            "RWTexture2D" => Some(Dimension::D2),
            "RWTexture3D" => Some(Dimension::D3),
            "vector" | "matrix" | "StructuredBuffer" | "RWStructuredBuffer" | "ConstantBuffer" => None,
            _ => return self.library_type(name, segment),
        };
        let values = self.template_values(segment.arguments.as_deref().unwrap_or_default())?;
        let resource = match (name, dimension, &values[..]) {
            ("vector" | "matrix", ..) => return self.shaped_type(name == "matrix", &values, span).map(Some),
            (_, Some(dimension), []) => {
                self.doubts_if(writable, span);
                Resource::Image(Image { dimension, scalar: Scalar::F32, components: 4, writable })
            }
            (_, Some(dimension), &[TemplateValue::Type(texel)]) => match texel {
                Type::Numeric(scalar, shape @ (Shape::Scalar | Shape::Vector(_))) if scalar != Scalar::Bool => {
                    self.doubts_if(is_too_wide(texel), span);
                    Resource::Image(Image { dimension, scalar, components: shape.components() as u8, writable })
                }
                _ => return unsupported(span, format!("{} as a texel", self.quote(texel))),
            },
            ("ConstantBuffer", _, &[TemplateValue::Type(ty)]) => {
                self.require_layout(ty, span)?;
                let Type::Struct(id) = ty else { return error(span, "`ConstantBuffer` takes a struct") };
                self.note_constants(ty, span);
                Resource::Constant(id)
            }
            (_, None, &[TemplateValue::Type(element)]) => {
                self.require_layout(element, span)?;
                self.note_stored(element);
                Resource::Structured { element: self.types.intern(element), writable }
            }
            _ => return error(span, format!("`{name}` takes one type")),
        };
        Ok(Some(Type::Resource(resource)))
    }

    /// `vector<T, N>` or `matrix<T, R, C>`. What is left out is `float` and 4.
    fn shaped_type(&mut self, is_matrix: bool, values: &[TemplateValue], span: Span) -> Result<Type> {
        let scalar = match values.first() {
            None => Scalar::F32,
            Some(&TemplateValue::Type(Type::Numeric(scalar, Shape::Scalar))) => scalar,
            Some(_) => return error(span, "the components of a vector or a matrix must be scalars"),
        };
        let length = |index: usize| match values.get(index) {
            None => Ok(4),
            Some(&TemplateValue::Integer(length @ 1..=4)) => Ok(length as u8),
            Some(TemplateValue::Integer(5..)) if !is_matrix => {
                unsupported(span, "a vector of more than four components")
            }
            Some(_) => error(span, "a length must be a number from 1 to 4"),
        };
        if values.len() > 2 + usize::from(is_matrix) {
            return error(span, "too many template arguments");
        }
        Ok(Type::Numeric(
            scalar,
            if is_matrix { Shape::Matrix(length(1)?, length(2)?) } else { Shape::Vector(length(1)?) },
        ))
    }

    /// Checks that a variable can have this type.
    pub(in crate::check) fn require_complete(&self, ty: Type, span: Span) -> Result<()> {
        match ty {
            Type::Void => error(span, "nothing can be stored in a `void`"),
            Type::Struct(id) if !self.declarations.structs[id.index()].is_complete => {
                error(span, format!("{} is not complete here", self.quote(ty)))
            }
            _ => Ok(()),
        }
    }

    /// For a member of a constant buffer. No rule says whether an empty element takes a row there, as it does in DXC.
    pub(super) fn note_constants(&mut self, ty: Type, span: Span) {
        if self.contents(ty).hollow_arrays {
            self.only_checks(Feature::EmptyStruct, span);
        }
    }

    /// Checks that a buffer can hold this type.
    pub(in crate::check) fn require_layout(&mut self, ty: Type, span: Span) -> Result<()> {
        self.require_bytes(ty, span)?;
        self.uses_if(self.contents(ty).column_int_matrices, Feature::ColumnIntMatrix);
        Ok(())
    }

    /// The same for a byte-address buffer.
    pub(in crate::check) fn require_bytes(&mut self, ty: Type, span: Span) -> Result<()> {
        self.require_complete(ty, span)?;
        if matches!(ty, Type::Resource(Resource::Object { class, .. }) if class.feature == Feature::OtherInlineSpirv) {
            return unsupported(span, "`vk::ext_type` in a buffer");
        } else if !self.contents(ty).has_layout() {
            return error(span, format!("{} has no layout, so it cannot lie in a buffer", self.quote(ty)));
        }
        self.note_laid_out(ty);

        Ok(())
    }
}
