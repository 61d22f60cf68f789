//! Keeps the header in step with the code.

use hlslsmith_hlsl::case::{Case, Header, Home, Line, Object, Stored, Value};
use hlslsmith_hlsl::program::Count;
use hlslsmith_hlsl::types::Scalar;
use hlslsmith_interpreter::{Outcome, Promise};
use rustc_hash::FxHashMap;

/// An `expect` line may grow to so many values, where the original's were shorter.
const SHORT_EXPECT: usize = 16;

/// The text without its header lines.
pub(crate) fn strip(text: &str) -> String {
    let code = |line: &str| match Header::position_in(line) {
        None => line.to_owned(),
        Some(at) if line[..at].trim().is_empty() => String::new(),
        Some(at) => format!("{}\n", &line[..at]),
    };
    text.split_inclusive('\n').map(code).collect()
}

/// The lines that name nothing in the shader.
pub(crate) fn bare(header: &Header) -> Header {
    let &Header { dispatch, allows_undefined, wave, .. } = header;
    Header { dispatch, allows_undefined, wave, ..header.of_compilation() }
}

/// `name`, which may be like `outer.inner[1]` or `space::Type`, with its words replaced.
fn renamed(name: &str, new_names: &[(&str, &str)]) -> String {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let part = |part: &str| {
        let word = part.trim_end_matches(is_separator);
        let new = new_names.iter().find(|(old, _)| *old == word).map_or(word, |(_, new)| new);
        format!("{new}{}", &part[word.len()..])
    };
    name.split_inclusive(is_separator).map(part).collect()
}

pub(crate) fn rename(header: &mut Header, new_names: &[(&str, &str)]) {
    let rename = |name: &mut String| *name = renamed(name, new_names);
    header.lists_mut().into_iter().flatten().for_each(|line| rename(&mut line.name));
    header.samplers.iter_mut().for_each(|line| rename(&mut line.name));
    header.regions.iter_mut().for_each(|region| rename(&mut region.element));
}

fn stem(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

/// The object that an `input` or `size` line of this name is about.
fn input_object<'a>(case: &'a Case, name: &str) -> Option<&'a Object> {
    let is_semantic =
        |object: &Object| matches!(object.home, Home::Global(id) if case.program.globals[id].interface.is_some());
    let inputs = || case.objects.iter().filter(move |object| !(is_semantic(object) && object.writable));
    let by_semantic = |object: &&Object| {
        is_semantic(object) && object.name.trim_end_matches('0').eq_ignore_ascii_case(name.trim_end_matches('0'))
    };
    inputs().find(|object| object.name == name).or_else(|| inputs().find(by_semantic))
}

/// Gives `new`, which has a [`bare`] header, as much of `wanted` as still applies. `wanted` speaks of `old`.
pub(crate) fn carry_inputs(old: &Case, wanted: &Header, new_names: &[(&str, &str)], new: &mut Case) -> Option<()> {
    let mut moved = wanted.clone();
    rename(&mut moved, new_names);
    moved.regions.retain(|region| new.program.type_named(&region.element).is_some());
    // The lines that name an unbounded array decide its length.
    let is_unbounded = |line: &&Line| {
        let mut descriptors = new.program.descriptors.iter();
        descriptors.any(|(_, known)| known.count == Count::Unbounded && known.name == stem(&line.name))
    };
    let inputs = moved.inputs.iter().filter(is_unbounded).map(|line| Line::new(&line.name, Vec::new())).collect();
    let mut header = Header { regions: moved.regions, inputs, ..bare(wanted) };
    if header != new.header {
        new.set_header(header.clone()).ok()?;
    }
    header.sizes = moved.sizes.into_iter().filter(|line| input_object(new, &line.name).is_some()).collect();
    if !header.sizes.is_empty() {
        new.set_header(header.clone()).ok()?;
    }
    header.inputs.clear();
    for (line, moved) in wanted.inputs.iter().zip(&moved.inputs) {
        // An array of resources may have become one resource.
        let to = input_object(new, &moved.name).or_else(|| input_object(new, stem(&moved.name)));
        if let (Some(from), Some(to)) = (input_object(old, &line.name), to)
            && header.inputs.iter().all(|known| known.name != to.name)
        {
            let values = carry_values(&line.values, (old, from), (new, to));
            header.inputs.extend((!values.is_empty()).then(|| Line::new(&to.name, values)));
        }
    }
    header.samplers = moved.samplers;
    header.samplers.retain(|line| input_object(new, &line.name).is_some_and(|object| object.sampler.is_some()));
    header.constants = moved.constants;
    header.constants.retain(|line| new.program.specialized.iter().any(|known| known.name == line.name));
    let fitted = |line: Line| {
        let room = input_object(new, &line.name)?.initial.len();
        Some(Line::new(line.name, line.values.into_iter().take(room).collect()))
    };
    let gradients = moved.gradients.map(|lines| Vec::from_iter(lines.into_iter().filter_map(fitted)));
    // An input may have become one that is not interpolated.
    let has_gradients = gradients.iter().any(|lines| !lines.is_empty())
        && new.set_header(Header { gradients, ..header.clone() }).is_ok();
    if has_gradients { Some(()) } else { new.set_header(header).ok() }
}

/// Each value stays with its place, such as `[1].b.y`, when members or elements round it go.
fn carry_values(values: &[Value], (old, from): (&Case, &Object), (new, to): (&Case, &Object)) -> Vec<Value> {
    let (before, after) = (Stored::all(&old.program.types, from.ty), Stored::all(&new.program.types, to.ty));
    if before.is_empty() || after.is_empty() {
        return Vec::new();
    }
    // The first element of an array and the first component of a vector are what is left when those are flattened.
    let place = |case: &Case, object: &Object, index| {
        object.place(&case.program.types, index)[object.name.len()..].replace("[0]", "").replace(".x", "")
    };
    let sources: Option<FxHashMap<_, _>> = (before.len() != after.len())
        .then(|| (0..values.len()).map(|index| (place(old, from, index), index)).collect());
    let value = |index: usize| {
        let source = sources.as_ref().map_or(Some(index), |sources| sources.get(&place(new, to, index)).copied());
        let source = source.unwrap_or(index / after.len() * before.len() + index % after.len());
        let (was, is) = (before[source % before.len()].scalar, after[index % after.len()].scalar);
        values.get(source).map_or(Value::Integer(0), |value| fitted(value, was, is, &new.header))
    };
    let room =
        if before.len() == after.len() { values.len() } else { values.len().div_ceil(before.len()) * after.len() };
    let limit = if new.header.sizes.is_empty() && matches!(to.home, Home::Descriptor(..)) && is_buffer(to) {
        room
    } else {
        to.initial.len()
    };
    let mut carried: Vec<Value> = (0..room.min(limit)).map(value).collect();
    while carried.pop_if(|value| matches!(value, Value::Integer(0) | Value::Float(0.0))).is_some() {}
    carried
}

/// A buffer grows to hold its line.
fn is_buffer(object: &Object) -> bool {
    matches!(object.extent, hlslsmith_hlsl::case::Extent::Elements(_))
}

/// A value like `value` that a scalar of another type can hold.
fn fitted(value: &Value, was: Scalar, is: Scalar, header: &Header) -> Value {
    let small =
        |number: i128| Value::Integer(if is == Scalar::Bool { (number != 0).into() } else { number.abs() % 128 });
    match *value {
        Value::Address { ref region, .. } if was != is || header.regions.iter().all(|known| known.name != *region) => {
            small(0)
        }
        Value::Integer(number) if was != is => small(number),
        Value::Float(number) if was != is => small(number as i64 as i128),
        Value::Bits(bits) if was != is => small(bits.into()),
        _ => value.clone(),
    }
}

/// A line for each object that the run changed, up to its last change.
pub(crate) fn expects(case: &Case, outcome: &Outcome, longest: usize) -> Vec<Line> {
    let objects = case.objects.iter().zip(&outcome.objects);
    let line = |(object, finals): (&Object, &Vec<hlslsmith_interpreter::Final>)| {
        let is_stage_output = matches!(object.home, Home::Global(_));
        let known = finals.iter().take(longest.max(SHORT_EXPECT)).take_while(|scalar| {
            scalar.meaningful != 0 && scalar.interval.is_none() && scalar.promise == Promise::Specification
        });
        let bits: Vec<u64> = known.map(|scalar| scalar.bits).collect();
        let last = (0..bits.len()).rfind(|&index| is_stage_output || bits[index] != object.initial[index])?;
        (object.writable && !(is_stage_output && outcome.discarded)).then(|| case.line(object, &bits[..=last]))
    };
    objects.filter_map(line).collect()
}
