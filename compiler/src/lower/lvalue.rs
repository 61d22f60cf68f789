//! Swizzles and bit-fields: places that are not one location. A store touches no component that it does not name.

use hlslsmith_hlsl::program::{Place, PlaceKind};
use hlslsmith_hlsl::types::{Bits, Shape, Type};

use super::Lowerer;
use super::location::Location;
use crate::ir::Value;

#[derive(Clone)]
pub(super) enum Lvalue {
    Whole(Location),
    BitField { word: Location, bits: Bits, ty: Type },
    Swizzle(Vec<Lvalue>),
}

impl Lowerer<'_> {
    pub(super) fn lvalue(&mut self, place: &Place) -> Lvalue {
        match &place.kind {
            PlaceKind::BitField(word, bits) => {
                Lvalue::BitField { word: self.location(word), bits: *bits, ty: place.ty }
            }
            PlaceKind::Swizzle(base, positions) => {
                let whole = self.lvalue(base);
                let components = (0..positions.len() as u32).map(|index| {
                    let index = self.module.uint(index);
                    self.swizzled(whole.clone(), positions, index)
                });
                Lvalue::Swizzle(components.collect())
            }
            PlaceKind::Index(base, index) => {
                if let PlaceKind::Swizzle(inner, positions) = &base.kind {
                    let (whole, index) = (self.lvalue(inner), self.index(index));
                    return self.swizzled(whole, positions, index);
                }
                match (self.lvalue(base), self.index(index)) {
                    (Lvalue::Whole(base), index) if !is_scalar(base.ty) => Lvalue::Whole(self.indexed(base, index)),
                    (scalar, _) => scalar,
                }
            }
            _ => Lvalue::Whole(self.location(place)),
        }
    }

    /// The component of `whole` at the flattened position `positions[index]`.
    fn swizzled(&mut self, whole: Lvalue, positions: &[u8], index: Value) -> Lvalue {
        let Lvalue::Whole(mut location) = whole else { return whole };
        let mut positions = positions.to_vec();
        if let Type::Numeric(_, Shape::Matrix(_, columns)) = location.ty {
            let rows: Vec<u8> = positions.iter().map(|position| position / columns).collect();
            positions.iter_mut().for_each(|position| *position %= columns);
            let row = self.look_up(&rows, index);
            location = self.indexed(location, row);
        }
        if !is_scalar(location.ty) {
            let component = self.look_up(&positions, index);
            location = self.indexed(location, component);
        }
        Lvalue::Whole(location)
    }

    pub(super) fn get(&mut self, lvalue: &Lvalue) -> Value {
        match lvalue {
            Lvalue::Whole(location) => self.load(location),
            Lvalue::BitField { word, bits, ty } => {
                let word = self.load(word);
                self.extract_bits(word, *bits, *ty)
            }
            Lvalue::Swizzle(components) => {
                let components: Vec<Value> = components.iter().map(|component| self.get(component)).collect();
                self.vector(&components)
            }
        }
    }

    /// Stores `value`, and returns what the place then holds.
    pub(super) fn set(&mut self, lvalue: &Lvalue, value: Value) -> Value {
        match lvalue {
            Lvalue::Whole(location) => self.store(location, value),
            Lvalue::BitField { word, bits, ty } => {
                let old = self.load(word);
                let new = self.insert_bits(old, *bits, value);
                self.store(word, new);
                return self.extract_bits(value, Bits { offset: 0, ..*bits }, *ty);
            }
            Lvalue::Swizzle(components) => {
                for (component, value) in components.iter().zip(self.components(value)) {
                    self.set(component, value);
                }
            }
        }
        value
    }
}

fn is_scalar(ty: Type) -> bool {
    matches!(ty.numeric(), Some((_, Shape::Scalar)))
}
