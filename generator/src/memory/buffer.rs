//! Structured, byte-address and typed buffers and textures, alone or in arrays.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::layout::Memory;
use hlslsmith_hlsl::syntax::ast::{Modifier, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};

use super::input::layout_in;
use crate::place::{Constness, Handle, HandleKind, Root, Table, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Contents, Num, Ty, vector_or_scalar};

const IMAGE_SIDE: u32 = 4;
const SOURCE_WORDS: u32 = 8;

/// A resource that is about to be declared.
struct Resource {
    kind: HandleKind,
    /// Without `RW`.
    class: &'static str,
    element: Ty,
    is_writable: bool,
}

impl Generator {
    /// The input that every case has, so that there is always a value that no compiler knows.
    pub(super) fn source_buffer(&mut self) {
        let is_writable = !self.has(Feature::StructuredBuffer);
        let range = self.dice.pick(&[Range::BYTE, Range::of(Scalar::U32)]);
        let element = Num::uint().within(range).into();
        let resource = Resource { kind: HandleKind::Structured, class: "StructuredBuffer", element, is_writable };
        let view = self.resource_view(&resource, "source", SOURCE_WORDS, 1);
        self.bring_into_scope(View { weight: 3, is_output: false, ..view.clone().read_only(view.constness) });
    }

    /// An array cannot be the element of a buffer.
    pub fn draw_element(&mut self, test: impl Fn(&Ty) -> bool) -> Option<Ty> {
        let record_percent = if self.has(Feature::BufferStruct) { 70 } else { 0 };
        self.draw_type(record_percent, |g, ty| !ty.is_array() && g.can_lay_out(ty) && test(ty))
    }

    pub(super) fn structured_buffer(&mut self, is_writable: bool) -> Option<()> {
        let element = self.draw_element(|_| true)?;
        self.add_resource(
            Resource { kind: HandleKind::Structured, class: "StructuredBuffer", element, is_writable },
            "buf",
        );
        Some(())
    }

    /// It holds values of one type, so that each word keeps its range. The words are compared as integers, so none that
    /// is stored to holds a float that could be -0.0.
    pub(super) fn byte_buffer(&mut self) -> Option<()> {
        let is_writable = self.dice.chance(65);
        let suits = |g: &Generator, ty: &Ty| {
            let facts = ty.facts();
            g.can_be_bytes(ty)
                && !facts.has(Contents::OFFSETS)
                && !(is_writable && facts.has(Contents::SIGNED_FLOAT))
                && (!ty.is_aggregate() || g.has(Feature::AggregateCopy))
        };
        let element = match self.wants(Feature::TemplatedLoad, 85).then(|| self.draw_type(60, suits)).flatten() {
            Some(element) => element,
            None => {
                let length = if self.has(Feature::Vector) { self.dice.between(1, 4) } else { 1 };
                Num::uint().shaped(vector_or_scalar(length)).into()
            }
        };
        self.add_resource(
            Resource { kind: HandleKind::Bytes, class: "ByteAddressBuffer", element, is_writable },
            "bytes",
        );
        Some(())
    }

    /// Vulkan has no storage format of three components.
    fn draw_texel(&mut self) -> Option<Ty> {
        let components = if self.has(Feature::Vector) && !self.wants(Feature::ImageAtomic, 50) {
            self.dice.pick(&[1, 2, 4])
        } else {
            1
        };
        let is_word = |scalar| matches!(scalar, Scalar::U32 | Scalar::I32 | Scalar::F32);
        let scalar = self.draw_scalar(Shape::Scalar, is_word)?;
        Some(self.with_stored_range(scalar, vector_or_scalar(components)).into())
    }

    pub(super) fn typed_buffer(&mut self) -> Option<()> {
        let (element, is_writable) = (self.draw_texel()?, self.dice.chance(75));
        self.add_resource(Resource { kind: HandleKind::Typed, class: "Buffer", element, is_writable }, "texels");
        Some(())
    }

    pub(super) fn texture(&mut self) -> Option<()> {
        let (element, rank) = (self.draw_texel()?, self.dice.pick(&[1, 2, 2, 3]));
        let class = ["Texture1D", "Texture2D", "Texture3D"][rank - 1];
        self.add_resource(Resource { kind: HandleKind::Texture(rank), class, element, is_writable: true }, "image");
        Some(())
    }

    fn add_resource(&mut self, resource: Resource, prefix: &'static str) {
        let (name, invocations) = (self.fresh(prefix), self.grid.invocations());
        let (length, per_thread) = match resource.kind {
            HandleKind::Texture(_) => (IMAGE_SIDE, IMAGE_SIDE / invocations),
            _ if resource.is_writable => {
                let per_thread = self.dice.between(1, if invocations == 1 { 4 } else { 2 });
                (per_thread * invocations, per_thread)
            }
            _ => (self.dice.between(1, 4), 0),
        };
        let count = if self.wants(Feature::ResourceArray, 30) { 2 } else { 1 };
        let mut view = self.resource_view(&resource, &name, length, count);
        if let Root::Handle(handle) = &mut view.root
            && count == 1
            && !self.has(Feature::TexelPointer)
            && !self.is_tame()
            && self.wants(Feature::DescriptorHeap, 50)
        {
            handle.expr = self.of_heap(&handle.ty, "ResourceDescriptorHeap");
        } else if count == 1 && self.has(Feature::Static) && self.wants(Feature::ResourceVariable, 15) {
            self.alias_in_static(&mut view);
        }
        if resource.is_writable {
            let axis = view.table_steps();
            self.share_between_groups(view, axis, per_thread);
        } else {
            self.bring_into_scope(View { weight: 3, ..view });
        }
    }

    /// Declares `count` such resources of `length` elements, with their contents.
    fn resource_view(&mut self, resource: &Resource, name: &str, length: u32, count: u32) -> View {
        let Resource { kind, class, ref element, is_writable } = *resource;
        let is_ordered = is_writable && self.wants(Feature::RasterizerOrdered, 70);
        self.is_unrun |= is_ordered;
        let class = format!(
            "{}{class}",
            if is_ordered {
                "RasterizerOrdered"
            } else if is_writable {
                "RW"
            } else {
                ""
            }
        );
        let type_name: TypeName = match kind {
            HandleKind::Bytes => build::ty(&class),
            _ => build::template(&class, vec![element.argument()]).into(),
        };
        let declared = if count > 1 { build::array(type_name.clone(), count) } else { type_name.clone() };
        // Atomics need certain formats, and most formats round what is stored.
        let is_free = is_writable
            && !self.is_tame()
            && matches!(kind, HandleKind::Typed | HandleKind::Texture(_))
            && !self.has(Feature::ImageAtomic);
        let format = element.num().filter(|_| is_free).and_then(|texel| self.image_format(texel));
        // The format might not hold the values that we draw.
        let starts_as_zeros = format.is_some();
        self.declare_resource_with(Vec::from_iter(format), declared, name, if is_writable { 'u' } else { 't' });
        let rank = if let HandleKind::Texture(rank) = kind { rank } else { 1 };
        let contents = (0..rank).fold(element.clone(), |inner, _| Ty::array(inner, length));
        for index in 0..count {
            let name = if count > 1 { format!("{name}[{index}]") } else { name.into() };
            match kind {
                HandleKind::Bytes => self.give_words(&name, element, length),
                HandleKind::Texture(_) if starts_as_zeros => {}
                HandleKind::Texture(_) => self.give(&name, [&contents]),
                _ if starts_as_zeros => self.give_size(&name, length as usize),
                _ => {
                    self.give_size(&name, length as usize);
                    self.give(&name, [&contents]);
                }
            }
        }
        let handle = Handle {
            kind,
            ty: type_name,
            level: element.facts().level,
            expr: build::name(name),
            table: (count > 1).then_some(Table::Elements),
            layout: (kind == HandleKind::Bytes)
                .then(|| Rc::new(layout_in(Memory::ByteAddress, element, &self.options).2)),
        };
        let space = if matches!(kind, HandleKind::Typed | HandleKind::Texture(_)) {
            Space::Image
        } else {
            Space::StorageBuffer
        };
        let ty = if count > 1 { Ty::array(contents, count) } else { contents };
        let view = View { root: Root::Handle(handle), is_output: is_writable, ..self.global(name, ty, space) };
        if is_writable { view } else { view.read_only(Constness::ReadOnly) }
    }

    /// From here on the resource goes by the name of a static that holds it.
    fn alias_in_static(&mut self, view: &mut View) {
        let Root::Handle(handle) = &mut view.root else { return };
        let name = self.fresh("held");
        let original = std::mem::replace(&mut handle.expr, build::name(name.as_str()));
        let variable =
            Variable { modifiers: vec![Modifier::Static], ..build::variable(handle.ty.clone(), &name, Some(original)) };
        self.module.globals.push(variable.into());
    }
}
