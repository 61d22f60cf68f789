//! Resources that the application binds, and their binding numbers.

use std::ops;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Arena;
use crate::check::expr::{Descriptors, Term};
use crate::check::scope::Symbol;
use crate::check::{Checker, Result, attributes, error, past_limit, unsupported};
use crate::features::Feature;
use crate::library::FORMATS;
use crate::options::Options;
use crate::program::{Count, Descriptor, DescriptorId, Expr, ExprKind, Place, PlaceKind, Source};
use crate::source::Span;
use crate::syntax::ast::{self, Item, Modifier};
use crate::types::{Resource, Space, StructId, Type, Types};

/// The descriptors, before those without a written binding have been given one.
#[derive(Default)]
pub(in crate::check) struct Interface {
    pub(super) descriptors: Arena<Descriptor>,
    /// `$Globals`, once there is a loose uniform variable.
    loose: Option<(DescriptorId, StructId)>,
    has_resource_in_block: bool,
    /// The types of the buffers whose counters are used.
    pub(in crate::check) counted: Vec<Resource>,
    /// By the place of each declaration, its `[[vk::counter_binding]]`.
    pub(super) counter_bindings: FxHashMap<Span, u32>,
}

impl ops::Index<DescriptorId> for Interface {
    type Output = Descriptor;
    fn index(&self, id: DescriptorId) -> &Descriptor {
        &self.descriptors[id]
    }
}

impl Interface {
    /// Numbers the bindings as DXC does: written ones and registers first, then the lowest free number in each set.
    pub fn bind(mut self, options: &Options) -> Arena<Descriptor> {
        let has_spread = self.descriptors.values().any(|descriptor| descriptor.is_spread);
        let has_counters = self.descriptors.values().any(|descriptor| descriptor.counter.is_some());
        let mut taken = FxHashSet::default();
        let mut unbound = Vec::new();
        for descriptor in self.descriptors.values_mut() {
            match descriptor.register.and_then(|register| register.slot) {
                _ if descriptor.is_record => continue,
                _ if descriptor.is_explicit => {}
                Some((letter, slot)) => {
                    let applies = |space: Option<u32>| space.is_none_or(|space| space == descriptor.set);
                    let shift =
                        options.binding_shifts.iter().rfind(|shift| shift.letter == letter && applies(shift.space));
                    descriptor.binding = slot.saturating_add(shift.map_or(0, |shift| shift.amount));
                }
                None => {
                    unbound.push(descriptor);
                    continue;
                }
            }
            taken.insert((descriptor.set, descriptor.binding));
        }
        let mut next = FxHashMap::<u32, u32>::default();
        let mut heaps = FxHashMap::default();
        unbound.sort_by_key(|descriptor| if let Source::Heap(name) = descriptor.source { name } else { "" });
        // DXC documents no order for a resource in a cbuffer, for the arrays beside a struct that it takes apart, or
        // for counters.
        for descriptor in unbound {
            descriptor.is_unsettled |= self.has_resource_in_block || has_spread || has_counters;
            if let Source::Heap(name) = descriptor.source
                && let Some(&shared) = heaps.get(name)
            {
                descriptor.binding = shared;
                continue;
            }
            let binding = next.entry(descriptor.set).or_default();
            while !taken.insert((descriptor.set, *binding)) {
                *binding += 1;
            }
            descriptor.binding = *binding;
            if let Source::Heap(name) = descriptor.source {
                heaps.insert(name, *binding);
            }
        }
        self.descriptors
    }

    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        self.descriptors.values().map(|descriptor| descriptor.resource)
    }

    /// The member of a `cbuffer` that `place` is a part of.
    pub fn block_member<'t>(&self, place: &Place, types: &'t Types) -> Option<(&'t str, Span)> {
        place.steps().find_map(|step| {
            let PlaceKind::Member(block, index) = &step.kind else { return None };
            let (PlaceKind::Constants(buffer), Type::Struct(id)) = (&block.kind, block.ty) else { return None };
            let member = &types[id].members[*index as usize];
            matches!(buffer.kind, ExprKind::Descriptor(id, _) if self[id].is_block)
                .then_some((member.name.as_str(), member.span))
        })
    }
}

impl<'a> Checker<'a> {
    /// A descriptor with the binding that a declaration asks for. Its resource and count are still to be set.
    fn requested(
        &mut self,
        name: &ast::Name,
        attributes: &'a [ast::Attribute],
        register: Option<ast::Register>,
    ) -> Result<Descriptor> {
        let written =
            attributes::find(attributes, "vk::binding").map(|binding| self.attribute_numbers(binding)).transpose()?;
        let has_slot = register.is_some_and(|register| register.slot.is_some());
        let is_record = attributes.iter().any(|attribute| attribute.name.text.starts_with("vk::shader_record_"));
        self.uses_if(
            written.is_none() && !is_record,
            if has_slot { Feature::Register } else { Feature::ImplicitBinding },
        );
        // A written binding overrides the whole register, its space included.
        let space = register.filter(|_| written.is_none()).map(|register| register.space);
        let default_set = space.filter(|&space| space != 0).unwrap_or(self.options.default_set);
        let counter = self.number_of(attributes, "vk::counter_binding")?;
        self.interface.counter_bindings.extend(counter.map(|binding| (name.span, binding)));
        Ok(Descriptor {
            set: written.as_ref().and_then(|numbers| numbers.get(1).copied()).unwrap_or(default_set),
            binding: written.as_ref().map_or(0, |numbers| numbers[0]),
            is_explicit: written.is_some(),
            register,

            attachment: self.number_of(attributes, "vk::input_attachment_index")?,
            is_record,
            decorations: self.apply_attributes(attributes)?,
            ..Descriptor::plain(self.qualified(&name.text), Resource::ByteAddress { writable: false }, name.span)
        })
    }

    fn add_block(&mut self, descriptor: Descriptor) -> (DescriptorId, StructId) {
        let id = self.new_struct(descriptor.name.clone(), self.scope, descriptor.span);
        self.declarations.structs[id.index()].is_complete = true;
        let descriptor = Descriptor { resource: Resource::Constant(id), is_block: true, ..descriptor };
        (self.interface.descriptors.push(descriptor), id)
    }

    pub(super) fn declare_constant_block(&mut self, block: &'a ast::ConstantBlock) -> Result<()> {
        self.uses(Feature::CBuffer);
        self.uses_if(block.members.is_empty(), Feature::EmptyStruct);
        if block.is_texture {
            self.only_checks(Feature::TextureBuffer, block.name.span);
        }
        if attributes::find(&block.attributes, "vk::push_constant").is_some() {
            return error(block.name.span, "push constants must be a struct variable, not a cbuffer");
        }
        let descriptor = self.requested(&block.name, &block.attributes, block.register)?;
        // A block with no data takes no binding.
        let mut ids = None;
        let is_elsewhere = |modifier: &Modifier| matches!(modifier, Modifier::Static | Modifier::GroupShared);
        for item in &block.members {
            match item {
                Item::Variable(variable) if !variable.modifiers.iter().any(is_elsewhere) => {
                    self.doubt_placement(variable, super::placement::Site::Global);
                    match self.holds_resources(variable)? {
                        true => {
                            self.interface.has_resource_in_block = true;
                            self.declare_resource(variable)?
                        }
                        false => {
                            let ids = *ids.get_or_insert_with(|| self.add_block(descriptor.clone()));
                            self.add_to_block(ids, variable)?
                        }
                    }
                }
                other => self.nested(block.name.span, |checker| checker.declare_item(other))?,
            }
        }
        Ok(())
    }

    fn add_to_block(&mut self, (descriptor, id): (DescriptorId, StructId), variable: &'a ast::Variable) -> Result<()> {
        let span = variable.name.span;
        let element = self.add_field(id, variable)?;
        self.require_layout(element, span)?;
        let ty = self.declared_type(&variable.ty, &variable.modifiers)?.ty;
        self.note_constants(ty, span);
        let buffer =
            Expr { kind: ExprKind::Descriptor(descriptor, None), ty: Type::Resource(Resource::Constant(id)), span };
        let block =
            Place { kind: PlaceKind::Constants(Box::new(buffer)), ty: Type::Struct(id), space: Space::Uniform, span };
        let member = self.field(block, &variable.name)?;
        self.define(&variable.name, Symbol::Term(Term::Place(member)))
    }

    fn holds_resources(&mut self, variable: &'a ast::Variable) -> Result<bool> {
        let element = self.element_type(&variable.ty, &variable.modifiers)?.ty;
        Ok(self.contents(element).resources)
    }

    /// A global that is neither static nor shared: a resource, or a member of `$Globals`.
    pub(super) fn declare_uniform(&mut self, variable: &'a ast::Variable) -> Result<()> {
        let span = variable.name.span;
        if self.holds_resources(variable)? {
            return self.declare_resource(variable);
        }
        if variable.register.is_some() {
            self.only_checks(Feature::LooseUniform, span);
            // `cN` is an offset, which may overlap another.
            self.doubts.push(span);
        }
        self.refuse_binding(variable)?;
        self.uses(Feature::LooseUniform);
        let ids = match self.interface.loose {
            Some(ids) => ids,
            None => {
                let descriptor = self.requested(&ast::Name { text: "".into(), span }, &[], None)?;
                self.add_block(Descriptor { name: "$Globals".into(), ..descriptor })
            }
        };
        self.interface.loose = Some(ids);
        self.add_to_block(ids, variable)
    }

    pub(super) fn refuse_binding(&self, variable: &ast::Variable) -> Result<()> {
        let refuse = |it: &ast::Attribute| error(it.name.span, "only a resource or a cbuffer has a binding");
        attributes::find(&variable.attributes, "vk::binding").map_or(Ok(()), refuse)
    }

    fn declare_resource(&mut self, variable: &'a ast::Variable) -> Result<()> {
        let span = variable.name.span;
        if let Some(initializer) = &variable.initializer {
            return error(initializer.span, "a resource with an initialiser must be `static`");
        }
        let mut descriptor = self.requested(&variable.name, &variable.attributes, variable.register)?;
        // The two halves of a combined image and sampler share the texture's shift.
        if attributes::find(&variable.attributes, "vk::combinedImageSampler").is_some()
            && let Some(ast::Register { slot: Some((letter, _)), .. }) = &mut descriptor.register
        {
            *letter = 't';
        }
        descriptor.is_coherent = variable.modifiers.contains(&Modifier::GloballyCoherent);
        let element = self.element_type(&variable.ty, &variable.modifiers)?.ty;
        if let Some(attribute) = attributes::find(&variable.attributes, "vk::image_format") {
            descriptor.format = self.image_format(attribute, element)?;
        }
        let (is_unbounded, sizes) = match &variable.ty.dimensions[..] {
            [None, inner @ ..] => (true, inner),
            sizes => (false, sizes),
        };
        let features = self.features;
        let ty = self.with_dimensions(element, sizes, span)?;
        let term = match self.types.innermost(ty) {
            Type::Resource(resource) => {
                // An array of descriptors is a feature of its own, and no array of data.
                self.features = features;
                let count = match ty {
                    _ if is_unbounded => Count::Unbounded,
                    Type::Array(..) => Count::Array(self.extent(ty).scalars),
                    _ => Count::One,
                };
                self.uses_if(count != Count::One, Feature::ResourceArray);
                self.uses_if(
                    variable.ty.dimensions.len() > 1 && matches!(resource, Resource::Object { .. }),
                    Feature::ResourceGrid,
                );
                let id = self.interface.descriptors.push(Descriptor { resource, count, ..descriptor });
                match count {
                    Count::One => Term::Value(Expr { kind: ExprKind::Descriptor(id, None), ty, span }),
                    Count::Array(_) => Term::Descriptors(Descriptors::all(id, ty, span)),
                    Count::Unbounded => Term::Descriptors(Descriptors::unbounded(id, self.types.intern(ty), span)),
                }
            }
            _ if is_unbounded => return unsupported(span, "an unbounded array of structs"),
            _ if self.contents(ty).numbers => return unsupported(span, "a global struct of both resources and data"),
            _ if self.extent(ty).scalars > crate::limits::STRUCT_RESOURCES => {
                return past_limit(span, crate::limits::STRUCT_RESOURCES, "resources in one global struct");
            }
            _ => Term::Value(self.spread_resources(ty, descriptor.name.clone(), &mut descriptor)?),
        };
        self.define(&variable.name, Symbol::Term(term))
    }

    /// `None` for `unknown`. A format is run only if it has the texel's components, and they are all of one width.
    fn image_format(&mut self, attribute: &ast::Attribute, ty: Type) -> Result<Option<spirv::ImageFormat>> {
        let (name, span) = (attributes::string(attribute, 0)?, attribute.name.span);
        let format = FORMATS.iter().find(|format| format.name == name);
        if format.is_none() && name != "unknown" {
            return error(span, format!("there is no image format `{name}`"));
        }
        let texture = if let Type::Resource(resource) = ty { self.types.texture(resource) } else { None };
        let is_run = format.zip(texture).is_some_and(|(format, texture)| {
            let takes_format = texture.is_writable() || texture.shape.dim == spirv::Dim::DimBuffer;
            takes_format
                && format.channel().is_some()
                && (format.scalar, format.components) == (texture.scalar, texture.components)
        });
        let texel = texture.map(|texture| texture.scalar);
        self.doubts_if(format.is_some_and(|format| Some(format.scalar) != texel), span);
        if !is_run {
            self.only_checks(Feature::ImageFormat, span);
        } else if format.is_some_and(|format| !format.is_exact()) {
            self.uses_at(Feature::ImageFormat, span);
        }
        Ok(format.map(|format| format.spirv))
    }

    /// Gives each resource in a global struct a descriptor of its own, with consecutive bindings.
    fn spread_resources(&mut self, ty: Type, name: String, next: &mut Descriptor) -> Result<Expr> {
        let span = next.span;
        let parts: Vec<(Type, String)> = match ty {
            Type::Resource(resource) => {
                let id =
                    self.interface.descriptors.push(Descriptor { name, resource, is_spread: true, ..next.clone() });
                next.binding = next.binding.saturating_add(1);
                if let Some(ast::Register { slot: Some((_, slot)), .. }) = &mut next.register {
                    *slot = slot.saturating_add(1);
                }
                return Ok(Expr { kind: ExprKind::Descriptor(id, None), ty, span });
            }
            Type::Array(element, length) => {
                (0..length).map(|at| (self.types[element], format!("{name}[{at}]"))).collect()
            }
            Type::Struct(id) => {
                let members = self.types[id].members.iter();
                members.map(|m| (m.ty, if m.is_base { name.clone() } else { format!("{name}.{}", m.name) })).collect()
            }
            _ => return unsupported(span, "a global struct of both resources and data"),
        };
        self.spend(parts.len(), span)?;
        let operands =
            parts.into_iter().map(|(ty, name)| self.spread_resources(ty, name, next)).collect::<Result<_>>()?;
        Ok(Expr::construct(operands, ty, span))
    }
}
