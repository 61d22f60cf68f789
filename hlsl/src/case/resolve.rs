//! Makes the objects of a program, and fills them from the header.

use std::borrow::Cow;

use half::f16;
use rustc_hash::FxHashMap;

use super::{Extent, Header, Home, Line, Object, Stored, Value, region_address, region_layout, suggest};
use crate::diagnostic::{Code, Diagnostic};
use crate::options::Stage;
use crate::program::{Count, Descriptor, Interface, Program};
use crate::source::Span;
use crate::types::{Dimension, Resource, Scalar, Space, Type};

const MIN_ELEMENTS: u32 = 16;
const IMAGE_SIDE: u32 = 4;
const MIN_UNBOUNDED: u32 = 4;
/// Scalars in all the objects of a case together.
const MAX_SCALARS: usize = 4 << 20;
const MAX_OBJECTS: usize = 1 << 14;

type Fallible<T> = Result<T, Diagnostic>;

fn fail<T>(span: Span, message: String) -> Fallible<T> {
    Err(Diagnostic::new(Code::Type, span, message))
}

pub(super) fn objects(header: &Header, program: &Program) -> Fallible<Vec<Object>> {
    if program.unrun.is_some() {
        return Ok(Vec::new());
    }
    let mut resolver = Resolver { header, program, objects: Vec::new(), spans: Vec::new() };
    resolver.declare()?;
    let sizes = resolver.match_lines(&header.sizes, false)?;
    let (inputs, expects) =
        (join_parts(&header.inputs, program, Space::Input)?, join_parts(&header.expects, program, Space::Output)?);
    let (inputs, expects) = (resolver.match_lines(&inputs, false)?, resolver.match_lines(&expects, true)?);
    let mut total = 0usize;
    for (index, object) in resolver.objects.iter_mut().enumerate() {
        let size = program.types.stored_scalars(object.ty) as usize;
        let listed = [inputs[index], expects[index]].into_iter().flatten().map(|line| line.values.len()).max();
        object.extent = match (sizes[index], object.home, object.extent) {
            (Some(line), ..) => exact_extent(object, line)?,
            (None, Home::Descriptor(..), Extent::Elements(count)) => {
                Extent::Elements(count.max(listed.unwrap_or(0).div_ceil(size.max(1)) as u32))
            }
            (None, _, extent) => extent,
        };
        total = total.saturating_add(size.max(1).saturating_mul(object.extent.count()));
        if total > MAX_SCALARS {
            let message = format!("`{}` takes the case past the memory limit of {MAX_SCALARS} scalars", object.name);
            return Err(Diagnostic::new(Code::Limit, resolver.spans[index], message));
        }
        object.initial = vec![0; size * object.extent.count()];
    }
    for index in 0..resolver.objects.len() {
        resolver.fill(index, inputs[index], expects[index])?;
    }
    Ok(resolver.objects)
}

/// Semantics ignore case, and an index of 0 may be left out.
fn is_same_semantic(one: &str, other: &str) -> bool {
    let plain = |name: &str| match name.strip_suffix('0') {
        Some(stem) if !stem.ends_with(|c: char| c.is_ascii_digit()) => stem.to_ascii_uppercase(),
        _ => name.to_ascii_uppercase(),
    };
    plain(one) == plain(other)
}

/// Where several semantics share a variable in `space`, their lines become one, under the name of the first.
fn join_parts<'l>(lines: &'l [Line], program: &Program, space: Space) -> Fallible<Cow<'l, [Line]>> {
    let mut lines = Cow::Borrowed(lines);
    for global in program.globals.values().filter(|global| global.space == space && global.parts.len() > 1) {
        let mut joined: Option<Line> = None;
        for &(ref semantic, start) in &global.parts {
            let Some(at) = lines.iter().position(|line| is_same_semantic(&line.name, semantic)) else { continue };
            let line = lines.to_mut().remove(at);
            let whole =
                joined.get_or_insert_with(|| Line { name: global.name.clone(), values: Vec::new(), span: line.span });
            let (given, start) = (whole.values.len(), start as usize);
            if given > start || given < start && space == Space::Output {
                return fail(
                    line.span,
                    format!("`{semantic}` follows {start} values of `{}` and the like, not {given}", global.name),
                );
            }
            whole.values.resize(start, Value::Integer(0));
            whole.values.extend(line.values);
        }
        lines.to_mut().extend(joined);
    }
    Ok(lines)
}

fn exact_extent(object: &Object, line: &Line) -> Fallible<Extent> {
    let side = |value: &Value| match *value {
        Value::Integer(side) => u32::try_from(side).ok().filter(|&side| side > 0),
        _ => None,
    };
    let sides: Option<Vec<u32>> = line.values.iter().map(side).collect();
    match (object.home, object.extent, sides.as_deref()) {
        (Home::Descriptor(..), Extent::Elements(_), Some(&[count])) => Ok(Extent::Elements(count)),
        (_, Extent::Texels(rank, _), Some(sides)) if sides.len() == rank.into() => {
            Ok(Extent::Texels(rank, [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1))))
        }
        _ => fail(line.span, "`size` takes a buffer and one count, or an image and a count for each dimension".into()),
    }
}

struct Resolver<'a> {
    header: &'a Header,
    program: &'a Program,
    objects: Vec<Object>,
    /// Where each object is declared.
    spans: Vec<Span>,
}

impl<'a> Resolver<'a> {
    fn add(&mut self, name: String, home: Home, (ty, extent, writable): (Type, Extent, bool), span: Span) {
        let (initial, addresses, expected) = Default::default();
        self.objects.push(Object { name, home, ty, extent, writable, initial, addresses, expected });
        self.spans.push(span);
    }

    fn declare(&mut self) -> Fallible<()> {
        let program = self.program;
        for (id, descriptor) in program.descriptors.iter() {
            let count = self.descriptor_count(descriptor);
            if self.objects.len() + count as usize > MAX_OBJECTS {
                let message = format!("`{}` takes the case past the limit of {MAX_OBJECTS} resources", descriptor.name);
                return Err(Diagnostic::new(Code::Limit, descriptor.span, message));
            }
            for index in 0..count {
                let name = match descriptor.count {
                    Count::One => descriptor.name.clone(),
                    _ => format!("{}[{index}]", descriptor.name),
                };
                self.add(name, Home::Descriptor(id, index), self.contents(descriptor.resource), descriptor.span);
            }
        }
        for (id, global) in program.globals.iter() {
            let is_given = match global.interface {
                Some(Interface::BuiltIn(_)) => program.options.stage != Stage::Compute,
                Some(Interface::Location { .. }) => true,
                None => global.space == Space::PushConstant,
            };
            if is_given {
                let contents = (global.ty, Extent::Single, global.space == Space::Output);
                self.add(global.name.clone(), Home::Global(id), contents, global.span);
            }
        }
        for (index, region) in self.header.regions.iter().enumerate() {
            let Some(ty) = program.type_named(&region.element) else {
                let known: Vec<&str> = program.named_types.iter().map(|(name, _)| name.as_str()).collect();
                let hint = suggest(&region.element, &known);
                return fail(region.span, format!("the shader has no type `{}`{hint}", region.element));
            };
            if program.types.contains(ty, &|ty| matches!(ty, Type::Void | Type::Resource(_) | Type::Pointer(..))) {
                return fail(region.span, format!("a `{}` cannot be stored in device memory", region.element));
            }
            if self.objects.iter().any(|object| object.name == region.name) {
                return fail(region.span, format!("the shader already has a resource named `{}`", region.name));
            }
            let contents = (ty, Extent::Elements(region.count), true);
            self.add(region.name.clone(), Home::Region(index as u32), contents, region.span);
        }
        Ok(())
    }

    fn descriptor_count(&self, descriptor: &Descriptor) -> u32 {
        let position = |line: &Line| -> Option<u32> {
            line.name.strip_prefix(&descriptor.name)?.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
        };
        let lines = self.header.sizes.iter().chain(&self.header.inputs).chain(&self.header.expects);
        match descriptor.count {
            Count::One => 1,
            Count::Array(count) => count,
            Count::Unbounded => lines.filter_map(position).map(|at| at.saturating_add(1)).fold(MIN_UNBOUNDED, u32::max),
        }
    }

    /// The element type and default extent of a resource, and whether it is writable.
    fn contents(&self, resource: Resource) -> (Type, Extent, bool) {
        let buffer = Extent::Elements(MIN_ELEMENTS);
        match resource {
            Resource::Constant(id) => (Type::Struct(id), Extent::Single, false),
            Resource::Structured { element, writable } => (self.program.types[element], buffer, writable),
            Resource::ByteAddress { writable } => (Type::UINT, buffer, writable),
            Resource::Object { .. } => unreachable!("a program with one is not run"),
            Resource::Image(image) if image.dimension == Dimension::Buffer => (image.texel(), buffer, image.writable),
            Resource::Image(image) => {
                let rank = image.dimension.rank();
                let sides = [0, 1, 2].map(|axis| if axis < rank { IMAGE_SIDE } else { 1 });
                (image.texel(), Extent::Texels(rank, sides), image.writable)
            }
        }
    }

    /// For each object, the one of `lines` that names it.
    fn match_lines<'l>(&self, lines: &'l [Line], wants_output: bool) -> Fallible<Vec<Option<&'l Line>>> {
        // A pixel shader's input and a vertex shader's output may share a semantic with the other direction.

        let mut order: Vec<_> = self.objects.iter().enumerate().collect();
        order.sort_by_key(|(_, object)| object.writable == wants_output);
        let exact: FxHashMap<&str, usize> = order.iter().map(|(at, object)| (object.name.as_str(), *at)).collect();
        let mut matched = vec![None::<&Line>; self.objects.len()];
        for line in lines {
            let by_semantic = || order.iter().rev().find(|(_, object)| self.has_semantic(object, &line.name));
            let Some(index) = exact.get(line.name.as_str()).copied().or_else(|| Some(by_semantic()?.0)) else {
                let known: Vec<&str> = self.objects.iter().map(|object| object.name.as_str()).collect();
                let hint = suggest(&line.name, &known);
                return fail(line.span, format!("the shader has no resource, input or output `{}`{hint}", line.name));
            };
            if let Some(first) = matched[index].replace(line) {
                let error = Diagnostic::new(Code::Type, line.span, format!("`{}` is given twice", line.name));
                return Err(error.with_note(first.span, "it is first given here"));
            }
        }
        Ok(matched)
    }

    fn has_semantic(&self, object: &Object, name: &str) -> bool {
        matches!(object.home, Home::Global(id) if self.program.globals[id].interface.is_some())
            && is_same_semantic(&object.name, name)
    }

    fn fill(&mut self, index: usize, input: Option<&Line>, expect: Option<&Line>) -> Fallible<()> {
        if let Some(line) = input {
            let object = &self.objects[index];
            if matches!(object.home, Home::Global(_)) && object.writable {
                return fail(line.span, format!("`{}` is an output of the stage; did you mean `expect`?", line.name));
            }
            let bits = self.bits(object, line)?;
            let object = &mut self.objects[index];
            object.initial[..bits.len()].copy_from_slice(&bits);
            object.addresses = (0..bits.len()).filter(|&at| matches!(line.values[at], Value::Address { .. })).collect();
        }
        if let Some(line) = expect {
            self.objects[index].expected = self.bits(&self.objects[index], line)?;
        }
        Ok(())
    }

    fn bits(&self, object: &Object, line: &Line) -> Fallible<Vec<u64>> {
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
            bits.ok_or_else(|| {
                let (place, ty) = (object.place(types, index), stored.scalar.name());
                Diagnostic::new(Code::Type, line.span, format!("`{value}` does not fit `{place}`, of type `{ty}`"))
            })
        };
        line.values.iter().zip(object.stored(types)).enumerate().map(convert).collect()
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
