//! Building a value from the flattened scalars of others: constructors, initialiser lists and aggregate casts.

use hlslsmith_hlsl::types::{Bits, Member, Shape, Type};

use super::Lowerer;
use super::types::full_matrix;
use crate::ir::Value;

/// Values whose scalars are still to be used, the next one last. They are taken apart only as far as needed.
type Stream = Vec<Piece>;

#[derive(Clone, Copy)]
struct Piece {
    value: Value,
    ty: Type,
    /// For an array, how many elements are used up.
    used: u32,
}

impl Piece {
    fn new(value: Value, ty: Type) -> Piece {
        Piece { value, ty, used: 0 }
    }
}

impl Lowerer<'_> {
    /// The components of a number, vector or matrix, row by row.
    pub(super) fn scalars(&mut self, value: Value, shape: Shape) -> Vec<Value> {
        let Some((rows, _)) = full_matrix(shape) else { return self.components(value) };
        let rows: Vec<Value> = (0..rows.into()).map(|row| self.extract(value, row)).collect();
        rows.into_iter().flat_map(|row| self.components(row)).collect()
    }

    /// The reverse of [`Self::scalars`].
    pub(super) fn shaped(&mut self, scalars: &[Value], shape: Shape) -> Value {
        let Some((_, columns)) = full_matrix(shape) else { return self.vector(scalars) };
        let rows: Vec<Value> = scalars.chunks(columns.into()).map(|row| self.vector(row)).collect();
        let ty = self.numeric(self.lanes(scalars[0]).0, shape);
        self.construct(ty, &rows)
    }

    /// A `ty` with `scalar` in every flattened scalar.
    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        let plain = self.plain(ty);
        if self.module.values.bits(scalar) == Some(0) && !self.module.types.contents(plain).lacks_null {
            return self.module.null(plain);
        }
        match ty {
            _ if self.has_failed() => self.module.undefined(plain),
            Type::Numeric(to, shape) => {
                let component = self.cast(scalar, to);
                self.shaped(&vec![component; shape.components() as usize], shape)
            }
            Type::Array(element, length) => {
                let element = self.splat(scalar, self.program.types[element]);
                if self.needs_loop(plain) {
                    self.tabulate(plain, |_, _| element)
                } else {
                    self.construct(plain, &vec![element; length as usize])
                }
            }
            Type::Struct(id) => {
                let members = self.program.types[id].members.iter();
                let members = members.map(|member| self.member_value(member, &mut |this, ty| this.splat(scalar, ty)));
                let members: Vec<Value> = members.collect();
                self.construct(plain, &members)
            }
            _ => self.convert_leaf(scalar, ty),
        }
    }

    /// A `ty` made of the leading flattened scalars of `pieces`.
    pub(super) fn assemble(&mut self, pieces: &[(Value, Type)], ty: Type) -> Value {
        self.take(&mut pieces.iter().rev().map(|&(value, ty)| Piece::new(value, ty)).collect(), ty)
    }

    fn take(&mut self, stream: &mut Stream, ty: Type) -> Value {
        if let Some(whole) = stream.pop_if(|piece| piece.ty == ty && piece.used == 0) {
            return whole.value;
        }
        let plain = self.plain(ty);
        let parts: Vec<Value> = match ty {
            _ if self.has_failed() => return self.module.undefined(plain),
            Type::Numeric(scalar, shape) if shape != Shape::Scalar => {
                let scalars: Vec<_> =
                    (0..shape.components()).map(|_| self.take(stream, Type::scalar(scalar))).collect();
                return self.shaped(&scalars, shape);
            }
            Type::Array(element, length) => {
                (0..length).map(|_| self.take(stream, self.program.types[element])).collect()
            }
            Type::Struct(id) => {
                let members = self.program.types[id].members.iter();
                members.map(|member| self.member_value(member, &mut |this, ty| this.take(stream, ty))).collect()
            }
            _ => {
                return match self.next_scalar(stream) {
                    Some(scalar) => self.convert_leaf(scalar, ty),
                    None => self.module.undefined(plain),
                };
            }
        };
        self.construct(plain, &parts)
    }

    /// The value of a member, or of a word of bit-fields, from `next`, which is asked for each in turn.
    fn member_value(&mut self, member: &Member, next: &mut dyn FnMut(&mut Self, Type) -> Value) -> Value {
        if member.bit_fields.is_empty() {
            return next(self, member.ty);
        }
        let ty = self.plain(member.ty);
        member.bit_fields.iter().fold(self.module.null(ty), |word, field| {
            let value = next(self, field.ty);
            self.insert_bits(word, field.bits, value)
        })
    }

    fn next_scalar(&mut self, stream: &mut Stream) -> Option<Value> {
        loop {
            let Piece { value, ty, used } = stream.pop().filter(|_| !self.has_failed())?;
            self.spend(1);
            let first = stream.len();
            match ty {
                Type::Array(element, length) => {
                    stream.push(Piece::new(self.extract(value, used), self.program.types[element]));
                    stream.extend((used + 1 < length).then_some(Piece { value, ty, used: used + 1 }));
                }
                Type::Struct(id) => {
                    for (index, member) in (0..).zip(&self.program.types[id].members) {
                        let part = self.extract(value, index);
                        let field = |this: &mut Self, bits: Bits, ty| Piece::new(this.extract_bits(part, bits, ty), ty);
                        stream.extend(member.bit_fields.iter().map(|each| field(self, each.bits, each.ty)));
                        stream.extend(member.bit_fields.is_empty().then(|| Piece::new(part, member.ty)));
                    }
                }
                Type::Numeric(scalar, shape) if shape != Shape::Scalar => {
                    let scalars = self.scalars(value, shape).into_iter();
                    stream.extend(scalars.map(|component| Piece::new(component, Type::scalar(scalar))));
                }
                _ => return Some(value),
            }
            stream[first..].reverse();
        }
    }
}
