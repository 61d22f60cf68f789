//! Members and subscripts.

use super::Term;
use crate::check::scope::{Symbol, suggestion};
use crate::check::{Checker, Result, error, past_limit};
use crate::features::Feature;
use crate::limits;
use crate::program::{BinaryOp, DescriptorId, Expr, ExprKind, Place, PlaceKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Resource, Scalar, Shape, Space, StructId, Type, TypeId};

/// An array of descriptors, or a row of one that has several dimensions.
#[derive(Clone)]
pub(in crate::check) struct Descriptors {
    id: DescriptorId,
    /// An array, of length 0 if it is unbounded.
    pub ty: Type,
    /// The flattened index of the first resource; none for the whole array.
    start: Option<Box<Expr>>,
    pub span: Span,
}

impl Descriptors {
    pub fn all(id: DescriptorId, ty: Type, span: Span) -> Self {
        Descriptors { id, ty, start: None, span }
    }

    pub fn unbounded(id: DescriptorId, element: TypeId, span: Span) -> Self {
        Descriptors::all(id, Type::Array(element, 0), span)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn member(&mut self, object: Term, path: &'a ast::Path) -> Result<Term> {
        let name = &path.last().name;
        match object.ty() {
            Type::Numeric(..) => self.swizzle(object, name),
            Type::Struct(id) | Type::Resource(Resource::Constant(id)) => {
                let owner = self.named_base(id, path)?;
                match self.find_in(self.declarations.structs[owner.index()].scope, &name.text) {
                    Some(Symbol::Term(static_member)) => Ok(static_member.clone()),
                    Some(Symbol::Functions(_)) => {
                        error(name.span, format!("`{}` is a method, and must be called", name.text))
                    }
                    _ => {
                        let object = self.member_holder(object)?;
                        self.field(self.base_part(object, owner), name).map(Term::Place)
                    }
                }
            }
            other => error(name.span, format!("{} has no member `{}`", self.quote(other), name.text)),
        }
    }

    /// The struct in which to look for a member: the object's own, or the base in `object.Base::member`.
    pub(in crate::check) fn named_base(&mut self, object: StructId, path: &'a ast::Path) -> Result<StructId> {
        let Some(scope) = self.qualifier(path)? else { return Ok(object) };
        let mut bases = std::iter::successors(Some(object), |&id| self.base_of(id));
        let problem = || error(path.span(), format!("this names no base of `{}`", self.types[object].name));
        bases.find(|id| self.declarations.structs[id.index()].scope == scope).map_or_else(problem, Ok)
    }

    /// The part of `place` that is `base`, or `place` itself.
    pub(in crate::check) fn base_part(&self, mut place: Place, base: StructId) -> Place {
        while matches!(place.ty, Type::Struct(id) if id != base && self.base_of(id).is_some()) {
            let span = place.span;
            place = self.member_at(place, 0, span);
        }
        place
    }

    /// The stored member at `index` of a struct.
    pub(in crate::check) fn member_at(&self, object: Place, index: u32, span: Span) -> Place {
        let Type::Struct(id) = object.ty else { unreachable!("only structs have members") };
        Place { span, ..object.step(self.types[id].members[index as usize].ty, |base| PlaceKind::Member(base, index)) }
    }

    /// The data member of a struct or of one of its bases.
    pub(in crate::check) fn field(&mut self, object: Place, name: &ast::Name) -> Result<Place> {
        let Type::Struct(object_id) = object.ty else { unreachable!("only structs have members") };
        let bases = || std::iter::successors(Some(object_id), |&id| self.base_of(id));
        let found = bases()
            .find_map(|id| Some((id, *self.declarations.structs[id.index()].positions.get(name.text.as_str())?)));
        let Some((id, index)) = found else {
            self.require_complete(object.ty, name.span)?;
            let known = bases().flat_map(|id| self.names_in(self.declarations.structs[id.index()].scope));
            let hint = suggestion(&name.text, known);
            return error(name.span, format!("{} has no member `{}`{hint}", self.quote(object.ty), name.text));
        };
        let span = object.span;
        let member = self.member_at(self.base_part(object, id), index, span);
        Ok(match self.types[id].members[index as usize].bit_fields.iter().find(|field| field.name == name.text) {
            Some(field) => member.step(field.ty, |word| PlaceKind::BitField(word, field.bits)),
            None => member,
        })
    }

    pub(in crate::check) fn index(&mut self, base: Term, index: Term, span: Span) -> Result<Term> {
        let (kind, ty, space) = match (base.ty(), base) {
            (_, Term::Descriptors(descriptors)) => return self.pick_descriptors(descriptors, index, span),
            (Type::Struct(_) | Type::Resource(Resource::Constant(_)), base) => {
                return self.call_operator("[]", base, vec![index], span);
            }
            (Type::Resource(Resource::Structured { element, .. }), base) => {
                let (buffer, index) = (Box::new(self.value(base)?), Box::new(self.convert_whole(index, Type::UINT)?));
                (PlaceKind::Element { buffer, index }, self.types[element], Space::StorageBuffer)
            }
            (Type::Resource(Resource::Object { .. }), base) => return self.index_object(base, index, span),
            (Type::Resource(Resource::Image(image)), base) => {
                let coordinate =
                    Box::new(self.convert_whole(index, Type::vector_or_scalar(Scalar::U32, image.dimension.rank()))?);
                (PlaceKind::Texel { image: Box::new(self.value(base)?), coordinate }, image.texel(), Space::Image)
            }
            (_, base) => {
                let base = self.place(base)?;
                return self.subscript(base, index).map(Term::Place);
            }
        };
        Ok(Term::Place(Place { kind, ty, space, span }))
    }

    /// An element of an array, a row of a matrix or a component of a vector.
    pub(in crate::check) fn subscript(&mut self, base: Place, index: Term) -> Result<Place> {
        let (ty, length) = match base.ty {
            Type::Array(element, length) => (self.types[element], length),
            Type::Numeric(scalar, Shape::Vector(length)) => (Type::scalar(scalar), length.into()),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                (Type::Numeric(scalar, Shape::Vector(columns)), rows.into())
            }
            other => return error(base.span, format!("{} cannot be indexed", self.quote(other))),
        };
        let (index, constant) = self.subscript_value(index)?;
        let is_array = matches!(base.ty, Type::Array(..));
        match constant {
            // In a template it is an error only if it is run, since a condition may guard it.
            Some(at) if !((0..length.into()).contains(&at) || is_array && self.is_in_template(self.scope)) => {
                return error(index.span, format!("the index {at} is outside {}", self.quote(base.ty)));
            }
            Some(_) => {}
            None => {
                self.uses(if is_array { Feature::DynamicIndex } else { Feature::ComponentIndex });
                self.note_choice(ty);
            }
        }
        self.uses_if(matches!(base.kind, PlaceKind::Swizzle(..)), Feature::SwizzleIndex);
        self.note_part_of(&base);
        Ok(base.step(ty, |base| PlaceKind::Index(base, Box::new(index))))
    }

    /// An index as an integer, and its value if it is a constant.
    fn subscript_value(&mut self, index: Term) -> Result<(Expr, Option<i128>)> {
        let scalar = match index.ty() {
            Type::Numeric(scalar, Shape::Scalar) if scalar.is_float() => Scalar::U32,
            _ => self.integer_scalar(&index, "an index")?,
        };
        let index = self.convert(index, Type::scalar(scalar))?;
        let constant = self.evaluate(&index);
        Ok((index, constant))
    }

    fn pick_descriptors(&mut self, descriptors: Descriptors, index: Term, span: Span) -> Result<Term> {
        let Descriptors { id, ty: Type::Array(element, length), start, .. } = descriptors else {
            unreachable!("descriptors come in arrays")
        };
        let (index, constant) = self.subscript_value(index)?;
        if let Some(at) = constant.filter(|&at| at < 0 || length > 0 && at >= length.into()) {
            return error(index.span, format!("the index {at} is outside this array of resources"));
        }
        self.uses_if(constant.is_none(), Feature::DynamicIndex);
        let ty = self.types[element];
        let mut offset = index.converted(Type::UINT);
        if let stride @ 2.. = self.extent(ty).scalars {
            offset = offset.with_number(BinaryOp::Multiply, stride.into());
        }
        let start = Some(Box::new(match start {
            Some(start) => Expr::binary(BinaryOp::Add, *start, offset),
            None => offset,
        }));
        Ok(match ty {
            Type::Resource(_) => Term::Value(Expr { kind: ExprKind::Descriptor(id, start), ty, span }),
            _ => Term::Descriptors(Descriptors { id, ty, start, span }),
        })
    }

    /// Descriptors as an array value.
    pub(super) fn gather(&mut self, descriptors: Descriptors) -> Result<Expr> {
        let Descriptors { id, ty, start, span } = descriptors;
        let count = match self.extent(ty).scalars {
            0 => return error(span, "an unbounded array can only be indexed"),
            count if count > limits::STRUCT_RESOURCES => {
                return past_limit(span, limits::STRUCT_RESOURCES, "resources in one value");
            }
            count => count,
        };
        self.spend(count as usize, span)?;
        let mut steps = Vec::new();
        let start = start.map(|start| self.hold(&mut steps, *start));
        let resource = |at: u32| {
            let index = start.clone().map_or(Expr::uint(at, span), |start| start.with_number(BinaryOp::Add, at.into()));
            Expr { kind: ExprKind::Descriptor(id, Some(Box::new(index))), ty: self.types.innermost(ty), span }
        };
        Ok(Expr::construct((0..count).map(resource).collect(), ty, span).after(steps))
    }
}
