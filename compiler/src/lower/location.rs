//! Locations: places whose indices have been evaluated, but that no instruction has touched yet.
//!
//! A location is a [`Path`], known when compiling, and operands, known when running. That split is what lets `this`
//! and logical pointers go where SPIR-V's pointers may not: the operands travel as values, and the path does not travel.

use hlslsmith_hlsl::program::{DescriptorId, Expr, ExprKind, Intrinsic, Place, PlaceKind};
use hlslsmith_hlsl::types::{Scalar, Shape, Space, Type, TypeId};
use rspirv::spirv::Op;
use smallvec::SmallVec;

use super::Lowerer;
use super::handle::is_handle;
use super::lvalue::Lvalue;
use super::variables::Home;
use crate::ir::{Indices, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Variable(Home),
    /// Takes an operand if it is an array of descriptors.
    Descriptor(DescriptorId),
    /// What the operand points to: a device pointer to this type, with this alignment.
    Address(TypeId, u32),
    /// What the operand names: a handle of this type.
    Handle(Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Member(u32),
    /// Into an array, a structured buffer, a matrix or a vector. Takes an operand.
    Index,
    /// To a value of this type in a byte-address buffer. Takes the offset.
    Bytes(Type),
    /// Takes an operand for each coordinate.
    Texel,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub root: Root,
    pub steps: SmallVec<[Step; 4]>,
    /// After how many steps the source first held a pointer.
    pub pointer: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Location {
    pub path: Path,
    /// The root's, then those of the steps. But for an address or a handle, each is a `uint`.
    pub operands: Indices,
    pub ty: Type,
}

impl Location {
    pub fn new(root: Root, operand: Option<Value>, ty: Type) -> Location {
        Location {
            path: Path { root, steps: SmallVec::new(), pointer: None },
            operands: Indices::from_iter(operand),
            ty,
        }
    }

    pub fn step(mut self, step: Step, operands: &[Value], ty: Type) -> Location {
        self.path.steps.push(step);
        self.operands.extend_from_slice(operands);
        Location { ty, ..self }
    }
}

impl Lowerer<'_> {
    /// Evaluates a place that is no swizzle and no bit-field.
    pub(super) fn location(&mut self, place: &Place) -> Location {
        let variable = |home| Location::new(Root::Variable(home), None, place.ty);
        match &place.kind {
            PlaceKind::Local(local) => {
                let home = Home::Local(self.frame.source, *local);
                if is_handle(place.ty) {
                    self.handles.keep_in_memory(home);
                }
                variable(home)
            }
            PlaceKind::Global(global) => variable(Home::Global(*global)),
            PlaceKind::This => self.frame.this.clone().expect("only a method names `this`"),
            // A pointer to an image names what the image itself names.
            PlaceKind::Temporary(image) if place.space == Space::UniformConstant => self.referent(image),
            PlaceKind::Temporary(value) => {
                let home = Home::Temporary(std::ptr::from_ref::<Expr>(value).addr(), place.ty);
                let (value, access) = (self.value(value), self.own(home));
                self.write(access, value);
                variable(home)
            }
            PlaceKind::Member(base, index) => self.location(base).step(Step::Member(*index), &[], place.ty),
            PlaceKind::Constants(buffer) => Location { ty: place.ty, ..self.referent(buffer) },
            PlaceKind::Element { buffer, index } => {
                self.referent(buffer).step(Step::Index, &[self.index(index)], place.ty)
            }
            PlaceKind::Bytes { buffer, offset } => {
                self.referent(buffer).step(Step::Bytes(place.ty), &[self.index(offset)], place.ty)
            }
            PlaceKind::Texel { image, coordinate } => {
                let (image, coordinate) = (self.referent(image), self.value(coordinate));
                image.step(Step::Texel, &self.components(coordinate), place.ty)
            }
            PlaceKind::Deref(pointer) => self.referent(pointer),
            PlaceKind::Index(..) | PlaceKind::Swizzle(..) | PlaceKind::BitField(..) => match self.lvalue(place) {
                Lvalue::Whole(location) => location,
                _ => unreachable!("a swizzle or a bit-field has no members and no address"),
            },
        }
    }

    /// What a resource or a pointer names. No handle is made where the expression itself says so.
    pub(super) fn referent(&mut self, expr: &Expr) -> Location {
        match (&expr.kind, expr.ty) {
            (ExprKind::Descriptor(id, index), _) => {
                Location::new(Root::Descriptor(*id), index.as_ref().map(|index| self.index(index)), expr.ty)
            }
            (ExprKind::Intrinsic(Intrinsic::Counter, operands), ty) => {
                let buffer = self.referent(&operands[0]);
                self.counter_of(&buffer, ty).unwrap_or_else(|| {
                    let handle = self.counter(&buffer, ty);
                    self.named_by(handle, ty)
                })
            }
            (ExprKind::Load(image), _) if image.space == Space::UniformConstant => self.location(image),
            (ExprKind::Load(place), _) if let Some(location) = self.alias(place) => location,
            (ExprKind::AddressOf(place), _) => {
                let mut location = self.location(place);
                location.path.pointer.get_or_insert(location.path.steps.len());
                location
            }
            (_, Type::DevicePointer(target, alignment)) => {
                Location::new(Root::Address(target, alignment), Some(self.value(expr)), self.program.types[target])
            }
            _ => {
                let handle = self.value(expr);
                self.named_by(handle, expr.ty)
            }
        }
    }

    /// Evaluates an index as a `uint`: SPIR-V would read a narrower one as signed.
    pub(super) fn index(&mut self, index: &Expr) -> Value {
        let value = self.value(index);
        self.cast(value, Scalar::U32)
    }

    /// The type of an element of an array, a row of a matrix or a component of a vector.
    pub(super) fn element_type(&self, ty: Type) -> Type {
        match ty {
            Type::Array(element, _) => self.program.types[element],
            Type::Numeric(scalar, Shape::Matrix(_, columns)) => Type::Numeric(scalar, Shape::Vector(columns)),
            Type::Numeric(scalar, _) => Type::scalar(scalar),
            _ => unreachable!("the checker allows no other subscript"),
        }
    }

    pub(super) fn indexed(&self, base: Location, index: Value) -> Location {
        let ty = self.element_type(base.ty);
        base.step(Step::Index, &[index], ty)
    }

    /// The entry of `table` that `index` picks.
    pub(super) fn look_up(&mut self, table: &[u8], index: Value) -> Value {
        if let Some(&entry) = self.module.values.bits(index).and_then(|index| table.get(index as usize)) {
            return self.module.uint(entry.into());
        }
        let entries: Vec<Value> = table.iter().map(|&entry| self.module.uint(entry.into())).collect();
        let table = self.vector(&entries);
        self.op(Op::VectorExtractDynamic, self.ty(index), &[table, index])
    }
}
