//! Places: their addresses, and loads and stores of them.

use hlslsmith_hlsl::case::Stored;
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::layout::{Layout, Memory, Parts};
use hlslsmith_hlsl::program::{Expr, ExprKind, Place, PlaceKind};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Bits, Orientation, Shape, Space, Type};

use super::Lowerer;
use super::expr::lanes_of;
use crate::code::{Address, Base, Field, Op, Part, Raw, RawScalar, Reference, Slot, Via};
use crate::map::raw_scalars;

/// A place whose operands have been evaluated.
#[derive(Clone)]
pub(super) struct Location {
    pub address: Address,
    /// Of all that lies at the address, of which `selection` may take a part.
    ty: Type,
    selection: Selection,
    raw: Option<RawView>,
    root: Root,
    /// The cells that a store counts as writing, where DXC rewrites more than the place itself.
    claim: Option<(Address, u32)>,
    pub span: Span,
}

#[derive(Clone, Copy)]
enum Selection {
    All,
    Picks([u8; 4], u8),
    Field(Field),
}

#[derive(Clone, Copy, PartialEq)]
enum Root {
    /// A local or a temporary of the function being lowered.
    Own,
    Named,
    /// Only a run shows whether it may be written.
    Pointer,
}

#[derive(Clone)]
struct RawView {
    layout: Layout,
    /// For a row of a column-major matrix, the bytes between its components.
    spread: Option<u32>,
    via: Option<Via>,
    /// The slot of the pointer that led here.
    pointer: Option<Slot>,
}

impl Location {
    fn new(address: Address, root: Root, place: &Place) -> Location {
        Location { address, ty: place.ty, selection: Selection::All, raw: None, root, claim: None, span: place.span }
    }

    pub fn is_own(&self) -> bool {
        self.root == Root::Own
    }
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, place: &Place) -> Location {
        let named = |address| Location::new(address, Root::Named, place);
        let location = match &place.kind {
            PlaceKind::Local(id) => Location::new(Address::slot(self.frame.locals[id.index()]), Root::Own, place),
            PlaceKind::Global(id) => named(self.globals[id.index()]),
            PlaceKind::Temporary(value) => Location::new(Address::slot(self.expr(value)), Root::Own, place),
            PlaceKind::This if place.space == Space::Device => self.raw(self.frame.this, Memory::Storage, place),
            PlaceKind::This => Location::new(Address::held(self.frame.this), Root::Pointer, place),
            PlaceKind::Member(base, index) => self.member(base, *index as usize, place.ty),
            PlaceKind::BitField(word, bits) => {
                let field = Field { bits: *bits, scalar: lanes_of(place.ty).0, word: self.word_mask(word, *bits) };
                Location { selection: Selection::Field(field), ..self.place(word) }
            }
            PlaceKind::Index(base, index) => self.index(base, index, place),
            PlaceKind::Swizzle(base, components) => {
                let mut picks = [0; 4];
                picks[..components.len()].copy_from_slice(components);
                let mut location = self.place(base);
                if let (Type::Numeric(_, Shape::Vector(length)), None) = (base.ty, &location.raw) {
                    location.claim.get_or_insert((location.address, length.into()));
                }
                Location { selection: Selection::Picks(picks, components.len() as u8), ..location }
            }
            PlaceKind::Constants(buffer) => named(self.element(buffer, None, place)),
            PlaceKind::Element { buffer, index } => named(self.element(buffer, Some(index), place)),
            PlaceKind::Texel { image, coordinate } => {
                let address = self.element(image, Some(coordinate), place);
                Location { claim: Some((address, self.size(place.ty))), ..named(address) }
            }
            PlaceKind::Bytes { buffer, offset } => self.bytes(buffer, offset, place),
            PlaceKind::Deref(pointer) => self.deref(pointer, place),
        };
        Location { span: place.span, ..location }
    }

    fn raw(&self, address: Slot, memory: Memory, place: &Place) -> Location {
        let special = self.this_layout.as_ref().filter(|_| matches!(place.kind, PlaceKind::This));
        let layout =
            special.cloned().unwrap_or_else(|| Layout::of(self.types, place.ty, memory, &self.program.options));
        let raw = Some(RawView { layout, spread: None, via: None, pointer: None });
        Location { raw, ..Location::new(Address::held(address), Root::Named, place) }
    }

    /// The bits of all the fields that share a word with `bits`.
    fn word_mask(&self, word: &Place, bits: Bits) -> u64 {
        let PlaceKind::Member(base, index) = &word.kind else { return bits.mask() };
        let Type::Struct(id) = base.ty else { return bits.mask() };
        self.types[id].members[*index as usize].bit_fields.iter().fold(0, |all, field| all | field.bits.mask())
    }

    fn member(&mut self, base: &Place, index: usize, ty: Type) -> Location {
        let mut location = self.place(base);
        let Type::Struct(id) = base.ty else { unreachable!("only structs have members") };
        let mut offset = self.offsets[id.index()][index];
        if let Some(raw) = &mut location.raw
            && let Parts::Struct(parts) = &mut raw.layout.parts
        {
            (offset, raw.layout) = parts.swap_remove(index);
        }
        Location { address: location.address.plus(offset), ty, ..location }
    }

    fn index(&mut self, base: &Place, index: &Expr, place: &Place) -> Location {
        let group = self.fork();
        self.next_operand();
        let mut location = self.place(base);
        let offsets: Option<Vec<u32>> = match (location.selection, &location.raw) {
            (Selection::Picks(..), Some(_)) => Some(self.raw_scalars(&location).iter().map(|at| at.offset).collect()),
            (Selection::Picks(picks, count), None) => Some(picks[..count.into()].iter().map(|&at| at.into()).collect()),
            _ => None,
        };
        let (length, stride) = self.step_into(&mut location, base.ty, place.ty);
        location.address = match index.kind {
            ExprKind::Constant(at) if at < length.into() && !self.observes => {
                location.address.plus(offsets.map_or(at as u32 * stride, |offsets| offsets[at as usize]))
            }
            _ => {
                let (slot, scalar, dst) = (self.operand(index), lanes_of(index.ty).0, self.allocate(1));
                if base.space == Space::PushConstant && matches!(base.ty, Type::Array(..)) {
                    self.emit(Op::Uniform(slot), index.span);
                }
                let (base, index) = (location.address, slot);
                let op = match offsets {
                    Some(offsets) => Op::Pick { dst, base, index, scalar, offsets: offsets.into() },
                    None => Op::Index { dst, base, index, scalar, length, stride },
                };
                self.emit(op, place.span);
                Address::held(dst)
            }
        };
        self.join(group, place.span);
        location.claim = location.claim.filter(|_| place.space == Space::Image);
        Location { ty: place.ty, selection: Selection::All, ..location }
    }

    /// Gives a raw location the layout of an element, and returns how many elements there are and how far apart.
    fn step_into(&self, location: &mut Location, ty: Type, element: Type) -> (u32, u32) {
        let length = match ty {
            Type::Array(_, length) => length,
            Type::Numeric(_, Shape::Matrix(rows, _)) => rows.into(),
            _ => self.size(ty),
        };
        let Some(raw) = &mut location.raw else { return (length, self.size(element)) };
        let (scalar, count) = lanes_of(element);
        let dense = Layout { size: scalar.bytes() * count, alignment: scalar.bytes(), parts: Parts::Dense };
        let stride = match std::mem::replace(&mut raw.layout, dense).parts {
            Parts::Array { element, stride } => {
                raw.layout = *element;
                stride
            }
            Parts::Matrix { orientation: Orientation::RowMajor, stride } => stride,
            Parts::Matrix { orientation: Orientation::ColumnMajor, stride } => {
                raw.spread = (count > 1).then_some(stride);
                scalar.bytes()
            }
            Parts::Dense | Parts::Struct(_) => raw.spread.take().unwrap_or(raw.layout.size),
        };
        (length, stride)
    }

    fn element(&mut self, resource: &Expr, index: Option<&Expr>, place: &Place) -> Address {
        if let (ExprKind::Descriptor(id, None), None) = (&resource.kind, index) {
            let object = self.map.descriptors[id.index()].0;
            return Address { base: Base::Objects, offset: self.map.blocks[object as usize].start };
        }
        let group = self.fork();
        let resource = self.operand(resource);
        let (index, rank) = index.map_or((0, 0), |index| (self.operand(index), lanes_of(index.ty).1 as u8));
        self.join(group, place.span);
        let (dst, stride) = (self.allocate(1), self.size(place.ty));
        let spare = self.case.header.allows_undefined.then(|| self.allocate(stride));
        self.emit(Op::Element { dst, resource, index, rank, stride, spare }, place.span);
        Address::held(dst)
    }

    fn bytes(&mut self, buffer: &Expr, offset: &Expr, place: &Place) -> Location {
        let (slots, dst) = (self.unsequenced([buffer, offset], place.span), self.allocate(1));
        let location = self.raw(dst, Memory::ByteAddress, place);
        let alignment = Stored::all(self.types, place.ty).iter().map(|stored| stored.scalar.bytes()).max().unwrap_or(1);
        self.emit(Op::Bytes { dst, resource: slots[0], offset: slots[1], alignment }, place.span);
        location
    }

    fn deref(&mut self, pointer: &Expr, place: &Place) -> Location {
        // An address does not say how a matrix lies, so a device place is kept whole where that is possible.
        if let ExprKind::AddressOf(target) = &pointer.kind
            && target.space == Space::Device
            && target.ty == place.ty
        {
            return self.place(target);
        }
        let (slot, dst) = (self.expr(pointer), self.allocate(1));
        let Type::DevicePointer(_, alignment) = pointer.ty else {
            self.emit(Op::Follow { dst, pointer: slot, count: self.size(place.ty) }, place.span);
            return Location::new(Address::held(dst), Root::Pointer, place);
        };
        self.emit(Op::FollowDevice { dst, pointer: slot, alignment }, place.span);
        let (mut location, via) = (self.raw(dst, Memory::Storage, place), self.via(pointer));
        self.code.has_lifetimes |= via.is_some();
        if let Some(raw) = &mut location.raw {
            (raw.via, raw.pointer) = (via, Some(slot));
        }
        location
    }

    /// The variable that `pointer` is read from, which is where SPIR-V says whether it is `restrict`.
    fn via(&self, pointer: &Expr) -> Option<Via> {
        let ExprKind::Load(place) = &pointer.kind else { return None };
        match place.kind {
            PlaceKind::Local(id) if !self.function.locals[id].is_hidden => {
                Some(Via { variable: self.frame.locals[id.index()], is_aliased: self.function.locals[id].is_aliased })
            }
            PlaceKind::Global(id) if place.space == Space::Private => {
                Some(Via { variable: self.globals[id.index()].offset, is_aliased: self.program.globals[id].is_aliased })
            }
            _ => None,
        }
    }

    /// The layout of a device place that does not lie as a pointer to its type would assume.
    pub(super) fn special_layout<'l>(&self, location: &'l Location) -> Option<&'l Layout> {
        let raw = location.raw.as_ref()?;
        let plain = Layout::of(self.types, location.ty, Memory::Storage, &self.program.options);
        (raw.spread.is_some() || raw.layout.parts != plain.parts).then_some(&raw.layout)
    }

    pub(super) fn address_of(&mut self, place: &Place, span: Span) -> Slot {
        let (location, dst) = (self.place(place), self.allocate(1));
        if self.special_layout(&location).is_some() {
            let detail = "a pointer to device memory that is not laid out as its type is on its own";
            return self.unsupported(Type::UINT, span, detail);
        }
        self.code.has_lifetimes |= place.space == Space::Function;
        let address = location.address;
        let op = match (&location.raw, place.space) {
            (Some(raw), Space::Device) => Op::DevicePointer { dst, address, via: raw.pointer },
            (Some(_), _) => return self.unsupported(Type::UINT, span, "a pointer into a byte-address buffer"),
            (None, _) => Op::Pointer { dst, address },
        };
        self.emit(op, span);
        dst
    }

    fn raw_scalars(&self, location: &Location) -> Vec<RawScalar> {
        let Some(raw) = &location.raw else { return Vec::new() };
        let mut scalars = raw_scalars(self.types, location.ty, &raw.layout);
        if let Some(spread) = raw.spread {
            (0..).zip(&mut scalars).for_each(|(index, scalar)| scalar.offset = index * spread);
        }
        match location.selection {
            Selection::All => scalars,
            Selection::Picks(picks, count) => {
                picks[..count.into()].iter().map(|&at| scalars[usize::from(at)]).collect()
            }
            Selection::Field(field) => vec![RawScalar { used: field.word, ..scalars[0] }],
        }
    }

    /// For a bit-field in raw memory, this is its whole word.
    pub(super) fn reference(&mut self, location: &Location) -> Reference {
        let part = match (&location.raw, location.selection) {
            (Some(raw), _) if self.failure.is_none() => {
                let scalars = self.raw_scalars(location);
                self.other_work += scalars.len();
                Part::Raw(Box::new(Raw { scalars, via: raw.via }))
            }
            (_, Selection::All) => Part::Run(self.size(location.ty)),
            (_, Selection::Picks(picks, count)) => Part::Picks(picks, count),
            (_, Selection::Field(field)) => Part::Field(field),
        };
        Reference { address: location.address, part }
    }

    fn load_reference(&mut self, place: Reference, span: Span) -> Slot {
        let dst = self.allocate(place.part.scalars());
        self.emit(Op::Load { dst, place }, span);
        dst
    }

    pub(super) fn load_field(&mut self, word: Slot, field: Field, span: Span) -> Slot {
        self.load_reference(Reference { address: Address::slot(word), part: Part::Field(field) }, span)
    }

    pub(super) fn store_field(&mut self, word: Slot, field: Field, src: Slot, span: Span) {
        self.emit(Op::Store { src, place: Reference { address: Address::slot(word), part: Part::Field(field) } }, span);
    }

    pub(super) fn load(&mut self, location: &Location) -> Slot {
        self.effects.accesses += 1;
        let reference = self.reference(location);
        let slot = self.load_reference(reference, location.span);
        match (&location.raw, location.selection) {
            (Some(_), Selection::Field(field)) => self.load_field(slot, field, location.span),
            _ => slot,
        }
    }

    pub(super) fn before_store(&mut self, location: &Location) {
        self.effects.accesses += 1;
        self.effects.writes += 1;
        self.frame.writes |= !location.is_own();
        if location.root == Root::Pointer {
            self.emit(Op::Writable(location.address), location.span);
        }
    }

    /// Returns what the place then holds, which for a bit-field may not be what was stored.
    pub(super) fn store(&mut self, location: &Location, src: Slot) -> Slot {
        self.before_store(location);
        let (place, span) = (self.reference(location), location.span);
        if let Some((address, count)) = location.claim.filter(|_| !location.is_own()) {
            self.emit(Op::Claim { address, count }, span);
        }
        match location.selection {
            Selection::Field(field) if location.raw.is_some() => {
                let word = self.load_reference(place.clone(), span);
                self.store_field(word, field, src, span);
                self.emit(Op::Store { src: word, place }, span);
                self.load_field(word, field, span)
            }
            Selection::Field(_) => {
                self.emit(Op::Store { src, place: place.clone() }, span);
                self.load_reference(place, span)
            }
            _ => {
                self.emit(Op::Store { src, place }, span);
                let has_formats = self.program.features.contains(Feature::ImageFormat);
                if let Some((address, count)) = location.claim.filter(|_| has_formats && !location.is_own()) {
                    self.emit(Op::Keep { address, count }, span);
                }
                src
            }
        }
    }
}
