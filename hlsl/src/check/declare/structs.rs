//! Structs and classes: their members, bases and bit-fields.

use super::{StructTemplateId, TemplateValue};
use crate::check::scope::{ScopeId, ScopeKind, Symbol};
use crate::check::usage::Contents;
use crate::check::{Checker, Result, error, past_limit};
use crate::features::Feature;
use crate::library::ClassId;
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Item, Modifier};
use crate::types::{BitField, Bits, Member, Offset, Shape, Struct, StructId, Type, TypeOperand};

pub(in crate::check) struct StructInfo<'a> {
    pub scope: ScopeId,
    pub is_complete: bool,
    pub contents: Contents,
    extent: Extent,
    /// The declaration of each member; none for a base.
    pub members: Vec<Option<&'a ast::Variable>>,
    /// The position of the member that is, or holds the bit-field of, each name. Bases are not included.
    pub positions: rustc_hash::FxHashMap<&'a str, u32>,
    pub(super) instance_of: Option<(StructTemplateId, Vec<TemplateValue>)>,
    /// What the struct stands for in a spelled type.
    pub(super) operand: Option<TypeOperand>,
}

/// Measures of a type.
#[derive(Clone, Copy)]
pub(in crate::check) struct Extent {
    /// Its flattened scalars.
    pub scalars: u32,
    /// Its scalars and structs, which bounds the work of any walk over it.
    pub nodes: u32,
    pub depth: usize,
    /// In bytes.
    pub widest_scalar: u32,
}

impl Extent {
    const LEAF: Extent = Extent { scalars: 1, nodes: 1, depth: 0, widest_scalar: 8 };
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn extent(&self, ty: Type) -> Extent {
        match ty {
            Type::Struct(id) => self.declarations.structs[id.index()].extent,
            Type::Array(element, length) => {
                let one = self.extent(self.types[element]);
                Extent { scalars: one.scalars * length, nodes: one.nodes * length, depth: one.depth + 1, ..one }
            }
            Type::Pointer(_, target) => Extent { depth: self.extent(self.types[target]).depth + 1, ..Extent::LEAF },
            _ => ty.numeric().map_or(Extent::LEAF, |(scalar, shape)| {
                let scalars = shape.components();
                Extent { scalars, nodes: scalars, depth: 0, widest_scalar: scalar.bytes() }
            }),
        }
    }

    /// An incomplete struct with no members, whose scope is inside `parent`.
    pub(super) fn new_struct(&mut self, name: String, parent: ScopeId, span: Span) -> StructId {
        let scope = self.new_scope(ScopeKind::Members, parent, None);
        self.scopes[scope].prefix = format!("{name}::");
        self.declarations.structs.push(StructInfo {
            scope,
            is_complete: false,
            contents: Contents::default(),
            extent: Extent { scalars: 0, nodes: 1, depth: 1, widest_scalar: 1 },
            members: Vec::new(),
            positions: Default::default(),
            instance_of: None,
            operand: None,
        });
        self.types.structs.push(Struct { name, members: Vec::new(), span })
    }

    pub(super) fn declare_struct(&mut self, syntax: &'a ast::Struct) -> Result<()> {
        self.uses(Feature::Struct);
        self.uses_if(syntax.is_class, Feature::Class);
        self.uses_if(syntax.specialization.is_some(), Feature::Specialization);
        self.uses_if(ClassId::named(&syntax.name.text).is_some(), Feature::BuiltinName);
        if syntax.template.is_some() {
            return self.declare_struct_template(syntax);
        }
        let name = &syntax.name;
        let earlier = match self.own_symbol(self.scope, &name.text) {
            Some(Symbol::Type(super::Declared { ty: Type::Struct(id), .. })) => Some(*id),
            _ => None,
        };
        let id = match earlier {
            Some(id) if syntax.members.is_none() || !self.declarations.structs[id.index()].is_complete => id,
            _ => {
                let id = self.new_struct(self.qualified(&name.text), self.scope, name.span);
                self.define_type(name, Type::Struct(id).into())?;
                id
            }
        };
        self.define_struct(id, syntax)
    }

    /// Fills in a struct, unless `syntax` is a forward declaration.
    pub(super) fn define_struct(&mut self, id: StructId, syntax: &'a ast::Struct) -> Result<()> {
        let Some(items) = &syntax.members else { return Ok(()) };
        self.apply_attributes(&syntax.attributes)?;
        let scope = self.declarations.structs[id.index()].scope;
        self.within(scope, |checker| {
            if let Some(base) = &syntax.base {
                checker.add_base(id, base)?;
            }
            for item in items {
                checker.spend(1, syntax.name.span)?;
                match item {
                    Item::Variable(variable) if variable.modifiers.contains(&Modifier::Static) => {
                        checker.declare_static_member(variable)?;
                    }
                    Item::Variable(variable) => {
                        checker.doubt_placement(variable, super::placement::Site::Field);
                        let element = checker.add_field(id, variable)?;
                        checker.uses_if(matches!(element, Type::Struct(_)), Feature::NestedStruct);
                        checker.define(&variable.name, Symbol::Field)?;
                    }
                    Item::Function(function) => checker.declare_function(function, Some(id))?,
                    Item::ConstantBlock(block) => return error(block.name.span, "a cbuffer cannot be in a struct"),
                    other => checker.declare_item(other)?,
                }
            }
            Ok(())
        })?;
        self.uses_if(self.declarations.structs[id.index()].contents.resources, Feature::ResourceMember);
        self.uses_if(items.is_empty(), Feature::EmptyStruct);
        self.declarations.structs[id.index()].is_complete = true;
        Ok(())
    }

    fn declare_static_member(&mut self, variable: &'a ast::Variable) -> Result<()> {
        self.uses(Feature::StaticMember);
        self.uses_if(variable.is_defined_outside, Feature::StaticDefinition);
        self.declare_global(variable)?;
        // As in C++, only a constant integer may be given its value in the struct.
        let declared = self.element_type(&variable.ty, &variable.modifiers)?;
        let is_integer = matches!(declared.ty.numeric(), Some((scalar, Shape::Scalar)) if !scalar.is_float());
        let is_inside = variable.initializer.is_some() && !variable.is_defined_outside;
        self.doubts_if(is_inside && !(declared.is_const && is_integer), variable.name.span);
        Ok(())
    }

    fn add_base(&mut self, id: StructId, name: &'a ast::TypeName) -> Result<()> {
        self.uses(Feature::Inheritance);
        let (ty, span) = (self.type_name(name)?, name.path.span());
        let Type::Struct(base) = ty else { return error(span, "a base must be a struct") };
        self.require_complete(ty, span)?;
        self.extend_scope(self.scope, self.declarations.structs[base.index()].scope);
        let (name, orientation) = (self.types[base].name.clone(), self.options.orientation);
        let member = Member { name, ty, orientation, offset: None, is_base: true, bit_fields: Vec::new(), span };
        self.add_member(id, member, None)
    }

    /// Adds a data member to a struct or a cbuffer. Gives its type, without any arrays around it.
    pub(super) fn add_field(&mut self, id: StructId, variable: &'a ast::Variable) -> Result<Type> {
        let span = variable.name.span;
        let declared = self.declared_type(&variable.ty, &variable.modifiers)?;
        self.require_complete(declared.ty, span)?;
        self.note_stored(declared.ty);
        let written = self.number_of(&variable.attributes, "vk::offset")?;
        self.uses_if(written.is_some(), Feature::ExplicitOffset);
        self.uses_if(variable.pack_offset.is_some(), Feature::PackOffset);
        let packed = variable.pack_offset.map(|at| at.row.saturating_mul(16).saturating_add(at.component * 4));
        let offset = written.map(Offset::Vulkan).or(packed.map(Offset::Packed));
        if offset.is_some_and(|offset| offset.bytes() > limits::MEMBER_OFFSET) {
            return past_limit(span, limits::MEMBER_OFFSET, "bytes in an offset");
        }
        let orientation = declared.orientation.unwrap_or(self.options.orientation);
        let name = variable.name.text.clone();
        let member = Member {
            name: name.into(),
            ty: declared.ty,
            orientation,
            offset,
            is_base: false,
            bit_fields: Vec::new(),
            span,
        };
        match &variable.bit_width {
            Some(width) => self.add_bit_field(id, member, width, variable)?,
            None => self.add_member(id, member, Some(variable))?,
        }
        let position = self.types[id].members.len() as u32 - 1;
        self.declarations.structs[id.index()].positions.insert(&variable.name.text, position);
        for decoration in self.apply_attributes(&variable.attributes)? {
            self.requirements.member_decorations.push((id, position, decoration));
        }
        Ok(self.types.innermost(declared.ty))
    }

    /// Bit-fields share a word while their type stays the same and they fit.
    fn add_bit_field(
        &mut self,
        id: StructId,
        mut word: Member,
        width: &'a ast::Expr,
        syntax: &'a ast::Variable,
    ) -> Result<()> {
        self.uses(Feature::BitField);
        let Some((scalar, Shape::Scalar)) = word.ty.numeric().filter(|(scalar, _)| scalar.is_integer()) else {
            return error(word.span, "a bit-field must be an integer");
        };
        let width = match self.constant_integer(width)? {
            _ if word.name.is_empty() => return crate::check::unsupported(width.span, "a bit-field without a name"),
            bits if (1..=scalar.bits().into()).contains(&bits) => bits as u8,
            _ => return error(width.span, format!("the width of this bit-field must be 1 to {}", scalar.bits())),
        };
        let (name, ty) = (word.name.clone(), word.ty);
        if let Some(open) = self.types.structs[id].members.last_mut().filter(|last| last.ty == Type::scalar(scalar))
            && let Some(offset) = open.bit_fields.last().map(|last| last.bits.offset + last.bits.width)
            && u32::from(offset + width) <= scalar.bits()
            && word.offset.is_none()
        {
            open.bit_fields.push(BitField { name, ty, bits: Bits { offset, width } });
            self.declarations.structs[id.index()].extent.scalars += 1;
            self.declarations.structs[id.index()].extent.nodes += 1;
            return Ok(());
        }
        word.ty = Type::scalar(scalar);
        word.bit_fields.push(BitField { name, ty, bits: Bits { offset: 0, width } });
        self.add_member(id, word, Some(syntax))
    }

    fn add_member(&mut self, id: StructId, member: Member, syntax: Option<&'a ast::Variable>) -> Result<()> {
        let (added, contents) = (self.extent(member.ty), self.oriented_contents(member.ty, member.orientation));
        let info = &mut self.declarations.structs[id.index()];
        info.contents = info.contents.union(contents);
        info.extent = Extent {
            scalars: info.extent.scalars + added.scalars,
            nodes: info.extent.nodes + added.nodes,
            depth: info.extent.depth.max(added.depth + 1),
            widest_scalar: info.extent.widest_scalar.max(added.widest_scalar),
        };
        if info.extent.nodes > limits::TYPE_SCALARS {
            return past_limit(member.span, limits::TYPE_SCALARS, "scalars in one type");
        }
        if info.extent.depth > limits::TYPE_DEPTH {
            return past_limit(member.span, limits::TYPE_DEPTH, "types inside one another");
        }
        info.members.push(syntax);
        self.types.structs[id].members.push(member);
        Ok(())
    }

    pub(in crate::check) fn base_of(&self, id: StructId) -> Option<StructId> {
        match self.types[id].members.first() {
            Some(&Member { is_base: true, ty: Type::Struct(base), .. }) => Some(base),
            _ => None,
        }
    }

    /// How many steps lead from `derived` to `base`: 0 if they are the same.
    pub(in crate::check) fn steps_to_base(&self, derived: StructId, base: StructId) -> Option<usize> {
        std::iter::successors(Some(derived), |&id| self.base_of(id)).position(|id| id == base)
    }
}
