//! Matches the resources of a pipeline with those of its shader, and unpacks their bytes into header lines.

use hlslsmith_hlsl::case::{Case, Header, Home, Line, Object, SamplerLine, Value};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::library::ClassId;
use hlslsmith_hlsl::program::{Count, Descriptor, DescriptorId, Source};
use hlslsmith_hlsl::types::{Resource, Space};
use hlslsmith_interpreter::Outcome;

use super::data::number;
use super::pipeline::{Binding, Buffer, Pipeline};
use super::printed::Printed;
use super::shape::{Shape, element_slots};
use super::{Error, Loaded};

/// As a pipeline's `Kind` spells it.
pub fn kind(resource: Resource) -> String {
    ClassId::of(resource).name.into()
}

/// A shader with a pipeline's resources.
pub struct Bound<'a> {
    shader: &'a Loaded,
    /// Says what the pipeline does.
    pub header: Header,
    /// For each object that has a buffer: its name, the buffer's, the position in the buffer's array, and how it lies there.
    placed: Vec<(String, String, usize, Shape)>,
    /// The name of each counter's object, with that of the buffer.
    counters: Vec<(String, String)>,
}

pub fn bind<'a>(shader: &'a Loaded, pipeline: &Pipeline) -> Result<Bound<'a>, Error> {
    let bound = Bound { shader, header: shader.case.header.clone(), placed: Vec::new(), counters: Vec::new() };
    let (mut binder, mut unbound) = (Binder { bound, case: &shader.case, pipeline, taken: Vec::new() }, Vec::new());
    for (set, resources) in (0..).zip(&pipeline.descriptor_sets) {
        for binding in &resources.resources {
            if !binder.bind(set, binding)? {
                unbound.push(binding);
            }
        }
    }
    // A resource that the shader lacks is harmless, unless it may be meant for one that it has.
    let is_free = |&(id, known): &(DescriptorId, &Descriptor)| {
        known.source == Source::Declaration && binder.taken.iter().all(|taken| taken.0 != id)
    };
    let free =
        Vec::from_iter(shader.case.program.descriptors.iter().filter(is_free).map(|(_, known)| kind(known.resource)));
    if let Some(binding) = unbound.iter().find(|binding| free.contains(&binding.kind)) {
        return Err(lost(&binding.name));
    }
    binder.push_constants()?;
    binder.constants()?;
    Ok(binder.bound)
}

fn lost(name: &str) -> Error {
    Error::Unsupported(format!("`{name}` is no resource of the shader, by binding, register or name"))
}

impl Bound<'_> {
    /// Fails unless each buffer that is a result is bound, or is the render `target`.
    pub fn has_results(&self, pipeline: &Pipeline, target: Option<&String>) -> Result<(), Error> {
        let is_lost = |name: &&String| Some(*name) != target && self.placed.iter().all(|placed| placed.1 != **name);
        pipeline.results.iter().map(|result| &result.actual).find(is_lost).map_or(Ok(()), |name| Err(lost(name)))
    }

    /// The pipeline's buffers after a run under its header.
    pub fn printed(&self, pipeline: &Pipeline, outcome: &Outcome) -> Result<Vec<Printed>, Error> {
        let case = self.shader.with(&self.header)?;
        let bits = |name: &String| {
            let found = case.objects.iter().zip(&outcome.objects).find(|(object, _)| object.name == *name);
            found.into_iter().flat_map(|(_, finals)| finals.iter().map(|last| last.bits))
        };
        let print = |buffer: &Buffer| {
            let mut contents = buffer.contents()?;
            for (object, _, position, shape) in self.placed.iter().filter(|placed| placed.1 == buffer.name) {
                shape.pack(bits(object), &mut contents[*position]);
            }
            let counters = self
                .counters
                .iter()
                .filter(|counter| counter.1 == buffer.name)
                .flat_map(|counter| bits(&counter.0))
                .collect();
            Ok(Printed { name: buffer.name.clone(), format: buffer.format, contents, counters })
        };
        pipeline.buffers.iter().map(print).collect()
    }
}

/// One way to match a resource with a descriptor. It gives the element at which the resource starts.
type Rule<'a> = &'a dyn Fn(&Descriptor) -> Option<u32>;

struct Binder<'a, 'p> {
    bound: Bound<'a>,
    case: &'a Case,
    pipeline: &'p Pipeline,
    /// The descriptors that are bound, each with the first element that was.
    taken: Vec<(DescriptorId, u32)>,
}

/// The name of an element's object, if there is such an element.
fn element_name(descriptor: &Descriptor, element: u32) -> Option<String> {
    match descriptor.count {
        Count::One => (element == 0).then(|| descriptor.name.clone()),
        Count::Array(count) if element >= count => None,
        _ => Some(format!("{}[{element}]", descriptor.name)),
    }
}

impl Binder<'_, '_> {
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
        let class = |kind: &str| {
            kind.trim_start_matches("RW")
                .replace("ByteAddress", "Structured")
                .replace("Append", "")
                .replace("Consume", "")
                .replace("Comparison", "")
                .replace("State", "")
        };
        let descriptors =
            || self.case.program.descriptors.iter().filter(|(_, known)| known.source == Source::Declaration);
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
        if binding.tiles_mapped.is_some() {
            return Err(Error::Unsupported(format!("`{}` is only partly mapped", binding.name)));
        }
        let (descriptors, is_sampler) = (&self.case.program.descriptors, binding.kind.starts_with("Sampler"));
        let in_heap = |known: &Descriptor| {
            matches!(known.source, Source::Heap(_))
                && (kind(known.resource) == binding.kind || is_sampler && known.resource.is_sampler())
        };
        let found = match binding.heap_index {
            Some(index) => {
                Vec::from_iter(descriptors.iter().filter(|(_, known)| in_heap(known)).map(|(id, _)| (id, index)))
            }
            None => Vec::from_iter(self.find(set, binding)),
        };
        for &(id, first) in &found {
            self.taken.push((id, first));
            if is_sampler {
                let (sampler, span) = (self.pipeline.sampler(&binding.name)?, Default::default());
                self.bound.header.samplers.extend(element_name(&descriptors[id], first).map(|name| SamplerLine {
                    name,
                    sampler,
                    span,
                }));
            } else {
                self.bind_buffer((id, first), self.pipeline.buffer(&binding.name)?)?;
            }
        }
        Ok(!found.is_empty())
    }

    fn bind_buffer(&mut self, (id, first): (DescriptorId, u32), buffer: &Buffer) -> Result<(), Error> {
        let (program, result) = (&self.case.program, self.pipeline.result(buffer)?);
        let Some(object) = self.case.objects.iter().find(|object| object.home == Home::Descriptor(id, 0)) else {
            return Ok(());
        };
        for (position, bytes) in buffer.contents()?.iter().enumerate() {
            // The suite takes an array in a global struct for one resource, and we for one descriptor after another.
            let (descriptor, element) = (&program.descriptors[id], first.saturating_add(position as u32));
            let next = descriptor
                .name
                .strip_suffix("[0]")
                .filter(|_| descriptor.is_spread)
                .map(|array| format!("{array}[{element}]"));
            let next = next.and_then(|name| program.descriptors.iter().find(|(_, known)| known.name == name));
            self.taken.extend(next.map(|(id, _)| (id, 0)));
            let Some(name) = next.map(|(_, known)| known.name.clone()).or(element_name(descriptor, element)) else {
                break;
            };
            let counter = descriptor.counter.and_then(|counter| element_name(&program.descriptors[counter], element));
            self.bound.counters.extend(counter.map(|counter| (counter, buffer.name.clone())));
            let object = Object { name, ..object.clone() };
            let shape = Shape::of(
                program,
                (&object, program.types.texture(descriptor.resource)),
                self.bound.shader.layout,
                buffer,
                bytes.len(),
            )?;
            let size = Vec::from_iter(shape.size.iter().map(|&side| Value::Integer(side.into())));
            self.bound.header.sizes.extend((!size.is_empty()).then(|| Line::new(&object.name, size)));
            self.input(&object, shape.unpack(bytes));
            if let Some((expected, tolerance)) = &result {
                if shape.absent > 0 {
                    return Err(Error::Unsupported(format!(
                        "`{}` has fewer channels than the shader writes",
                        buffer.name
                    )));
                }
                let bits = Vec::from_iter(shape.unpack(&expected[position]).map_while(|bits| bits));
                self.bound.header.expects.push(self.case.line(&object, &bits));
                self.bound.header.tolerances.extend(tolerance.clone().map(|values| Line::new(&object.name, values)));
            }
            self.bound.placed.push((object.name, buffer.name.clone(), position, shape));
        }
        Ok(())
    }

    fn input(&mut self, object: &Object, scalars: impl Iterator<Item = Option<u64>>) {
        let mut bits: Vec<u64> = scalars.map(Option::unwrap_or_default).collect();
        bits.truncate(bits.iter().rposition(|&bits| bits != 0).map_or(0, |last| last + 1));
        if !bits.is_empty() {
            self.bound.header.inputs.push(self.case.line(object, &bits));
        }
    }

    fn push_constants(&mut self) -> Result<(), Error> {
        let program = &self.case.program;
        let is_pushed = |object: &&Object| matches!(object.home, Home::Global(id) if program.globals[id].space == Space::PushConstant);
        let Some(object) = self.case.objects.iter().find(is_pushed) else { return Ok(()) };
        // Only Vulkan has them, so DirectX's layout counts only where a flag asks for it.
        let is_asked = self.bound.header.flags.iter().any(|flag| flag.ends_with("-layout"));
        let slots =
            element_slots(program, object, if is_asked { self.bound.shader.layout } else { LayoutRules::Relaxed });
        let mut bytes = vec![0; slots.1 as usize];
        for value in self.pipeline.push_constants.iter().flat_map(|block| &block.values) {
            let place = bytes.iter_mut().skip(value.offset as usize);
            place.zip(value.format.encode(&value.data)?).for_each(|(byte, value)| *byte = value);
        }
        self.input(object, Shape::single(slots).unpack(&bytes));
        Ok(())
    }

    fn constants(&mut self) -> Result<(), Error> {
        for given in &self.bound.shader.constants {
            let bits = number(&given.format.encode(std::slice::from_ref(&given.value))?);
            let declared = self.case.program.specialized.iter().find(|known| known.id == given.id);
            self.bound.header.constants.extend(declared.map(|known| Line::new(&known.name, vec![Value::Bits(bits)])));
        }
        Ok(())
    }
}
