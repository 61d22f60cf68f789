//! The types of a case. There are few, so that places of one type are many and copies between them easy to find.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::syntax::ast::Enum;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Orientation, Scalar, Shape};

use super::{Contents, Enumeration, Num, Record, Ty};
use crate::module::{in_namespace, qualified};
use crate::range::Range;
use crate::state::Generator;

/// Each scalar type, its weight, and the feature that it needs.
const SCALARS: [(Scalar, u32, Option<Feature>); 10] = [
    (Scalar::U32, 8, None),
    (Scalar::I32, 4, None),
    (Scalar::F32, 6, Some(Feature::Float)),
    (Scalar::Bool, 3, Some(Feature::Bool)),
    (Scalar::U16, 3, Some(Feature::Int16)),
    (Scalar::I16, 2, Some(Feature::Int16)),
    (Scalar::F16, 4, Some(Feature::Float16)),
    (Scalar::U64, 2, Some(Feature::Int64)),
    (Scalar::I64, 1, Some(Feature::Int64)),
    (Scalar::F64, 3, Some(Feature::Float64)),
];

/// How many numbers, vectors and matrices a long array has at least.
const LONG: u32 = 33;

#[derive(Default)]
pub struct Palette {
    /// Numbers and enums.
    leaves: Vec<Ty>,
    pub records: Vec<Rc<Record>>,
    /// How often a number is kept to [`Range::BYTE`], which makes flattening casts and converting arguments possible.
    byte_percent: u32,
    /// Whether pointer types spell out the numbers that they point to.
    pub spells_pointees: bool,
    /// The structs that have been given a decoration.
    pub decorated: Vec<usize>,
}

impl Generator {
    pub fn draw_palette(&mut self) {
        self.palette.byte_percent = self.dice.pick(&[15, 50, 90]);
        self.palette.spells_pointees = self.dice.chance(30);
        self.node(|g| {
            g.palette.leaves.push(Num::uint().into());
            for _ in 0..g.dice.between(3, 5) {
                let num = g.node(Generator::draw_number);
                g.palette.leaves.push(num.into());
            }
        });
        if self.has(Feature::Enum) {
            let enumeration = self.node(Generator::draw_enum);
            self.palette.leaves.push(Ty::Enum(Rc::new(enumeration)));
        }
        if self.has(Feature::Struct) {
            for unit in 0..self.dice.between(2, 3) {
                self.unit = unit;
                self.node(Generator::draw_record);
            }
        }
        self.frame.level = self.module.records.len();
    }

    /// Whether an expression may have this type.
    pub fn allows(&self, scalar: Scalar, shape: Shape) -> bool {
        let has_scalar = SCALARS.iter().any(|&(known, _, need)| known == scalar && need.is_none_or(|it| self.has(it)));
        let has_shape = match shape {
            Shape::Scalar => true,
            Shape::Vector(_) => self.has(Feature::Vector),
            Shape::Matrix(..) if scalar.is_float() => self.has(Feature::Matrix),
            Shape::Matrix(..) if scalar == Scalar::Bool => self.has(Feature::BoolMatrix),
            Shape::Matrix(..) => self.has(Feature::IntMatrix),
        };
        let is_thin = Num::full(scalar, shape).is_thin();
        (has_scalar || scalar == Scalar::Bool) && has_shape && (!is_thin || self.has(Feature::ThinShape))
    }

    /// A scalar type that passes `test`, for a variable of this shape.
    pub fn draw_scalar(&mut self, shape: Shape, test: impl Fn(Scalar) -> bool) -> Option<Scalar> {
        let weights = SCALARS.map(|(scalar, weight, need)| match need {
            _ if !test(scalar) || !self.allows(scalar, shape) => 0,
            Some(need) if !self.has(need) => 0,
            Some(need) if self.favours(need) => 3 * weight,
            _ => weight,
        });
        self.dice.weighted(&weights).map(|position| SCALARS[position].0)
    }

    pub fn draw_number(&mut self) -> Num {
        let thin = self.wants(Feature::ThinShape, 30);
        let shape = if self.wants(Feature::Matrix, 25) {
            let [rows, columns] = [(); 2].map(|()| self.dice.pick(&[2, 2, 3, 3, 4]));
            let thin_shapes = [Shape::Matrix(1, columns), Shape::Matrix(rows, 1), Shape::Matrix(1, 1)];
            if thin { self.dice.pick(&thin_shapes) } else { Shape::Matrix(rows, columns.min(10 / rows)) }
        } else if self.wants(Feature::Vector, 60) {
            Shape::Vector(if thin { 1 } else { self.dice.between(2, 4) as u8 })
        } else {
            Shape::Scalar
        };
        let prefers_float = matches!(shape, Shape::Matrix(..)) && !self.wants(Feature::IntMatrix, 45);
        let wants_bool = matches!(shape, Shape::Matrix(..)) && self.wants(Feature::BoolMatrix, 15);
        let test =
            |scalar: Scalar| if wants_bool { scalar == Scalar::Bool } else { !prefers_float || scalar.is_float() };
        let scalar = self.draw_scalar(shape, test).expect("the features that allow a shape allow a scalar for it");
        self.with_stored_range(scalar, shape)
    }

    /// The ranges of stored integers are closed under `&`, `|` and `^`.
    pub fn with_stored_range(&mut self, scalar: Scalar, shape: Shape) -> Num {
        let range = match scalar {
            Scalar::Bool => Range::BIT,
            _ if self.dice.chance(self.palette.byte_percent) => Range::BYTE,
            Scalar::F16 => Range { lo: -64, hi: 64, fraction: 1 },
            Scalar::F32 | Scalar::F64 => Range { lo: -256, hi: 256, fraction: 2 },
            _ if scalar.is_signed() && self.dice.chance(60) => Range::signed(9),
            _ => Range::of(scalar),
        };
        Num { scalar, shape, range }
    }

    fn draw_enum(&mut self) -> Enumeration {
        let (name, is_scoped) = (self.fresh("Kind"), self.dice.chance(40));
        let is_in_namespace = self.wants(Feature::Namespace, 40);
        let scalar = self.dice.pick(&[Scalar::I32, Scalar::U32]);
        let underlying = (scalar == Scalar::U32 || self.dice.chance(30)).then(|| build::ty(scalar.name()));
        let names = &["First", "Second", "Third", "Fourth"][..self.dice.pick(&[2, 4])];
        let is_numbered = self.dice.chance(40);
        let values = (0..).zip(names).map(|(at, &name)| (name.into(), is_numbered.then(|| build::int(at)))).collect();
        let item = Enum { is_scoped, name: name.as_str().into(), underlying, values }.into();
        self.module.declare(0, if is_in_namespace { in_namespace(item) } else { item });
        let prefix = if is_scoped || self.dice.chance(30) { format!("{name}::") } else { String::new() };
        Enumeration {
            name: qualified(&name, is_in_namespace),
            enumerators: names.iter().map(|value| qualified(&format!("{prefix}{value}"), is_in_namespace)).collect(),
            number: Num { scalar, shape: Shape::Scalar, range: Range::up_to(names.len() as i128 - 1) },
        }
    }

    /// The most scalars in a variable: few where each would take a line to initialise.
    pub fn most_scalars(&self) -> u32 {
        if self.has(Feature::InitializerList) { 28 } else { 10 }
    }

    pub fn draw_leaf(&mut self) -> Ty {
        self.dice.pick(&self.palette.leaves)
    }

    /// A type that passes `test`, if one turns up. It is a struct about `record_percent` times in a hundred.
    pub fn draw_type(&mut self, record_percent: u32, test: impl Fn(&Generator, &Ty) -> bool) -> Option<Ty> {
        (0..6).find_map(|_| {
            // Later structs are the deeper ones.
            let count = self.palette.records.len() as u32;
            let position = self.dice.below(count).max(self.dice.below(count)) as usize;
            let record = self.palette.records.get(position).filter(|_| self.dice.chance(record_percent));
            let mut ty = record.cloned().map_or_else(|| self.draw_leaf(), Ty::Record);
            for (feature, percent) in [(Feature::Array, 30), (Feature::NestedArray, 25)] {
                let length = self.dice.pick(&[1, 2, 2, 2, 3, 3, 4]);
                if !self.wants(feature, percent) || ty.facts().scalars * length > self.most_scalars() {
                    break;
                }
                ty = Ty::array(ty, length);
            }
            let is_long = self.has_all(&[Feature::LongArray, Feature::InitializerList]) && !ty.is_array();
            if is_long && self.wants(Feature::LongArray, 40) && ty.facts().scalars <= 4 {
                let length = LONG.div_ceil(ty.record().map_or(1, |record| record.fields.len() as u32));
                ty = if ty.facts().scalars * length <= 2 * LONG { Ty::array(ty, length) } else { ty };
            }
            test(self, &ty).then_some(ty)
        })
    }

    /// DXC documents that no variable outside a thread holds a column-major matrix of integers.
    pub fn can_be_external(&self, ty: &Ty) -> bool {
        self.options.orientation == Orientation::RowMajor || !ty.facts().has(Contents::UNMARKED_INT_MATRIX)
    }

    /// Whether `ty` may be declared in memory that has a layout.
    pub fn can_lay_out(&self, ty: &Ty) -> bool {
        (self.has(Feature::ColumnIntMatrix) || self.can_be_external(ty)) && self.can_be_bytes(ty)
    }

    /// Whether `ty` may lie in a byte-address buffer.
    pub fn can_be_bytes(&self, ty: &Ty) -> bool {
        let facts = ty.facts();
        let needs = [
            (Contents::BOOL, self.has(Feature::BufferBool)),
            (Contents::MATRIX, self.has(Feature::BufferMatrix)),
            (Contents::INT_MATRIX, self.has(Feature::BufferIntMatrix)),
            // The DirectX rule gives these a size that disagrees with their stride.
            (Contents::MATRIX_64, self.options.layout != LayoutRules::DirectX),
        ];
        needs.iter().all(|&(part, is_met)| is_met || !facts.has(part))
    }
}
