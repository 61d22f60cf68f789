//! Makes the objects of a program, and fills them from the header.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::values::tolerance;
use super::{Extent, Grid, Header, Home, Line, Object, Sampler, Value, suggest};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::library::{Binding, Format};
use crate::options::Stage;
use crate::program::{BuiltIn, Count, Descriptor, Interface, Program, Source};
use crate::source::Span;
use crate::types::{Resource, Space, Type};

const MIN_ELEMENTS: u32 = 16;

const MIN_UNBOUNDED: u32 = 4;
/// Scalars in all the objects of a case together.
const MAX_SCALARS: usize = 4 << 20;
const MAX_OBJECTS: usize = 1 << 14;

pub(super) type Fallible<T> = Result<T, Diagnostic>;

pub(super) fn fail<T>(span: Span, message: String) -> Fallible<T> {
    Err(Diagnostic::new(Code::Type, span, message))
}

/// The objects, and the specialisation constants that are given.
type Resolved = (Vec<Object>, Vec<(u32, u64)>);

pub(super) fn resolve(header: &Header, program: &Program) -> Fallible<Resolved> {
    if program.unrun.is_some() {
        return Ok(Resolved::default());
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
            (Some(line), ..) => exact_extent(program, object, line)?,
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
    for (index, line) in resolver.match_lines(&header.tolerances, true)?.into_iter().enumerate() {
        resolver.objects[index].tolerance = line.map(tolerance).transpose()?.unwrap_or_default();
    }
    resolver.set_samplers()?;
    resolver.set_neighbours()?;
    let constants = resolver.constants()?;
    Ok((resolver.objects, constants))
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

fn exact_extent(program: &Program, object: &Object, line: &Line) -> Fallible<Extent> {
    let side = |value: &Value| match *value {
        Value::Integer(side) => u32::try_from(side).ok().filter(|&side| side > 0),
        _ => None,
    };
    let sides: Option<Vec<u32>> = line.values.iter().map(side).collect();
    match (object.home, object.extent, sides.as_deref()) {
        (Home::Descriptor(..), Extent::Elements(_), Some(&[count])) => Ok(Extent::Elements(count)),
        (Home::Descriptor(id, _), Extent::Texels(_), Some(numbers))
            if let Some(texture) = program.types.texture(program.descriptors[id].resource) =>
        {
            Grid::sized(texture, numbers).map(Extent::Texels).or_else(|problem| fail(line.span, problem.into()))
        }
        _ => fail(line.span, "`size` takes a buffer and one count, or an image and a count for each dimension".into()),
    }
}

pub(super) struct Resolver<'a> {
    pub header: &'a Header,
    pub program: &'a Program,
    pub objects: Vec<Object>,
    /// Where each object is declared.
    spans: Vec<Span>,
}

impl<'a> Resolver<'a> {
    fn add(&mut self, name: String, home: Home, (ty, extent, writable): (Type, Extent, bool), span: Span) {
        let (initial, addresses, expected, tolerance, neighbours) = Default::default();
        let descriptor = if let Home::Descriptor(id, _) = home { Some(&self.program.descriptors[id]) } else { None };
        let channel = descriptor.and_then(|it| Format::of(it.format?)?.channel()).unwrap_or_default();
        let sampler = descriptor.and_then(|it| match it.resource {
            Resource::Object { class, .. }
                if matches!(class.binding, Some(Binding::Sampler | Binding::CombinedImage)) =>
            {
                Some(Sampler::default())
            }
            _ => None,
        });
        self.objects.push(Object {
            name,
            home,
            ty,
            extent,
            writable,
            initial,
            addresses,
            expected,
            tolerance,
            sampler,
            channel,
            neighbours,
        });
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
                self.add(name, Home::Descriptor(id, index), self.contents(descriptor), descriptor.span);
            }
        }
        for (id, global) in program.globals.iter() {
            let is_given = match global.interface {
                // Wave intrinsics read these too, so the wave gives them.
                Some(Interface::BuiltIn(BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId))
                    if program.features.contains(Feature::Wave)
                        && self.header.inputs.iter().all(|line| line.name != global.name) =>
                {
                    false
                }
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
        let position = |name: &String| -> Option<u32> {
            name.strip_prefix(&descriptor.name)?.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
        };
        let lines = self.header.sizes.iter().chain(&self.header.inputs).chain(&self.header.expects);
        let names = lines.map(|line| &line.name).chain(self.header.samplers.iter().map(|line| &line.name));
        match (descriptor.count, descriptor.source) {
            (_, Source::Counter(buffer)) => self.descriptor_count(&self.program.descriptors[buffer]),
            (Count::One, _) => 1,
            (Count::Array(count), _) => count,
            (Count::Unbounded, _) => {
                names.filter_map(position).map(|at| at.saturating_add(1)).fold(MIN_UNBOUNDED, u32::max)
            }
        }
    }

    /// The element type and default extent of a resource, and whether it is writable.
    fn contents(&self, descriptor: &Descriptor) -> (Type, Extent, bool) {
        let buffer = Extent::Elements(if let Source::Counter(_) = descriptor.source { 1 } else { MIN_ELEMENTS });
        match (descriptor.resource.as_stored(), self.program.types.texture(descriptor.resource)) {
            (_, Some(texture)) if texture.shape.dim == spirv::Dim::DimBuffer => {
                (texture.texel(), buffer, texture.is_writable())
            }
            (_, Some(texture)) => (texture.texel(), Extent::Texels(Grid::usual(texture.shape)), texture.is_writable()),
            (Resource::Constant(id), _) => (Type::Struct(id), Extent::Single, false),
            (Resource::Structured { element, writable }, _) => (self.program.types[element], buffer, writable),
            (Resource::ByteAddress { writable }, _) => (Type::UINT, buffer, writable),
            (Resource::Image(_) | Resource::Object { .. }, None) => (Type::Void, Extent::Single, false),
        }
    }

    fn set_samplers(&mut self) -> Fallible<()> {
        for (at, line) in self.header.samplers.iter().enumerate() {
            let mut samplers = self.objects.iter_mut().filter(|object| object.sampler.is_some());
            if self.header.samplers[..at].iter().any(|earlier| earlier.name == line.name) {
                return fail(line.span, format!("`{}` is given twice", line.name));
            } else if let Some(object) = samplers.find(|object| object.name == line.name) {
                object.sampler = Some(line.sampler);
            } else {
                let known =
                    self.objects.iter().filter(|object| object.sampler.is_some()).map(|object| object.name.as_str());
                let hint = suggest(&line.name, &Vec::from_iter(known));
                return fail(line.span, format!("the shader has no sampler `{}`{hint}", line.name));
            }
        }
        Ok(())
    }

    /// For each object, the one of `lines` that names it.
    pub fn match_lines<'l>(&self, lines: &'l [Line], wants_output: bool) -> Fallible<Vec<Option<&'l Line>>> {
        if lines.is_empty() {
            return Ok(vec![None; self.objects.len()]);
        }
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
}
