//! The memory that a case shares with the application, free of any layout.

use super::{Grid, Sampler, Value};
use crate::layout::{Layout, Memory};
use crate::library::Channel;
use crate::program::{DescriptorId, GlobalId, Program};
use crate::types::{Member, Scalar, Shape, Type, Types};

/// One buffer, image, sampler, block of constants, region of device memory, stage input or stage output.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// As the header spells it: `sink`, `buffers[1]`, `SV_Position`.
    pub name: String,
    pub home: Home,
    /// Of one element or texel. The elements of a byte-address buffer are `uint`s.
    pub ty: Type,
    pub extent: Extent,
    /// Whether the shader can change it, which makes it an output.
    pub writable: bool,
    /// The bits of every stored scalar before the run, zero-extended: element after element, each in the order of
    /// [`Layout::slots`]. Zeros for a stage output, which starts undefined.
    pub initial: Vec<u64>,
    /// The positions in `initial` that hold a device address, in order.
    pub addresses: Vec<usize>,
    /// The leading scalars after the run, as far as an `expect` line gives them.
    pub expected: Vec<u64>,
    pub tolerance: Tolerance,
    /// For a sampler, and for a texture that has one in it.
    pub sampler: Option<Sampler>,
    /// How an image keeps each component. `initial` has what a shader would read.
    pub channel: Channel,
    /// For an input of a pixel shader, what the other pixels of its quad get: right, below, and diagonal. Empty where
    /// they get the same.
    pub neighbours: Vec<Vec<u64>>,
}

/// How far a float may be from the expected one. It is enough to be within either bound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub last_places: u64,
    pub distance: f64,
}

impl Tolerance {
    /// The least and the greatest number that count as the float with these bits.
    pub fn around(self, scalar: Scalar, bits: u64) -> [f64; 2] {
        let (number, sign) = (scalar.real(bits), 1 << (scalar.bits() - 1));
        let (magnitude, most) = (bits & !sign, scalar.nearest(f64::INFINITY));
        let nearer = magnitude.checked_sub(self.last_places).map_or(0.0, |nearer| scalar.real(nearer));
        let further = scalar.real(magnitude.saturating_add(self.last_places).min(most));
        let [low, high] = if number < 0.0 {
            [-further, -nearer]
        } else if magnitude == 0 {
            [-further, further]
        } else {
            [nearer, further]
        };
        [low.min(number - self.distance), high.max(number + self.distance)]
    }
}

/// How the program reaches an [`Object`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    /// With the position in its array, or 0.
    Descriptor(DescriptorId, u32),
    /// Push constants, a stage input or a stage output. The builtins that a dispatch defines are no objects.
    Global(GlobalId),
    /// By position in [`super::Header::regions`]. It starts at [`region_address`], and its elements lie as
    /// [`region_layout`] says.
    Region(u32),
}

/// The device address at which a region starts.
pub const fn region_address(region: u32) -> u64 {
    (region as u64 + 1) << 32
}

/// The layout of an element of a region, which is that of a `vk::BufferPointer`'s target, and the stride.
pub fn region_layout(program: &Program, element: Type) -> (Layout, u32) {
    let layout = Layout::of(&program.types, element, Memory::Storage, &program.options);
    let stride = layout.size.next_multiple_of(layout.alignment);
    (layout, stride)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One value: constants, a stage input or a stage output.
    Single,
    /// A structured, byte-address or typed buffer, or a region.
    Elements(u32),
    Texels(Grid),
}

impl Extent {
    pub fn count(self) -> usize {
        match self {
            Extent::Single => 1,
            Extent::Elements(count) => count as usize,
            Extent::Texels(grid) => grid.start_of(grid.levels),
        }
    }
}

/// What one stored scalar is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    /// `uint64_t` for a device pointer.
    pub scalar: Scalar,
    /// For a word of bit-fields, the bits that belong to a field.
    pub fields: Option<u64>,
}

impl Stored {
    /// The stored scalars of a `ty`, in order.
    pub fn all(types: &Types, ty: Type) -> Vec<Stored> {
        let mut all = Vec::new();
        collect(types, ty, None, &mut all);
        all
    }

    /// The value with these bits, spelled so that it reads back as the same bits.
    pub fn value(self, bits: u64) -> Value {
        let unused = 64 - self.scalar.bits();
        match float(self.scalar, bits) {
            Some(number) if number.is_nan() => Value::Bits(bits),
            // The shortest digits that name a float are fewer than those of the double that equals it.
            Some(number) if self.scalar == Scalar::F32 => {
                let short = (number as f32).to_string().parse().ok();
                Value::Float(short.filter(|&short: &f64| f64::from(short as f32) == number).unwrap_or(number))
            }
            Some(number) => Value::Float(number),
            None if self.scalar.is_signed() => Value::Integer((((bits << unused) as i64) >> unused).into()),
            None => Value::Integer(bits.into()),
        }
    }

    /// Whether two results count as one: the two zeros do, all NaNs do, and bits outside any bit-field are ignored.
    pub fn same(self, left: u64, right: u64) -> bool {
        match (float(self.scalar, left), float(self.scalar, right)) {
            (Some(left), Some(right)) => left == right || (left.is_nan() && right.is_nan()),
            _ => (left ^ right) & self.fields.unwrap_or(u64::MAX) == 0,
        }
    }
}

fn float(scalar: Scalar, bits: u64) -> Option<f64> {
    scalar.is_float().then(|| scalar.real(bits))
}

fn collect(types: &Types, ty: Type, fields: Option<u64>, all: &mut Vec<Stored>) {
    match ty {
        Type::Void => {}
        Type::Array(element, length) => {
            let start = all.len();
            collect(types, types[element], None, all);
            let end = all.len();
            (1..length).take_while(|_| start < end).for_each(|_| all.extend_from_within(start..end));
        }
        Type::Struct(id) => {
            for member in &types[id].members {
                let fields = member.bit_fields.iter().map(|field| field.bits.mask()).reduce(|all, mask| all | mask);
                collect(types, member.ty, fields, all);
            }
        }
        Type::Spirv(id) if types.spirv[id].storage.is_some_and(|(size, _)| size <= 4) => {
            all.push(Stored { scalar: Scalar::U32, fields });
        }
        _ => {
            let (scalar, shape) = ty.numeric().unwrap_or((Scalar::U64, Shape::Scalar));
            all.extend((0..shape.components()).map(|_| Stored { scalar, fields }));
        }
    }
}

impl Object {
    /// What each scalar of `initial` is. It never ends, unless an element stores nothing.
    pub fn stored(&self, types: &Types) -> impl Iterator<Item = Stored> + use<> {
        let all = Stored::all(types, self.ty);
        (0..all.len()).cycle().map(move |index| all[index])
    }

    /// The scalar at `index` as a place: `sink[1].b[2].y`.
    pub fn place(&self, types: &Types, index: usize) -> String {
        let size = types.stored_scalars(self.ty).max(1) as usize;
        let (element, within) = ((index / size) as u32, (index % size) as u32);
        let subscript = match self.extent {
            Extent::Single => String::new(),
            Extent::Texels(grid) => grid.place(index / size),
            Extent::Elements(_) => format!("[{element}]"),
        };
        format!("{}{subscript}{}", self.name, path(types, self.ty, within))
    }

    /// The scalar at `index`, if it had these bits, as a header would spell it.
    pub fn show(&self, types: &Types, index: usize, bits: u64) -> String {
        let stored = Stored::all(types, self.ty);
        stored.get(index % stored.len().max(1)).map_or(Value::Bits(bits), |stored| stored.value(bits)).to_string()
    }
}

/// The steps from a `ty` to its stored scalar at `index`: `.b[2].y`.
pub fn path(types: &Types, ty: Type, mut index: u32) -> String {
    match ty {
        Type::Array(element, _) => {
            let size = types.stored_scalars(types[element]).max(1);
            format!("[{}]{}", index / size, path(types, types[element], index % size))
        }
        Type::Struct(id) => {
            for member in &types[id].members {
                match index.checked_sub(types.stored_scalars(member.ty)) {
                    Some(rest) => index = rest,
                    None => return step(member) + &path(types, member.ty, index),
                }
            }
            String::new()
        }
        Type::Numeric(_, Shape::Vector(_)) => [".x", ".y", ".z", ".w"][index as usize % 4].into(),
        Type::Numeric(_, Shape::Matrix(_, columns)) => {
            format!("[{}][{}]", index / u32::from(columns), index % u32::from(columns))
        }
        _ => String::new(),
    }
}

fn step(member: &Member) -> String {
    match member.bit_fields.as_slice() {
        _ if member.is_base => String::new(),
        [] | [_] => format!(".{}", member.name),
        fields => format!(".{{{}}}", fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ")),
    }
}
