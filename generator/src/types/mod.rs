//! The generator's types: HLSL's, with a [`Range`] on every number.

mod draw;
mod record;
mod spell;

use std::rc::Rc;

use hlslsmith_hlsl::syntax::ast::Path;
use hlslsmith_hlsl::syntax::numeric_type_name;
use hlslsmith_hlsl::types::{Bits, Orientation, Scalar, Shape};

pub use draw::Palette;
pub use spell::{numeric_name, type_parameter};

use crate::range::Range;

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Num {
    pub scalar: Scalar,
    pub shape: Shape,
    pub range: Range,
}

impl Num {
    /// Any value that is safe in this type.
    pub fn full(scalar: Scalar, shape: Shape) -> Num {
        Num { scalar, shape, range: Range::of(scalar) }
    }

    /// For the name of a scalar or a vector of bools or 32-bit numbers.
    pub fn named(name: &str) -> Num {
        let (scalar, shape) = numeric_type_name(name).expect("it names a number");
        let known = [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32].into_iter().find(|it| it.name() == scalar);
        Num::full(known.expect("it has 32 bits"), shape)
    }

    pub fn uint() -> Num {
        Num::full(Scalar::U32, Shape::Scalar)
    }

    pub fn shaped(self, shape: Shape) -> Num {
        Num { shape, ..self }
    }

    pub fn within(self, range: Range) -> Num {
        Num { range, ..self }
    }

    pub fn is_matrix(self) -> bool {
        matches!(self.shape, Shape::Matrix(..))
    }

    /// SPIR-V has no such type, so compilers use another shape.
    pub fn is_thin(self) -> bool {
        matches!(self.shape, Shape::Vector(1) | Shape::Matrix(1, _) | Shape::Matrix(_, 1))
    }

    pub fn is_unsigned(self) -> bool {
        self.scalar.is_integer() && !self.scalar.is_signed()
    }

    /// Whether arithmetic may wrap round and still leave a value in range.
    pub fn wraps(self) -> bool {
        self.is_unsigned() && self.range == Range::of(self.scalar)
    }
}

/// A scalar for one component, else a vector.
pub fn vector_or_scalar(components: u32) -> Shape {
    if components == 1 { Shape::Scalar } else { Shape::Vector(components as u8) }
}

#[derive(Clone, PartialEq)]
pub enum Ty {
    Num(Num),
    Enum(Rc<Enumeration>),
    Array(Rc<Ty>, u32),
    Record(Rc<Record>),
}

/// Its enumerators count up from zero.
#[derive(PartialEq)]
pub struct Enumeration {
    pub name: Path,
    pub enumerators: Vec<Path>,
    pub number: Num,
}

/// A struct or a class.
pub struct Record {
    /// Its position among the structs of the module. Two instances of a template share it.
    pub number: usize,
    pub name: Path,
    /// With its namespace, and without template arguments.
    pub full_name: String,
    pub is_template: bool,
    /// Whether methods may be added.
    pub is_open: bool,
    pub base: Option<Rc<Record>>,
    /// Inherited fields first.
    pub fields: Vec<Field>,
    pub facts: Facts,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Record {
    /// Itself, its base, and so on.
    pub fn lineage(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Record>> + Clone {
        std::iter::successors(Some(self), |record| record.base.as_ref())
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Ty,
    pub bits: Option<Bits>,
    /// The indices of an access chain to it, through any bases.
    pub chain: Vec<u32>,
    pub orientation: Option<Orientation>,
}

/// What is asked of a type again and again, summed up over its parts.
#[derive(Clone, Copy)]
pub struct Facts {
    pub scalars: u32,
    /// How many structs must be declared before it can be named.
    pub level: usize,
    /// Holds every value of every scalar.
    pub hull: Range,
    /// What every scalar can be given by a conversion.
    pub meet: Range,
    pub contents: Contents,
    /// The size of its largest scalar.
    pub alignment: u32,
    /// Enough under every layout rule, and a multiple of 16.
    pub size_bound: u32,
}

/// Kinds of part that some memory or operation cannot take.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Contents(u16);

impl Contents {
    pub const BOOL: Contents = Contents(1);
    pub const ENUM: Contents = Contents(1 << 1);
    pub const MATRIX: Contents = Contents(1 << 2);
    /// Of integers or bools, as is the next.
    pub const INT_MATRIX: Contents = Contents(1 << 3);
    /// Not marked `row_major`.
    pub const UNMARKED_INT_MATRIX: Contents = Contents(1 << 4);
    pub const MATRIX_64: Contents = Contents(1 << 5);
    pub const BIT_FIELD: Contents = Contents(1 << 6);
    /// A float that may be -0.0, whose bits no compiler promises.
    pub const SIGNED_FLOAT: Contents = Contents(1 << 7);
    pub const OFFSETS: Contents = Contents(1 << 8);
    pub const THIN: Contents = Contents(1 << 9);

    pub fn with(self, other: Contents, is_present: bool) -> Contents {
        if is_present { Contents(self.0 | other.0) } else { self }
    }

    pub fn without(self, other: Contents) -> Contents {
        Contents(self.0 & !other.0)
    }
}

impl Facts {
    pub fn has(self, part: Contents) -> bool {
        self.contents.0 & part.0 != 0
    }

    fn of_number(num: Num) -> Facts {
        let (is_int_matrix, bytes) = (num.is_matrix() && !num.scalar.is_float(), num.scalar.bytes());
        let contents = Contents::default()
            .with(Contents::BOOL, num.scalar == Scalar::Bool)
            .with(Contents::THIN, num.is_thin())
            .with(Contents::MATRIX, num.is_matrix())
            .with(Contents::INT_MATRIX, is_int_matrix)
            .with(Contents::UNMARKED_INT_MATRIX, is_int_matrix)
            .with(Contents::MATRIX_64, num.is_matrix() && bytes == 8)
            .with(Contents::SIGNED_FLOAT, num.scalar.is_float() && num.range.lo < 0);
        let vectors = if let Shape::Matrix(rows, columns) = num.shape { rows.max(columns).into() } else { 1 };
        Facts {
            scalars: num.shape.components(),
            level: 0,
            hull: num.range,
            meet: if num.scalar == Scalar::Bool { Range::ANY } else { num.range },
            contents,
            alignment: bytes,
            size_bound: vectors * 4 * bytes.max(4),
        }
    }
}

impl Ty {
    pub fn array(element: Ty, length: u32) -> Ty {
        Ty::Array(Rc::new(element), length)
    }

    pub fn num(&self) -> Option<Num> {
        if let Ty::Num(num) = self { Some(*num) } else { None }
    }

    /// A number, or the number that an enum stands for.
    pub fn leaf(&self) -> Option<Num> {
        if let Ty::Enum(enumeration) = self { Some(enumeration.number) } else { self.num() }
    }

    pub fn record(&self) -> Option<&Rc<Record>> {
        if let Ty::Record(record) = self { Some(record) } else { None }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Ty::Array(..))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Ty::Array(..) | Ty::Record(_))
    }

    /// The type inside all the arrays around it.
    pub fn innermost(&self) -> &Ty {
        if let Ty::Array(element, _) = self { element.innermost() } else { self }
    }

    /// Whether a value of `other` is a value of this type.
    pub fn holds(&self, other: &Ty) -> bool {
        match (self, other) {
            (Ty::Num(outer), Ty::Num(inner)) => {
                *outer == inner.within(outer.range) && outer.range.contains(inner.range)
            }
            (Ty::Array(outer, length), Ty::Array(inner, same)) => length == same && outer.holds(inner),
            _ => self == other,
        }
    }

    pub fn facts(&self) -> Facts {
        match self {
            Ty::Num(num) => Facts::of_number(*num),
            Ty::Enum(enumeration) => Facts { contents: Contents::ENUM, ..Facts::of_number(enumeration.number) },
            Ty::Record(record) => record.facts,
            Ty::Array(element, length) => {
                let facts = element.facts();
                Facts { scalars: facts.scalars * length, size_bound: facts.size_bound * length, ..facts }
            }
        }
    }
}

impl From<Num> for Ty {
    fn from(num: Num) -> Ty {
        Ty::Num(num)
    }
}
