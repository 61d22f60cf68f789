//! The methods of resources and of device pointers.

use super::{Call, library};
use crate::check::declare::TemplateValue;
use crate::check::expr::Term;
use crate::check::{Checker, Result, error, unsupported};
use crate::features::Feature;
use crate::layout::Layout;
use crate::library::ClassId;
use crate::program::{Expr, ExprKind, Place, PlaceKind};
use crate::types::{Resource, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn call_built_in_method(&mut self, object: Term, call: Call) -> Result<Term> {
        let (ty, span) = (object.ty(), call.span);
        let is_byte_address = matches!(ty, Type::Resource(Resource::ByteAddress { .. }));
        let value = match (ty, call.name) {
            (Type::DevicePointer(..), "Get") => {
                let [] = call.exactly()?;
                let pointer = self.value(object)?;
                return self.deref(pointer).map(Term::Place);
            }
            (Type::Resource(Resource::Object { class, .. }), name) if library::has(name, Some(class)) => {
                self.call_library(Some(object), call)?
            }
            (Type::Resource(Resource::Object { class, .. }), name)
                if class.image.is_some() && name.starts_with("Gather") =>
            {
                return unsupported(span, format!("`{name}` of this texture"));
            }
            (Type::Resource(resource), "GetDimensions") if !matches!(resource, Resource::Object { .. }) => {
                self.get_dimensions(object, resource, call)?
            }
            (_, name) if is_byte_address && name.starts_with("Interlocked") => {
                let buffer = self.value(object)?;
                self.interlocked_method(buffer, call)?
            }
            (_, "Load" | "Load2" | "Load3" | "Load4" | "Store" | "Store2" | "Store3" | "Store4") if is_byte_address => {
                self.access_bytes(object, call)?
            }
            (Type::Resource(Resource::Structured { .. } | Resource::Image(_)), "Load") if call.arguments.len() == 1 => {
                self.uses_if(matches!(ty, Type::Resource(Resource::Structured { .. })), Feature::BufferLoad);
                let [index] = call.exactly()?;
                let element = self.index(object, index, span)?;
                self.value(element)?
            }
            (Type::Resource(resource), name) if library::has(name, Some(ClassId::of(resource))) => {
                self.call_library(Some(object), call)?
            }
            (Type::Resource(_), "Load") => return unsupported(span, "this use of `Load`"),
            (_, name) => return error(span, format!("{} has no method `{name}`", self.quote(ty))),
        };
        Ok(Term::Value(value))
    }

    fn access_bytes(&mut self, buffer: Term, call: Call) -> Result<Expr> {
        let (is_load, span) = (call.name.starts_with("Load"), call.span);
        let words = call.name.bytes().last().filter(u8::is_ascii_digit).map(|digit| digit - b'0');
        let stored = call.arguments.get(1).filter(|term| !is_load && !matches!(term, Term::Literal(..))).map(Term::ty);
        let ty = match (&call.template_values[..], words) {
            ([], Some(words)) => Type::vector_or_scalar(Scalar::U32, words),
            // `Store` is a template, so it stores the bits of whatever it is given.
            ([], None) => {
                stored.or(call.arguments.get(1).map(Term::ty).filter(|&ty| ty == Type::FLOAT)).unwrap_or(Type::UINT)
            }
            (&[TemplateValue::Type(ty)], None) => ty,
            _ => return error(span, format!("these are not the template arguments that `{}` takes", call.name)),
        };
        let ty = if let Type::Resource(Resource::Constant(id)) = ty { Type::Struct(id) } else { ty };
        self.require_bytes(ty, span)?;
        self.uses_if(!call.template_values.is_empty() || words.is_none() && ty != Type::UINT, Feature::TemplatedLoad);
        self.note_copy(ty);
        let buffer = Box::new(self.value(buffer)?);
        let place = |offset| Place {
            kind: PlaceKind::Bytes { buffer, offset: Box::new(offset) },
            ty,
            space: Space::StorageBuffer,
            span,
        };
        if is_load && call.arguments.len() == 2 {
            unsupported(span, "a load with a status")
        } else if is_load {
            let [offset] = self.converted_to(call, [Type::UINT])?;
            Ok(Expr::load(place(offset)))
        } else {
            let [offset, value] = self.converted_to(call, [Type::UINT, ty])?;
            let place = place(offset);
            self.check_store(&place, span)?;
            Ok(Expr::assign(place, value).converted(Type::Void))
        }
    }

    fn get_dimensions(&mut self, object: Term, resource: Resource, call: Call) -> Result<Expr> {
        self.uses(Feature::Dimensions);
        let span = call.span;
        let rank = if let Resource::Image(image) = resource { image.dimension.rank() } else { 1 };
        let size = Expr {
            kind: ExprKind::Size(Box::new(self.value(object)?)),
            ty: Type::vector_or_scalar(Scalar::U32, rank),
            span,
        };
        let mut steps = Vec::new();
        let size = self.hold(&mut steps, size);
        let results: Vec<Expr> = match resource {
            Resource::Structured { element, .. } => {
                let (_, stride) = Layout::of_element(&self.types, self.types[element], self.options);
                vec![size, Expr::uint(stride, span)]
            }
            _ if rank == 1 => vec![size],
            _ => (0..rank.into()).map(|axis| size.clone().component(axis)).collect(),
        };
        if call.arguments.len() != results.len() {
            return error(span, format!("`GetDimensions` takes {} argument(s) here", results.len()));
        }
        let places = self.out_arguments(call.arguments)?;
        self.store_results(places, results, steps, span)
    }
}
