//! The values of a pipeline's buffers, as bytes.

use hlslsmith_hlsl::types::Scalar;
use serde::Deserialize;
use serde_yaml_ng::Value;

use super::Error;
use super::pipeline::Buffer;

/// Bytes in all the elements of one buffer.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Format {
    Hex8,
    Hex16,
    Hex32,
    Hex64,
    UInt16,
    UInt32,
    UInt64,
    Int16,
    Int32,
    Int64,
    /// Written as its bits.
    Float16,
    Float32,
    Float64,
    Depth32,
    Bool,
}

impl Format {
    /// As the suite spells it.
    pub fn name(self) -> &'static str {
        match self {
            Format::Hex8 => "Hex8",
            Format::Hex16 => "Hex16",
            Format::Hex32 => "Hex32",
            Format::Hex64 => "Hex64",
            Format::UInt16 => "UInt16",
            Format::UInt32 => "UInt32",
            Format::UInt64 => "UInt64",
            Format::Int16 => "Int16",
            Format::Int32 => "Int32",
            Format::Int64 => "Int64",
            Format::Float16 => "Float16",
            Format::Float32 => "Float32",
            Format::Float64 => "Float64",
            Format::Depth32 => "Depth32",
            Format::Bool => "Bool",
        }
    }

    pub fn of(scalar: Scalar) -> Format {
        match scalar {
            Scalar::Bool => Format::Bool,
            Scalar::I16 => Format::Int16,
            Scalar::U16 => Format::UInt16,
            Scalar::I32 => Format::Int32,
            Scalar::U32 => Format::UInt32,
            Scalar::I64 => Format::Int64,
            Scalar::U64 => Format::UInt64,
            Scalar::F16 => Format::Float16,
            Scalar::F32 => Format::Float32,
            Scalar::F64 => Format::Float64,
        }
    }

    pub fn bytes(self) -> usize {
        use Format::*;
        match self {
            Hex8 => 1,
            Hex16 | UInt16 | Int16 | Float16 => 2,
            Hex32 | UInt32 | Int32 | Float32 | Depth32 | Bool => 4,
            Hex64 | UInt64 | Int64 | Float64 => 8,
        }
    }

    fn bits(self, value: &Value) -> Option<u64> {
        let text = match value {
            Value::Bool(truth) => u8::from(*truth).to_string(),
            Value::Number(number) => number.to_string(),
            Value::String(text) => text.to_ascii_lowercase(),
            _ => return None,
        };
        match self {
            Format::Float32 | Format::Depth32 => Some((float(&text)? as f32).to_bits().into()),
            Format::Float64 => Some(float(&text)?.to_bits()),
            _ => {
                let (number, bits) = (integer(&text)?, self.bytes() * 8);
                (-(1 << (bits - 1))..1 << bits).contains(&number).then_some(number as u64)
            }
        }
    }

    /// As the suite's runner prints the value with these bytes.
    pub fn print(self, bytes: &[u8]) -> String {
        use Format::*;
        let (bits, spare) = (number(bytes), 64 - 8 * bytes.len());
        // As `%g` does.
        let rounded = |real: f64| format!("{real:.5e}").parse().unwrap_or(real).to_string().to_lowercase();
        match self {
            Hex8 | Hex16 | Hex32 | Hex64 | Float16 => format!("0x{bits:X}"),
            UInt16 | UInt32 | UInt64 | Bool => bits.to_string(),
            Int16 | Int32 | Int64 => ((bits << spare) as i64 >> spare).to_string(),
            Float32 | Depth32 => rounded(Scalar::F32.real(bits)),
            Float64 => rounded(f64::from_bits(bits)),
        }
    }

    pub fn encode(self, values: &[Value]) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        for value in values {
            let bits = self.bits(value).ok_or_else(|| {
                let text = serde_yaml_ng::to_string(value).unwrap_or_default();
                Error::Malformed(format!("`{}` is no value of the format {}", text.trim(), self.name()))
            })?;
            bytes.extend(&bits.to_le_bytes()[..self.bytes()]);
        }
        Ok(bytes)
    }
}

pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        Some(("0.", "0")) => (10, "0"),
        Some(_) if digits.starts_with('0') => (8, digits),
        _ => (10, digits),
    };
    Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
}

/// As C's `strtod` reads it, hexadecimal included; and YAML's `.inf` and `.nan`.
fn float(text: &str) -> Option<f64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => {
            let (significand, exponent) = digits.split_once('p').unwrap_or((digits, "0"));
            let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
            let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
            let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
            // In two steps, since the power alone may be out of range where the product is not.
            significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
        }
        None => digits.parse().ok().or_else(|| digits.strip_prefix('.')?.parse().ok())?,
    };
    Some(magnitude.copysign(sign))
}

impl Buffer {
    /// The bytes of each resource in the array; of the one resource, if it is no array.
    pub fn contents(&self) -> Result<Vec<Vec<u8>>, Error> {
        let count = self.array_size.unwrap_or(1).max(1);
        match (&self.data, self.fill_size) {
            (Some(data), _) if data.first().is_some_and(Value::is_sequence) => {
                let values = |list: &Value| self.format.encode(list.as_sequence().map_or(&[], Vec::as_slice));
                data.iter().map(values).collect()
            }
            (Some(data), _) => Ok(vec![self.format.encode(data)?]),
            (None, Some(size)) if u64::from(size.max(64)) * u64::from(count) > MAX_BYTES => {
                Err(Error::Unsupported(format!("`{}` is past the limit of {MAX_BYTES} bytes", self.name)))
            }
            (None, Some(size)) => {
                let value = self.format.encode(&[self.fill_value.clone().unwrap_or(0.into())])?;
                Ok(vec![value.into_iter().cycle().take(size as usize).collect(); count as usize])
            }
            (None, None) => Err(Error::Malformed(format!("`{}` has neither `Data` nor `FillSize`", self.name))),
        }
    }
}
