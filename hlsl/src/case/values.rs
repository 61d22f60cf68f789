//! From the values of a header line to bits.

use half::f16;

use super::resolve::{Fallible, Resolver, fail};
use super::{Home, Line, Object, Stored, Tolerance, Value, region_address, region_layout, suggest};
use crate::diagnostic::{Code, Diagnostic};
use crate::library::Channel;
use crate::source::Span;
use crate::types::{Resource, Scalar};

impl Resolver<'_> {
    /// The id and the bits that each `specialize` line gives.
    pub(super) fn constants(&self) -> Fallible<Vec<(u32, u64)>> {
        let (declared, mut given) = (&self.program.specialized, Vec::new());
        for line in &self.header.constants {
            let Some(constant) = declared.iter().find(|constant| constant.name == line.name) else {
                let hint = suggest(&line.name, &Vec::from_iter(declared.iter().map(|constant| constant.name.as_str())));
                return fail(line.span, format!("the shader has no specialisation constant `{}`{hint}", line.name));
            };
            let Some(bits) =
                line.values.first().filter(|_| line.values.len() == 1).and_then(|it| encode(it, constant.scalar))
            else {
                return fail(line.span, format!("`{}` takes one `{}`", line.name, constant.scalar.name()));
            };
            if given.iter().any(|&(id, _)| id == constant.id) {
                return fail(line.span, format!("the constant with the id {} is given twice", constant.id));
            }
            given.push((constant.id, bits));
        }
        Ok(given)
    }

    pub(super) fn bits(&self, object: &Object, line: &Line) -> Fallible<Vec<u64>> {
        let (types, given, room) = (&self.program.types, line.values.len(), object.initial.len());
        if given > room {
            return fail(line.span, format!("`{}` holds {room} scalars, but {given} are given", object.name));
        }
        let is_raw = matches!(object.home, Home::Descriptor(id, _)
            if matches!(self.program.descriptors[id].resource, Resource::ByteAddress { .. }));
        let convert = |(index, (value, stored)): (usize, (&Value, Stored))| {
            let bits = match value {
                Value::Address { region, element, bytes } if stored.scalar == Scalar::U64 => {
                    Some(self.address(region, *element, *bytes, line.span)?)
                }
                Value::Float(_) if is_raw => encode(value, Scalar::F32),
                Value::Integer(..0) if is_raw || stored.fields.is_some() => encode(value, signed(stored.scalar)),
                Value::Integer(0..) if stored.fields.is_some() => encode(value, unsigned(stored.scalar)),
                _ => encode(value, stored.scalar),
            };
            bits.and_then(|bits| kept(object.channel, stored.scalar, bits)).ok_or_else(|| {
                let (place, ty) = (object.place(types, index), stored.scalar.name());
                Diagnostic::new(Code::Type, line.span, format!("`{value}` does not fit `{place}`, of type `{ty}`"))
            })
        };
        // Collecting results would not reserve.
        let mut bits = Vec::with_capacity(given);
        for value in line.values.iter().zip(object.stored(types)).enumerate() {
            bits.push(convert(value)?);
        }
        Ok(bits)
    }

    fn address(&self, name: &str, element: u32, bytes: u32, span: Span) -> Fallible<u64> {
        let found = self.objects.iter().find_map(|object| match object.home {
            Home::Region(region) if object.name == name => Some((region, object)),
            _ => None,
        });
        let Some((region, object)) = found else {
            let known: Vec<&str> = self.header.regions.iter().map(|region| region.name.as_str()).collect();
            return fail(span, format!("no `memory` line declares `{name}`{}", suggest(name, &known)));
        };
        let stride = u64::from(region_layout(self.program, object.ty).1);
        let (offset, count) = (u64::from(element) * stride + u64::from(bytes), object.extent.count() as u64);
        if offset > count * stride {
            return fail(span, format!("this address lies past the end of `{name}`, which has {count} elements"));
        }
        Ok(region_address(region) + offset)
    }
}

pub(super) fn tolerance(line: &Line) -> Fallible<Tolerance> {
    let distance = |value| encode(value, Scalar::F64).map(f64::from_bits).filter(|distance| *distance >= 0.0);
    match &line.values[..] {
        [places, far] if let Some((last_places, distance)) = encode(places, Scalar::U32).zip(distance(far)) => {
            Ok(Tolerance { last_places, distance })
        }
        _ => fail(line.span, "`tolerance` takes a count of last places and a distance, as in `[2, 0.001]`".into()),
    }
}

/// The nearest value that an image with this channel can hold, unless it is out of range.
fn kept(channel: Channel, scalar: Scalar, bits: u64) -> Option<u64> {
    let in_steps = |least: f64, bits_of_size: u8| {
        let (number, steps) = (scalar.real(bits), f64::from((1u32 << bits_of_size) - 1));
        (least..=1.0).contains(&number).then(|| scalar.nearest((number * steps).round() / steps))
    };
    match channel {
        Channel::Whole => Some(bits),
        Channel::Half => {
            encode(&Value::Float(scalar.real(bits)), Scalar::F16).map(|half| scalar.nearest(Scalar::F16.real(half)))
        }
        Channel::Unorm(width) => in_steps(0.0, width),
        Channel::Snorm(width) => in_steps(-1.0, width - 1),
        Channel::Integer(width) => {
            let raised = (bits as u32).wrapping_add(u32::from(scalar.is_signed()) << (width - 1));
            (raised >> width == 0).then_some(bits)
        }
    }
}

fn signed(scalar: Scalar) -> Scalar {
    [Scalar::I16, Scalar::I32, Scalar::I64][scalar.bytes() as usize / 4]
}

fn unsigned(scalar: Scalar) -> Scalar {
    [Scalar::U16, Scalar::U32, Scalar::U64][scalar.bytes() as usize / 4]
}

/// The bits of `value` as a `scalar`, if it is within range.
fn encode(value: &Value, scalar: Scalar) -> Option<u64> {
    let mask = if scalar == Scalar::Bool { 1 } else { u64::MAX >> (64 - scalar.bits()) };
    match *value {
        Value::Bits(bits) => (bits <= mask).then_some(bits),
        Value::Integer(number) if scalar.is_float() => encode(&Value::Float(number as f64), scalar),
        Value::Integer(number) => {
            let lowest = if scalar.is_signed() { -(i128::from(mask) + 1) / 2 } else { 0 };
            (lowest..=lowest + i128::from(mask)).contains(&number).then_some(number as u64 & mask)
        }
        Value::Float(number) => {
            let (bits, is_finite) = match scalar {
                Scalar::F16 => (f16::from_f64(number).to_bits().into(), f16::from_f64(number).is_finite()),
                Scalar::F32 => ((number as f32).to_bits().into(), (number as f32).is_finite()),
                Scalar::F64 => (number.to_bits(), number.is_finite()),
                _ => return encode(&Value::Integer(number as i128), scalar).filter(|_| number.fract() == 0.0),
            };
            (is_finite == number.is_finite()).then_some(bits)
        }
        Value::Address { .. } => None,
    }
}
