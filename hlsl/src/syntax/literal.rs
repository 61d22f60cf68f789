//! The values of number, character and string tokens.

use super::ast::{FloatSuffix, IntSuffix, Literal};

/// The value of a number token, or what is wrong with it.
pub(super) fn number(text: &str) -> Result<Literal, &'static str> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => return integer(&text[2..], 16),
        [b'0', b'b' | b'B', ..] => return integer(&text[2..], 2),
        [b'0', b'0'..=b'9', ..] => 8,
        _ => 10,
    };
    let is_float = text.bytes().any(|byte| matches!(byte | 0x20, b'.' | b'e' | b'f' | b'h'));
    if is_float { float(text) } else { integer(text, radix) }
}

fn integer(text: &str, radix: u32) -> Result<Literal, &'static str> {
    let (digits, suffix) = text.split_at(text.find(|digit: char| !digit.is_digit(radix)).unwrap_or(text.len()));
    let suffix = match suffix {
        "" => IntSuffix::None,
        "u" | "U" => IntSuffix::U,
        _ => match suffix.to_ascii_lowercase().as_str() {
            "l" => IntSuffix::L,
            "ul" | "lu" => IntSuffix::UL,
            "ll" => IntSuffix::LL,
            "ull" | "llu" => IntSuffix::ULL,
            _ => return Err("this integer has an invalid digit or suffix"),
        },
    };
    if digits.is_empty() {
        return Err("this integer has no digits");
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| "this integer does not fit in 64 bits")?;
    Ok(Literal::Int { value, suffix, is_decimal: radix == 10 })
}

fn float(text: &str) -> Result<Literal, &'static str> {
    let (body, last) = text.split_at(text.len() - 1);
    let (digits, suffix) = match last {
        _ if text.ends_with("#INF") => (text, FloatSuffix::None),
        "f" | "F" => (body, FloatSuffix::F),
        "h" | "H" => (body, FloatSuffix::H),
        "l" | "L" => (body.trim_end_matches(['f', 'F']), FloatSuffix::L),
        _ => (text, FloatSuffix::None),
    };
    let value = match digits.ends_with("#INF") {
        true => f64::INFINITY,
        false => digits.parse().map_err(|_| "this number has an invalid exponent or suffix")?,
    };
    Ok(Literal::Float { value, suffix })
}

/// The characters between the quotes of a string or character token.
pub(super) fn unquote(token: &str) -> String {
    let mut characters = token[1..token.len() - 1].chars().peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let (radix, most) = if characters.next_if_eq(&'x').is_some() { (16, 2) } else { (8, 3) };
        let digits: String = (0..most).map_while(|_| characters.next_if(|digit| digit.is_digit(radix))).collect();
        match u32::from_str_radix(&digits, radix) {
            Ok(code) => text.extend(char::from_u32(code)),
            Err(_) => text.extend(match characters.next() {
                Some('n') => Some('\n'),
                Some('t') => Some('\t'),
                Some('r') => Some('\r'),
                Some('\n') => None,
                other => other,
            }),
        }
    }
    text
}

pub(super) fn character(token: &str) -> u64 {
    unquote(token).chars().next().map_or(0, u64::from)
}
