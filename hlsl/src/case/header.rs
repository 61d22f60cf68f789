//! The header lines of a case, and how they print.

use std::fmt;

use super::SamplerLine;
use crate::options::Stage;
use crate::source::Span;

/// What the `// hlslsmith:` lines of a file say. It prints as those lines, each with its newline.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub stage: Option<Stage>,
    /// Workgroup counts, none of them zero.
    pub dispatch: Option<[u32; 3]>,
    /// The words of all `flags` lines, in order.
    pub flags: Vec<String>,
    /// `allow races`: a data race is no fault where every order of the threads gives one result.
    pub allows_races: bool,
    /// `allow undefined`: what undefined behaviour may change is left uncompared, and the rest is still compared.
    pub allows_undefined: bool,
    /// Lanes in a wave, unless the entry point has `[WaveSize]`.
    pub wave: Option<u32>,
    pub regions: Vec<Region>,
    /// `size NAME = [8]`: the exact number of elements of a buffer, or the extent of an image.
    pub sizes: Vec<Line>,
    pub inputs: Vec<Line>,
    /// `ddx` and `ddy`: by how much an input differs in the pixel to the right, and in the one below.
    pub gradients: [Vec<Line>; 2],
    pub samplers: Vec<SamplerLine>,
    /// `specialize NAME = [3]`.
    pub constants: Vec<Line>,
    pub expects: Vec<Line>,
    /// `tolerance NAME = [2, 0.001]`: how far from an `expect` line a float may be, in last places or in absolute terms.
    pub tolerances: Vec<Line>,
    /// The lines of `expect error at`, counted from 1. Empty for a well-formed case.
    pub error_lines: Vec<u32>,
    /// Where `expect error at` stands.
    pub error_span: Span,
}

/// `memory nodes : Node[4]`: memory that is reached by device address.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub name: String,
    /// The name of a numeric type, a struct, an enum or an alias.
    pub element: String,
    pub count: u32,
    pub span: Span,
}

impl Region {
    pub fn new(name: impl Into<String>, element: impl Into<String>, count: u32) -> Self {
        Region { name: name.into(), element: element.into(), count, span: Span::default() }
    }
}

/// `NAME = [1, 2]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The name of an [`super::Object`], such as `sink` or `buffers[1]`.
    pub name: String,
    pub values: Vec<Value>,
    pub span: Span,
}

impl Line {
    pub fn new(name: impl Into<String>, values: Vec<Value>) -> Self {
        Line { name: name.into(), values, span: Span::default() }
    }
}

/// One scalar as it is written, before its type is known.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Also `false` and `true`.
    Integer(i128),
    Float(f64),
    /// Written in hexadecimal: the very bits, whatever the type.
    Bits(u64),
    /// `&region`, `&region[element]` or `&region[element] + bytes`.
    Address {
        region: String,
        element: u32,
        bytes: u32,
    },
}

impl Header {
    /// The workgroup counts, with the default filled in.
    pub fn groups(&self) -> [u32; 3] {
        self.dispatch.unwrap_or([1; 3])
    }

    /// Only the lines that say how to compile the shader.
    pub fn of_compilation(&self) -> Header {
        Header { stage: self.stage, flags: self.flags.clone(), ..Header::default() }
    }

    /// Whether it says nothing of how the shader is run, or of what comes out.
    pub fn leaves_inputs_open(&self) -> bool {
        *self == self.of_compilation()
    }

    /// Each kind of line that gives numbers for a name, with its keyword.
    pub fn lists(&self) -> [(&'static str, &Vec<Line>); 7] {
        let [across, down] = &self.gradients;
        [
            ("size", &self.sizes),
            ("input", &self.inputs),
            ("ddx", across),
            ("ddy", down),
            ("specialize", &self.constants),
            ("expect", &self.expects),
            ("tolerance", &self.tolerances),
        ]
    }

    /// In the order of [`Header::lists`].
    pub fn lists_mut(&mut self) -> [&mut Vec<Line>; 7] {
        let [across, down] = &mut self.gradients;
        [&mut self.sizes, &mut self.inputs, across, down, &mut self.constants, &mut self.expects, &mut self.tolerances]
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |text: fmt::Arguments<'_>| writeln!(f, "// hlslsmith: {text}");
        if let Some(stage) = self.stage {
            line(format_args!("stage {}", stage.name()))?;
        }
        if let Some([x, y, z]) = self.dispatch {
            line(format_args!("dispatch {x} {y} {z}"))?;
        }
        if !self.flags.is_empty() {
            line(format_args!("flags {}", self.flags.join(" ")))?;
        }
        if self.allows_races {
            line(format_args!("allow races"))?;
        }
        if self.allows_undefined {
            line(format_args!("allow undefined"))?;
        }
        if let Some(lanes) = self.wave {
            line(format_args!("wave {lanes}"))?;
        }
        for SamplerLine { name, sampler, .. } in &self.samplers {
            line(format_args!("sampler {name} = [{}]", sampler.words().join(", ")))?;
        }
        for Region { name, element, count, .. } in &self.regions {
            line(format_args!("memory {name} : {element}[{count}]"))?;
        }
        for (directive, lines) in self.lists() {
            for Line { name, values, .. } in lines {
                line(format_args!("{directive} {name} = [{}]", Commas(values)))?;
            }
        }
        if !self.error_lines.is_empty() {
            line(format_args!("expect error at {}", Commas(&self.error_lines)))?;
        }
        Ok(())
    }
}

struct Commas<'a, T>(&'a [T]);

impl<T: fmt::Display> fmt::Display for Commas<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            item.fmt(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Printing 128 bits, or the shortest digits of a float, is slow, and an image has hundreds of values.
            &Value::Integer(number) if let Ok(short) = i64::try_from(number) => short.fmt(f),
            Value::Integer(number) => number.fmt(f),
            &Value::Float(number) if number >= 1.0 && number == f64::from(number as u32) => {
                write!(f, "{}.0", number as u32)
            }
            Value::Float(number) if number.is_nan() => f.write_str("nan"),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Bits(bits) => write!(f, "{bits:#x}"),
            Value::Address { region, element: 0, bytes: 0 } => write!(f, "&{region}"),
            Value::Address { region, element, bytes: 0 } => write!(f, "&{region}[{element}]"),
            Value::Address { region, element, bytes } => write!(f, "&{region}[{element}] + {bytes}"),
        }
    }
}
