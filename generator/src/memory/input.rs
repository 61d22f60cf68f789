//! The values that the header gives to memory, each within the range of its type.

use half::f16;
use hlslsmith_hlsl::case::{Line, Value};
use hlslsmith_hlsl::layout::{Layout, LayoutRules, Memory, Parts};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{self as checked, Orientation, Scalar, Type, Types};

use crate::place::{Place, word_stride};
use crate::state::Generator;
use crate::types::{Contents, Ty};

impl Generator {
    /// The stored scalars of one `ty`.
    pub fn draw_input(&mut self, ty: &Ty, values: &mut Vec<Value>) {
        match ty {
            Ty::Array(element, length) => (0..*length).for_each(|_| self.draw_input(element, values)),
            Ty::Record(record) => {
                for field in &record.fields {
                    self.draw_input(&field.ty, values);
                    if let (Some(bits), Some(Value::Integer(number))) = (field.bits, values.last().cloned()) {
                        values.truncate(values.len() - 1);
                        let before =
                            if let Some(Value::Bits(word)) = values.pop_if(|_| bits.offset > 0) { word } else { 0 };
                        values.push(Value::Bits(before | ((number as u64) << bits.offset & bits.mask())));
                    }
                }
            }
            _ => {
                for num in ty.leaf().iter().flat_map(|num| (0..num.shape.components()).map(move |_| num)) {
                    let units = num.range.draw(&mut self.dice);
                    values.push(if num.scalar.is_float() {
                        Value::Float(num.range.real(units))
                    } else {
                        Value::Integer(units)
                    });
                }
            }
        }
    }

    /// Gives the object `name` one value of each of `types`.
    pub fn give<'a>(&mut self, name: &str, types: impl IntoIterator<Item = &'a Ty>) {
        let mut values = Vec::new();
        self.node(|g| types.into_iter().for_each(|ty| g.draw_input(ty, &mut values)));
        self.module.header.inputs.push(Line::new(name, values));
    }

    pub(super) fn give_size(&mut self, name: &str, elements: usize) {
        self.module.header.sizes.push(Line::new(name, vec![Value::Integer(elements as i128)]));
    }

    /// Gives a byte-address buffer `count` values of `element`, as words.
    pub(super) fn give_words(&mut self, name: &str, element: &Ty, count: u32) {
        let (types, ty, layout) = layout_in(Memory::ByteAddress, element, &self.options);
        let (slots, stride) = (layout.slots(&types, ty), word_stride(&layout) as usize);
        let mut bytes = vec![0; stride * count as usize];
        for start in (0..bytes.len()).step_by(stride) {
            let mut values = Vec::new();
            self.node(|g| g.draw_input(element, &mut values));
            for (slot, value) in slots.iter().zip(values) {
                let size = slot.scalar.bytes() as usize;
                bytes[start + slot.offset as usize..][..size]
                    .copy_from_slice(&bits(&value, slot.scalar).to_le_bytes()[..size]);
            }
        }
        let words: Vec<Value> =
            bytes.as_chunks().0.iter().map(|word| Value::Integer(u32::from_le_bytes(*word).into())).collect();
        self.give_size(name, words.len());
        self.module.header.inputs.push(Line::new(name, words));
    }
}

fn bits(value: &Value, scalar: Scalar) -> u64 {
    match (value, scalar) {
        (Value::Float(number), Scalar::F16) => f16::from_f64(*number).to_bits().into(),
        (Value::Float(number), Scalar::F32) => (*number as f32).to_bits().into(),
        (Value::Float(number), _) => number.to_bits(),
        (Value::Integer(number), _) => *number as u64,
        (Value::Bits(bits), _) => *bits,
        (Value::Address { .. }, _) => unreachable!("no type of the palette holds an address"),
    }
}

/// Whether `first`, which `whole` starts with, lies there as it would by itself. A struct is laid out more strictly
/// wherever one of its vectors would straddle a row.
pub fn starts_with_same_layout(whole: &Ty, first: &Ty, options: &Options) -> bool {
    let [whole, first] = [whole, first].map(|ty| layout_in(Memory::Storage, ty, options).2);
    !matches!(&whole.parts, Parts::Struct(members) if members[0].1 != first)
}

/// Whether a part of what a device pointer leads to is laid out as its type alone would be.
pub fn lies_as_alone(part: &Place, options: &Options) -> bool {
    let [whole, alone] = [&part.view.ty, &part.ty].map(|ty| layout_in(Memory::Storage, ty, options).2);
    // The DirectX rule lets the next member move into the last row of a matrix.
    let may_be_crowded = options.layout == LayoutRules::DirectX && part.ty.facts().has(Contents::MATRIX);
    let mut layout = &whole;
    for step in &part.steps {
        match (&layout.parts, step.field()) {
            (Parts::Array { element, .. }, _) => layout = element,
            (Parts::Matrix { orientation: Orientation::ColumnMajor, .. }, _) => return part.ty.facts().scalars == 1,
            (_, None) => return true,
            (_, Some(_)) => layout = step.field_in(layout).1,
        }
    }
    layout.parts == alone.parts && !may_be_crowded
}

/// `element` as the front end sees it, and where its scalars lie.
pub(super) fn layout_in(memory: Memory, element: &Ty, options: &Options) -> (Types, Type, Layout) {
    let mut types = Types::default();
    let ty = translate(element, options, &mut types);
    let layout = Layout::of(&types, ty, memory, options);
    (types, ty, layout)
}

fn translate(ty: &Ty, options: &Options, types: &mut Types) -> Type {
    match ty {
        Ty::Num(num) => Type::Numeric(num.scalar, num.shape),
        Ty::Enum(enumeration) => Type::scalar(enumeration.number.scalar),
        Ty::Array(element, length) => {
            let element = translate(element, options, types);
            Type::Array(types.intern(element), *length)
        }
        Ty::Record(record) => {
            // A struct must stay one struct: its layout depends on all the places where it occurs.
            let name = record.name.to_string();
            if let Some((id, _)) = types.structs.iter().find(|(_, known)| known.name == name) {
                return Type::Struct(id);
            }
            let base = record.base.clone().map(|base| (Ty::Record(base), None));
            let own = record
                .fields
                .iter()
                .filter(|field| field.chain.len() == 1 && field.bits.is_none_or(|bits| bits.offset == 0));
            let parts = base.into_iter().chain(own.map(|field| (field.ty.clone(), field.orientation)));
            let member = |(position, (ty, orientation)): (usize, (Ty, Option<_>))| checked::Member {
                name: String::new(),
                ty: translate(&ty, options, types),
                orientation: orientation.unwrap_or(options.orientation),
                offset: None,
                is_base: position == 0 && record.base.is_some(),
                bit_fields: Vec::new(),
                span: Span::default(),
            };
            let members = parts.enumerate().map(member).collect();
            Type::Struct(types.structs.push(checked::Struct { name, members, span: Span::default() }))
        }
    }
}
