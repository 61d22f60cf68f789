//! Matches the resources of a pipeline with those of its shader, and unpacks their bytes into header lines.

use hlslsmith_hlsl::case::{Case, Extent, Header, Home, Line, Object, Value};
use hlslsmith_hlsl::layout::{Layout, LayoutRules, Memory, Slot};
use hlslsmith_hlsl::library::ClassId;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::{Count, Descriptor, DescriptorId, Program};
use hlslsmith_hlsl::types::{Image, Resource, Scalar};

use super::Error;
use super::pipeline::{Binding, Buffer, Pipeline};

/// As a pipeline's `Kind` spells it.
pub fn kind(resource: Resource) -> String {
    ClassId::of(resource).name.into()
}

/// Where the scalars of one element of a buffer lie, and the stride between elements.
pub fn element_slots(program: &Program, object: &Object, rules: LayoutRules) -> (Vec<Slot>, u32) {
    let (types, options) = (&program.types, &Options { layout: rules, ..program.options.clone() });
    let whole = |memory| {
        let layout = Layout::of(types, object.ty, memory, options);
        let size = layout.size.next_multiple_of(4);
        (layout, size)
    };
    let (layout, stride) = match object.home {
        Home::Descriptor(..) if object.extent == Extent::Single => whole(Memory::Constant),
        Home::Descriptor(..) => Layout::of_element(types, object.ty, options),
        _ => whole(Memory::Storage),
    };
    (layout.slots(types, object.ty), stride.max(1))
}

/// Adds the `size`, `input` and `expect` lines that say what `pipeline` does.
pub fn fill(header: &mut Header, case: &Case, pipeline: &Pipeline, rules: LayoutRules) -> Result<(), Error> {
    if let Some(comparison) = pipeline.results.iter().find(|comparison| comparison.rule != "BufferExact") {
        return Err(Error::Unsupported(format!("the rule {} does not compare exactly", comparison.rule)));
    }
    if pipeline.results.is_empty() {
        return Err(Error::Unsupported("the pipeline has no `Results`, and `CHECK` lines are not read".into()));
    }
    let mut binder = Binder { header, case, pipeline, rules, taken: Vec::new() };
    let mut unbound = Vec::new();
    for (set, resources) in (0..).zip(&pipeline.descriptor_sets) {
        for binding in &resources.resources {
            if !binder.bind(set, binding)? {
                unbound.push(binding);
            }
        }
    }
    // A resource that the shader lacks is harmless, unless it is a result or may be meant for one that it has.
    let is_free = |id| !binder.taken.iter().any(|&(taken, _)| taken == id);
    let free: Vec<_> =
        case.program.descriptors.iter().filter(|&(id, _)| is_free(id)).map(|(_, known)| kind(known.resource)).collect();
    let bindings = || pipeline.descriptor_sets.iter().flat_map(|set| &set.resources);
    let is_bound = |name: &String| {
        bindings().any(|binding| binding.name == *name) && unbound.iter().all(|binding| binding.name != *name)
    };
    let lost = unbound.iter().filter(|binding| free.contains(&binding.kind)).map(|binding| &binding.name);
    let unchecked = pipeline.results.iter().map(|comparison| &comparison.actual).filter(|name| !is_bound(name));
    if let Some(name) = lost.chain(unchecked).next() {
        return Err(Error::Unsupported(format!("`{name}` is no resource of the shader, by binding, register or name")));
    }
    binder.push_constants()
}

/// One way to match a resource with a descriptor. It gives the element at which the resource starts.
type Rule<'a> = &'a dyn Fn(&Descriptor) -> Option<u32>;

struct Binder<'a> {
    header: &'a mut Header,
    case: &'a Case,
    pipeline: &'a Pipeline,
    rules: LayoutRules,
    /// The descriptors that are bound, each with the first element that was.
    taken: Vec<(DescriptorId, u32)>,
}

impl<'a> Binder<'a> {
    /// The descriptor that `binding` is for, and the element of its array at which it starts.
    fn find(&self, set: u32, binding: &Binding) -> Option<(DescriptorId, u32)> {
        let by_binding = |known: &Descriptor| {
            binding.vulkan_binding.filter(|given| (known.set, known.binding) == (set, given.binding)).map(|_| 0)
        };
        let by_register = |known: &Descriptor| {
            let (given, register) = (binding.register?, known.register.filter(|_| !known.name.contains('.'))?);
            let element = given.register.checked_sub(register.slot?.1).filter(|_| given.space == register.space)?;
            (element == 0 || matches!(known.count, Count::Array(count) if element < count)).then_some(element)
        };
        let rules: [Rule; 4] =
            [&|known| by_binding(known).filter(|_| known.is_explicit), &by_register, &by_binding, &|known| {
                (known.name == binding.name).then_some(0)
            }];
        // Vulkan makes no difference between a structured and a byte-address buffer, and some tests make none.
        let class = |kind: &str| kind.trim_start_matches("RW").replace("ByteAddress", "Structured");
        let descriptors = || self.case.program.descriptors.iter();
        [true, false].into_iter().find_map(|is_strict| {
            rules.iter().find_map(|rule| {
                let suits = |known: &Descriptor| match is_strict {
                    true => kind(known.resource) == binding.kind,
                    false => class(&kind(known.resource)) == class(&binding.kind),
                };
                let found = descriptors().filter(|(_, known)| suits(known));
                found.filter_map(|(id, known)| Some((id, rule(known)?))).find(|found| !self.taken.contains(found))
            })
        })
    }

    /// Returns whether the shader has the resource.
    fn bind(&mut self, set: u32, binding: &Binding) -> Result<bool, Error> {
        let buffer = self.pipeline.buffer(&binding.name)?;
        if binding.tiles_mapped.is_some() {
            return Err(Error::Unsupported(format!("`{}` is only partly mapped", binding.name)));
        }
        let Some((id, first)) = self.find(set, binding) else { return Ok(false) };
        self.taken.push((id, first));
        let contents = buffer.contents()?;
        let expected = self.expected(buffer, &contents)?;
        let descriptor = &self.case.program.descriptors[id];
        let Some(object) = self.case.objects.iter().find(|object| object.home == Home::Descriptor(id, 0)) else {
            return Ok(false);
        };
        for (position, bytes) in contents.iter().enumerate() {
            let name = match (descriptor.count, first + position as u32) {
                (Count::One, 0) => descriptor.name.clone(),
                (Count::One, _) => break,
                (Count::Array(count), element) if element >= count => break,
                (_, element) => format!("{}[{element}]", descriptor.name),
            };
            let object = Object { name, ..object.clone() };
            let shape = self.shape(&object, descriptor.resource, buffer)?;
            self.add(&object, buffer, &shape, bytes, expected.as_ref().map(|all| all[position].as_slice()))?;
        }
        Ok(true)
    }

    fn expected(&self, buffer: &Buffer, actual: &[Vec<u8>]) -> Result<Option<Vec<Vec<u8>>>, Error> {
        let mut expected = None;
        for comparison in self.pipeline.results.iter().filter(|comparison| comparison.actual == buffer.name) {
            let contents = self.pipeline.buffer(&comparison.expected)?.contents()?;
            if !contents.iter().map(Vec::len).eq(actual.iter().map(Vec::len)) {
                return Err(Error::Malformed(format!(
                    "`{}` and `{}` differ in size",
                    buffer.name, comparison.expected
                )));
            }
            if expected.replace(contents.clone()).is_some_and(|earlier| earlier != contents) {
                return Err(Error::Malformed(format!("`{}` has two different results", buffer.name)));
            }
        }
        Ok(expected)
    }

    fn shape(&self, object: &Object, resource: Resource, buffer: &Buffer) -> Result<Shape, Error> {
        let Resource::Image(Image { scalar, components, .. }) = resource else {
            let [given, vulkan] =
                [self.rules, LayoutRules::Relaxed].map(|rules| element_slots(&self.case.program, object, rules));
            let (slots, stride) = if buffer.stride == Some(vulkan.1) && given.1 != vulkan.1 { vulkan } else { given };
            return Ok(Shape { slots, stride, absent: 0 });
        };
        if buffer.format.bytes() != scalar.bytes() as usize {
            return Err(Error::Unsupported(format!("the texels of `{}` are stored in another width", buffer.name)));
        }
        let channels = buffer.channels.unwrap_or(1).clamp(1, 4);
        let slots = (0..channels.min(components.into())).map(|index| Slot { offset: index * scalar.bytes(), scalar });
        let absent = u32::from(components).saturating_sub(channels) as usize;
        Ok(Shape { slots: slots.collect(), stride: channels * scalar.bytes(), absent })
    }

    fn add(
        &mut self,
        object: &Object,
        buffer: &Buffer,
        shape: &Shape,
        bytes: &[u8],
        expected: Option<&[u8]>,
    ) -> Result<(), Error> {
        let count = bytes.len().div_ceil(shape.stride as usize).max(1) as u32;
        let sides = match (object.extent, &buffer.output_props) {
            (Extent::Single, _) => Vec::new(),
            (Extent::Elements(_), _) => vec![count],
            (Extent::Texels(rank, _), Some(sides)) => {
                [sides.width, sides.height.unwrap_or(1), sides.depth.unwrap_or(1)][..rank.into()].to_vec()
            }
            (Extent::Texels(..), None) => {
                return Err(Error::Malformed(format!("`{}` has no `OutputProps`", buffer.name)));
            }
        };
        let elements = sides.iter().fold(1u32, |all, &side| all.saturating_mul(side)).min(count);
        if !sides.is_empty() {
            let sides = sides.into_iter().map(|side| Value::Integer(side.into())).collect();
            self.header.sizes.push(Line::new(&object.name, sides));
        }
        self.input(object, shape.unpack(bytes, elements));
        if let Some(expected) = expected {
            if shape.absent > 0 {
                return Err(Error::Unsupported(format!("`{}` has fewer channels than the shader writes", buffer.name)));
            }
            let bits: Vec<u64> = shape.unpack(expected, elements).map_while(|bits| bits).collect();
            self.header.expects.push(self.case.line(object, &bits));
        }
        Ok(())
    }

    fn input(&mut self, object: &Object, scalars: impl Iterator<Item = Option<u64>>) {
        let mut bits: Vec<u64> = scalars.map(Option::unwrap_or_default).collect();
        bits.truncate(bits.iter().rposition(|&bits| bits != 0).map_or(0, |last| last + 1));
        if !bits.is_empty() {
            self.header.inputs.push(self.case.line(object, &bits));
        }
    }

    fn push_constants(&mut self) -> Result<(), Error> {
        let case = self.case;
        let Some(object) = case.objects.iter().find(|object| matches!(object.home, Home::Global(_))) else {
            return Ok(());
        };
        // Only Vulkan has them, so DirectX's layout counts only where a flag asks for it.
        let is_asked = self.header.flags.iter().any(|flag| flag.ends_with("-layout"));
        let (slots, stride) =
            element_slots(&case.program, object, if is_asked { self.rules } else { LayoutRules::Relaxed });
        let mut bytes = vec![0; stride as usize];
        for value in self.pipeline.push_constants.iter().flat_map(|block| &block.values) {
            let place = bytes.iter_mut().skip(value.offset as usize);
            place.zip(value.format.encode(&value.data)?).for_each(|(byte, value)| *byte = value);
        }
        self.input(object, Shape { slots, stride, absent: 0 }.unpack(&bytes, 1));
        Ok(())
    }
}

/// How the elements of a buffer lie in its bytes.
struct Shape {
    slots: Vec<Slot>,
    stride: u32,
    /// How many components of a texel the format lacks.
    absent: usize,
}

impl Shape {
    /// `None` for a scalar that lies past the end.
    fn unpack<'a>(&'a self, bytes: &'a [u8], elements: u32) -> impl Iterator<Item = Option<u64>> + 'a {
        (0..elements as usize).flat_map(move |element| {
            let stored = self.slots.iter().map(move |slot| {
                let start = element * self.stride as usize + slot.offset as usize;
                let mut scalar = bytes.get(start..)?.iter().take(slot.scalar.bytes() as usize).rev().peekable();
                scalar.peek()?;
                let bits = scalar.fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Some(if slot.scalar == Scalar::Bool { (bits != 0).into() } else { bits })
            });
            // A missing channel reads as 0, and a missing fourth one as 1.
            let absent = self.slots.len()..self.slots.len() + self.absent;
            stored.chain(absent.map(|channel| Some(if channel == 3 { one(self.slots[0].scalar) } else { 0 })))
        })
    }
}

fn one(scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F16 => 0x3c00,
        Scalar::F32 => 1f32.to_bits().into(),
        Scalar::F64 => 1f64.to_bits(),
        _ => 1,
    }
}
