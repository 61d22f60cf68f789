//! Writes a case as a test of the suite.

use hlslsmith_hlsl::case::{Case, Extent, Grid, Header, Home, Object, Stored};
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::flags::{self, Argument, Role};
use hlslsmith_hlsl::layout::{LayoutRules, Slot};
use hlslsmith_hlsl::options::{Language, Options, Stage};
use hlslsmith_hlsl::program::{Count, Descriptor, DescriptorId};
use hlslsmith_hlsl::types::{Orientation, Resource, Scalar};
use hlslsmith_interpreter::Outcome;

use super::Error;
use super::bind::kind;
use super::data::Format;
use super::shape::element_slots;
use crate::model::Level;
use crate::system::shell::Shell;

/// The kinds of resource that the suite has and we write.
const KINDS: [&str; 9] = [
    "Buffer",
    "RWBuffer",
    "ByteAddressBuffer",
    "RWByteAddressBuffer",
    "StructuredBuffer",
    "RWStructuredBuffer",
    "ConstantBuffer",
    "Texture2D",
    "RWTexture2D",
];

/// The suite's name for what a device needs to run a shader with all of these features.
const REQUIREMENTS: [(&[Feature], &str); 7] = [
    (&[Feature::Float16], "Half"),
    (&[Feature::Int16], "Int16"),
    (&[Feature::Int64], "Int64"),
    (&[Feature::Float64], "Double"),
    (&[Feature::Atomic64], "SM_6_6, VulkanInt64BufferAtomics"),
    (&[Feature::Atomic64, Feature::GroupShared], "Int64GroupSharedAtomics"),
    (&[Feature::Atomic64, Feature::ImageAtomic], "Int64TypedResourceAtomics"),
];

/// The test that runs `case` on Vulkan and expects `outcome` of every writable resource.
pub fn write(case: &Case, outcome: &Outcome, level: Option<Level>) -> Result<String, Error> {
    let options = &case.program.options;
    let lacks = |what: &str| Err(Error::Unsupported(format!("a `.test` file cannot hold {what}")));
    match () {
        _ if options.stage != Stage::Compute => return lacks("a vertex or pixel shader on its own"),
        _ if !case.header.regions.is_empty() => return lacks("device memory"),
        _ if case.program.extended.is_some() || !case.specialized.is_empty() => {
            return lacks("waves, sampled textures and the like, as we write it");
        }
        _ if outcome.coverage.gap.is_some() || outcome.objects.iter().flatten().any(|last| last.interval.is_some()) => {
            return lacks("results that are not exact");
        }
        _ if let Some(name) =
            case.program.descriptors.values().map(|it| kind(it.resource)).find(|it| !KINDS.contains(&it.as_str())) =>
        {
            return lacks(&format!("a `{name}`"));
        }
        _ if case.sources.has_includes() => return lacks("included files"),
        _ => {}
    }
    let mut writer = Writer { case, outcome, buffers: String::new(), results: String::new(), sets: Vec::new() };
    for (id, descriptor) in case.program.descriptors.iter() {
        writer.descriptor(id, descriptor)?;
    }
    if writer.results.is_empty() {
        return lacks("a shader with no writable resource, which leaves nothing to check");
    }
    let code = |line: &str| {
        Header::position_in(line)
            .map_or(Some(line.to_owned()), |at| Some(line[..at].trim_end().to_owned()).filter(|code| !code.is_empty()))
    };
    let shader: String = case.sources.text().lines().filter_map(code).map(|line| line + "\n").collect();
    let sets: String = writer.sets.iter().map(|set| format!("  - Resources:{}\n", or_empty(set))).collect();
    let [x, y, z] = case.header.groups();
    let is_used = |(features, _): &(&[Feature], &str)| features.iter().all(|&it| case.program.features.contains(it));
    let requirements: String = REQUIREMENTS.into_iter().filter(is_used).map(|(_, name)| format!(", {name}")).collect();
    let header_flags = flags::parse(&case.header.flags, &[flags::DXC]).unwrap_or_default();
    let is_unwritten =
        |flag: &&Argument| !matches!(flag.role(), Some(Role::Modelled)) && flag.role().is_some_and(Role::is_inert);
    let further = header_flags.iter().filter(is_unwritten).flat_map(|flag| flag.written.clone());
    let profile = header_flags.iter().rfind(|flag| flag.name == "-T").map_or("cs_6_6", Argument::value);
    let mut words = Vec::from_iter(level.map(|level| level.flag().to_owned()));
    words.extend(
        ["-T".into(), profile.into(), options.vulkan.flag()].into_iter().chain(modelled_flags(options)).chain(further),
    );
    Ok(format!(
        "#--- source.hlsl\n{shader}\n//--- pipeline.yaml\n---\nShaders:\n  - Stage: Compute\n    Entry: {entry}\n\
         DispatchParameters:\n  DispatchGroupCount: [ {x}, {y}, {z} ]\n{push}Buffers:{buffers}\nResults:{results}\n\
         DescriptorSets:{sets}\n...\n#--- end\n\n# REQUIRES: Vulkan{requirements}\n\n# RUN: split-file %s %t\n\
         # RUN: %dxc_target {flags} -Fo %t.o %t/source.hlsl\n# RUN: %offloader %t/pipeline.yaml %t.o\n",
        entry = options.entry,
        push = writer.push_constants(),
        buffers = or_empty(&writer.buffers),
        results = or_empty(&writer.results),
        sets = or_empty(&sets),
        flags = Shell::Posix.line(&words),
    ))
}

/// The lines of a YAML list, as they follow its key.
fn or_empty(lines: &str) -> String {
    if lines.is_empty() { " []".into() } else { format!("\n{}", lines.trim_end()) }
}

/// The suite drives DXC and Clang, which have a flag for each of these rules and no other rules.
fn layout(options: &Options) -> (LayoutRules, Option<&'static str>) {
    let rules = match options.layout.flag() {
        flag if flag == LayoutRules::DirectX.flag() => LayoutRules::DirectX,
        flag if flag == LayoutRules::Scalar.flag() => LayoutRules::Scalar,
        Some(_) => options.layout,
        None => LayoutRules::Relaxed,
    };
    (rules, rules.flag())
}

fn modelled_flags(options: &Options) -> Vec<String> {
    let switches = [
        Some("-HV"),
        Some(if options.language == Language::Hlsl202x { "202x" } else { "2021" }),
        layout(options).1,
        options.enable_16bit_types.then_some("-enable-16bit-types"),
        (options.orientation == Orientation::RowMajor).then_some("-Zpr"),
        options.legacy_buffer_matrix_order.then_some("-fspv-use-legacy-buffer-matrix-order"),
    ];
    let mut flags: Vec<String> = switches.into_iter().flatten().map(String::from).collect();
    if options.entry != "main" {
        flags.extend(["-E".into(), options.entry.clone()]);
    }
    if options.default_set != 0 {
        flags.extend(["-auto-binding-space".into(), options.default_set.to_string()]);
    }
    flags.extend(options.binding_shifts.iter().flat_map(|shift| {
        let space = shift.space.map_or("all".into(), |space| space.to_string());
        [format!("-fvk-{}-shift", shift.letter), shift.amount.to_string(), space]
    }));
    flags.extend(options.defines.iter().map(|(name, text)| format!("-D{name}={text}")));
    flags
}

struct Writer<'a> {
    case: &'a Case,
    outcome: &'a Outcome,
    buffers: String,
    results: String,
    sets: Vec<String>,
}

/// How the values of an object are written down.
struct Form {
    slots: Vec<Slot>,
    stride: u32,
    /// The type of all its scalars, if they have one and their text reads back as their bits.
    scalar: Option<Scalar>,
}

impl Form {
    fn format(&self) -> Format {
        self.scalar.map_or(if self.stride.is_multiple_of(4) { Format::Hex32 } else { Format::Hex16 }, Format::of)
    }

    fn list(&self, scalars: impl ExactSizeIterator<Item = u64>) -> String {
        let (size, stride) = (self.slots.len().max(1), self.stride as usize);
        let mut bytes = vec![0; (scalars.len() / size).max(1) * stride];
        for (index, bits) in scalars.enumerate() {
            let Slot { offset, scalar } = self.slots[index % size];
            let (start, width) = (index / size * stride + offset as usize, scalar.bytes() as usize);
            bytes.iter_mut().skip(start).zip(&bits.to_le_bytes()[..width]).for_each(|(byte, value)| *byte = *value);
        }
        let value = |chunk: &[u8]| {
            let bits = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match self.scalar {
                None | Some(Scalar::F16) => format!("{bits:#x}"),
                Some(scalar) => match (Stored { scalar, fields: None }).value(bits).to_string() {
                    text if text.starts_with("0x") => "nan".into(),
                    text => text,
                },
            }
        };
        format!("[ {} ]", bytes.chunks(self.format().bytes()).map(value).collect::<Vec<_>>().join(", "))
    }
}

impl Writer<'_> {
    fn form(&self, object: &Object, resource: Option<Resource>) -> Form {
        let (slots, mut stride) = element_slots(&self.case.program, object, layout(&self.case.program.options).0);
        if let Some(Resource::Image(image)) = resource {
            stride = image.scalar.bytes() * u32::from(image.components);
        }
        let scalar =
            slots.first().map(|slot| slot.scalar).filter(|&first| slots.iter().all(|slot| slot.scalar == first));
        Form { slots, stride, scalar: scalar.filter(|scalar| stride.is_multiple_of(scalar.bytes())) }
    }

    fn descriptor(&mut self, id: DescriptorId, descriptor: &Descriptor) -> Result<(), Error> {
        let is_ours = |object: &Object| matches!(object.home, Home::Descriptor(owner, _) if owner == id);
        let objects: Vec<_> =
            self.case.objects.iter().zip(&self.outcome.objects).filter(|(object, _)| is_ours(object)).collect();
        let Some(&(first, _)) = objects.first() else { return Ok(()) };
        if first.initial.is_empty() && !descriptor.resource.is_sampler() {
            return Err(Error::Unsupported(format!(
                "a `.test` file cannot size `{}`, which holds no number",
                descriptor.name
            )));
        } else if objects.iter().any(|(object, _)| object.extent != first.extent) {
            return Err(Error::Unsupported(format!("a `.test` file needs one size for all of `{}`", descriptor.name)));
        }
        let name: String = descriptor.name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let form = self.form(first, Some(descriptor.resource));
        let initial = objects.iter().map(|(object, _)| form.list(object.initial.iter().copied())).collect();
        self.buffer(&name, descriptor, (first.extent, &form), initial);
        if first.writable {
            // Bits that have no meaning are most likely left as they were.
            let finals = objects.iter().map(|(object, finals)| {
                form.list(finals.iter().zip(&object.initial).map(|(last, first)| last.bits | first & !last.meaningful))
            });
            self.buffer(&format!("Expected_{name}"), descriptor, (first.extent, &form), finals.collect());
            self.results += &format!(
                "  - Result: {name}\n    Rule: BufferExact\n    Actual: {name}\n    Expected: Expected_{name}\n"
            );
        }
        if descriptor.set >= 32 {
            return Err(Error::Unsupported(format!("a `.test` file cannot reach the set {}", descriptor.set)));
        }
        let written = descriptor.register.and_then(|register| Some((register.slot?.1, register.space)));
        let (register, space) = written.unwrap_or((descriptor.binding, descriptor.set));
        self.sets.resize(self.sets.len().max(descriptor.set as usize + 1), String::new());
        self.sets[descriptor.set as usize] += &format!(
            "    - Name: {name}\n      Kind: {}\n      DirectXBinding:\n        Register: {register}\n        \
             Space: {space}\n      VulkanBinding:\n        Binding: {}\n",
            kind(descriptor.resource),
            descriptor.binding
        );
        Ok(())
    }

    fn buffer(&mut self, name: &str, descriptor: &Descriptor, (extent, form): (Extent, &Form), lists: Vec<String>) {
        let mut lines = vec![format!("  - Name: {name}"), format!("Format: {}", form.format().name())];
        match descriptor.resource {
            Resource::Image(image) => lines.push(format!("Channels: {}", image.components)),
            Resource::Structured { .. } => lines.push(format!("Stride: {}", form.stride)),
            _ => {}
        }
        if let Extent::Texels(Grid { sides: [width, height, depth], .. }) = extent {
            lines.push(format!("OutputProps:\n      Height: {height}\n      Width: {width}\n      Depth: {depth}"));
        }
        if descriptor.count != Count::One {
            lines.push(format!("ArraySize: {}", lists.len()));
        }
        lines.push(match lists.as_slice() {
            [list] => format!("Data: {list}"),
            _ => format!("Data:\n      - {}", lists.join("\n      - ")),
        });
        self.buffers += &(lines.join("\n    ") + "\n");
    }

    fn push_constants(&self) -> String {
        let Some(object) = self.case.objects.iter().find(|object| matches!(object.home, Home::Global(_))) else {
            return String::new();
        };
        let form = self.form(object, None);
        format!(
            "PushConstants:\n  - Stage: Compute\n    Values:\n      - Format: {}\n        Offset: 0\n        Data: {}\n",
            form.format().name(),
            form.list(object.initial.iter().copied())
        )
    }
}
