//! Swizzles of scalars, vectors and matrices.

use super::Term;
use crate::check::{Checker, Result, error};
use crate::features::Feature;
use crate::program::{Place, PlaceKind};
use crate::syntax::ast;
use crate::types::{Shape, Type};

/// `xzy` or `rgb`.
fn vector_components(text: &str, length: u32) -> Option<Vec<u8>> {
    let in_set = |set: &str| {
        text.chars().map(|letter| set[..length as usize].find(letter).map(|at| at as u8)).collect::<Option<_>>()
    };
    in_set("xyzw").or_else(|| in_set("rgba"))
}

/// `_m01_m20`, which counts from 0, or `_12_31`, which counts from 1.
fn matrix_components(text: &str, rows: u8, columns: u8) -> Option<Vec<u8>> {
    let (separator, first) = if text.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    let position = |part: &str| {
        let &[row, column] = part.as_bytes() else { return None };
        let (row, column) = (row.checked_sub(first)?, column.checked_sub(first)?);
        (row < rows && column < columns).then(|| row * columns + column)
    };
    text.strip_prefix(separator)?.split(separator).map(position).collect()
}

impl Checker<'_> {
    pub(super) fn swizzle(&mut self, object: Term, name: &ast::Name) -> Result<Term> {
        let ty = object.ty();
        let components = match ty.numeric() {
            Some((_, Shape::Matrix(rows, columns))) => {
                self.uses(Feature::MatrixSwizzle);
                matrix_components(&name.text, rows, columns)
            }
            Some((_, shape)) => vector_components(&name.text, shape.components()),
            None => None,
        };
        let Some(mut components) = components.filter(|components| (1..=4).contains(&components.len())) else {
            return error(name.span, format!("`{}` is no swizzle of {}", name.text, self.quote(ty)));
        };
        let mut base = self.place(object)?;
        let is_row =
            matches!(&base.kind, PlaceKind::Index(whole, _) if matches!(whole.ty, Type::Numeric(_, Shape::Matrix(..))));
        self.uses_if(is_row, Feature::RowSwizzle);
        self.note_part_of(&base);
        if let PlaceKind::Swizzle(inner, outer) = base.kind {
            components.iter_mut().for_each(|component| *component = outer[usize::from(*component)]);
            base = *inner;
        }
        Ok(Term::Place(match components[..] {
            [component] => single_component(base, component),
            _ => {
                self.uses(Feature::Swizzle);
                base.step(ty.with_shape(Shape::Vector(components.len() as u8)), |base| {
                    PlaceKind::Swizzle(base, components)
                })
            }
        }))
    }

    /// Records the feature that it takes to name components of `vector`.
    pub(super) fn note_part_of(&mut self, vector: &Place) {
        let is_gathered = matches!(&vector.kind, PlaceKind::Swizzle(whole, _) if matches!(whole.ty, Type::Numeric(_, Shape::Matrix(..))));
        self.uses_if(is_gathered, Feature::MatrixSwizzlePart);
    }
}

fn single_component(base: Place, position: u8) -> Place {
    let scalar = base.ty.with_shape(Shape::Scalar);
    match base.ty.numeric() {
        Some((_, Shape::Matrix(_, columns))) => {
            let row = base.ty.with_shape(Shape::Vector(columns));
            base.at_index((position / columns).into(), row).at_index((position % columns).into(), scalar)
        }
        Some((_, Shape::Vector(_))) => base.at_index(position.into(), scalar),
        _ => base,
    }
}
