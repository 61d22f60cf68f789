//! The rows of `signatures.txt`, and the types that each has in one call.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spirv::Dim;

use super::{Binding, ClassId, STRUCTS};
use crate::features::{Feature, FeatureSet};
use crate::options::Options;
use crate::program::Direction;
use crate::stage::{Stage, Stages};
use crate::types::{Scalar, Shape, Type};

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: &'static str,
    pub feature: Feature,
    /// What a call may use beside `feature` and its types.
    pub companions: FeatureSet,
    /// Empty for a function.
    classes: Vec<ClassId>,
    pub stages: Stages,
    /// The first minor version of shader model 6 that has it.
    pub since: u8,
    /// It must stand at a certain place, or take certain variables.
    pub is_placed: bool,
    /// What `T` may be, or else the scalar of the object's texels.
    pub numbers: Numbers,
    pub shapes: Shapes,
    pub result: Form,
    parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub form: Form,
    pub direction: Direction,
    /// The list of arguments may end before it.
    pub is_optional: bool,
    pub is_constant: bool,
    /// Sensible values are below this.
    pub limit: Option<u32>,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Void,
    Number(ScalarForm, ShapeForm),
    /// What the object holds.
    Element,
    Object(ClassId),
    /// One of [`STRUCTS`].
    Struct(&'static str),
    /// Any struct.
    Record,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScalarForm {
    Fixed(Scalar),
    OfCall,
    OfTexel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShapeForm {
    Fixed(Shape),
    OfCall,
    Coordinates,
    WithoutLayer,
    WithLevel,
    Offset,
    /// A scalar parameter for each dimension.
    Dimensions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbers {
    All,
    /// All but bools.
    Arithmetic,
    /// Of 16 or 32 bits.
    Floats,
    /// With doubles.
    Reals,
    Integers,
    /// Of 32 or 64 bits.
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shapes {
    Any,
    /// And scalars.
    Vectors,
}

/// What the letters of a row stand for in one call.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub class: Option<ClassId>,
    pub texel: Scalar,
    pub scalar: Scalar,
    pub shape: Shape,
}

impl Numbers {
    pub fn contains(self, scalar: Scalar) -> bool {
        match self {
            Self::All => true,
            Self::Arithmetic => scalar != Scalar::Bool,
            Self::Floats => matches!(scalar, Scalar::F16 | Scalar::F32),
            Self::Reals => scalar.is_float(),
            Self::Integers => scalar.is_integer(),
            Self::Unsigned => matches!(scalar, Scalar::U32 | Scalar::U64),
        }
    }

    /// What an operand of another scalar is converted to.
    pub fn default_scalar(self) -> Scalar {
        [Scalar::I32, Scalar::U32].into_iter().find(|&scalar| self.contains(scalar)).unwrap_or(Scalar::F32)
    }
}

impl Form {
    pub fn has_scalar_of_call(self) -> bool {
        matches!(self, Form::Number(ScalarForm::OfCall, _))
    }

    pub fn has_shape_of_call(self) -> bool {
        matches!(self, Form::Number(_, ShapeForm::OfCall))
    }

    /// `None` if it is no number.
    pub fn number(self, instance: &Instance) -> Option<(Scalar, Shape)> {
        let Form::Number(scalar, shape) = self else { return None };
        let scalar = match scalar {
            ScalarForm::Fixed(scalar) => scalar,
            ScalarForm::OfCall => instance.scalar,
            ScalarForm::OfTexel => instance.texel,
        };
        let image = || instance.class?.image;
        let length = match shape {
            ShapeForm::Fixed(shape) => return Some((scalar, shape)),
            ShapeForm::OfCall => return Some((scalar, instance.shape)),
            ShapeForm::Coordinates => image()?.coordinates(),
            ShapeForm::WithoutLayer | ShapeForm::Offset => image()?.rank(),
            ShapeForm::WithLevel => image()?.coordinates() + 1,
            ShapeForm::Dimensions => 1,
        };
        Type::vector_or_scalar(scalar, length).numeric()
    }
}

impl Signature {
    /// Whether it is a method of `class`; with none, a function.
    pub fn belongs_to(&self, class: Option<ClassId>) -> bool {
        class.map_or(self.classes.is_empty(), |class| self.classes.contains(&class.methods()))
    }

    /// A cube takes no offset, and a texture with a sampler in it no other sampler.
    pub fn parameters(&self, class: Option<ClassId>) -> Vec<Parameter> {
        let image = class.and_then(|class| class.image);
        let is_cube = image.is_some_and(|image| image.dim == Dim::DimCube);
        let is_combined = class.is_some_and(|class| class.binding == Some(Binding::CombinedImage));
        let count = |parameter: &Parameter| match parameter.form {
            Form::Number(_, ShapeForm::Offset) if is_cube => 0,
            Form::Number(_, ShapeForm::Dimensions) => image.map_or(0, |image| image.coordinates() - u8::from(is_cube)),
            Form::Object(_) if is_combined => 0,
            _ => 1,
        };
        self.parameters.iter().flat_map(|parameter| std::iter::repeat_n(*parameter, count(parameter).into())).collect()
    }

    /// Whether [`Signature::numbers`] is about `T`, and not about the object's texels.
    pub fn has_scalar_of_call(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.form.has_scalar_of_call())
    }
}

/// In the order of the file.
pub fn signatures() -> &'static [Signature] {
    static ALL: LazyLock<Vec<Signature>> = LazyLock::new(|| {
        let sections = include_str!("signatures.txt").split("\n== ").skip(1);
        sections.flat_map(|text| section(text).unwrap_or_else(|| panic!("a bad section:\n{text}"))).collect()
    });
    &ALL
}

pub fn signatures_named(name: &str) -> &'static [&'static Signature] {
    static INDEX: LazyLock<FxHashMap<&str, Vec<&Signature>>> = LazyLock::new(|| {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        signatures().iter().for_each(|signature| index.entry(signature.name).or_default().push(signature));
        index
    });
    INDEX.get(name).map_or(&[], Vec::as_slice)
}

fn section(text: &'static str) -> Option<Vec<Signature>> {
    let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let features: Vec<Feature> = lines.next()?.split(' ').map(Feature::named).collect::<Option<_>>()?;
    let mut common = Signature {
        name: "",
        feature: features[0],
        companions: FeatureSet::of(&features[1..]),
        classes: Vec::new(),
        stages: Stages::ALL,
        since: 0,
        is_placed: false,
        numbers: Numbers::All,
        shapes: Shapes::Any,
        result: Form::Void,
        parameters: Vec::new(),
    };
    let mut rows = Vec::new();
    for line in lines {
        let mut words = line.split(' ');
        match words.next()? {
            "on" => common.classes = words.map(ClassId::named).collect::<Option<_>>()?,
            "in" => common.stages = Stages::of(&words.map(Stage::named).collect::<Option<Vec<_>>>()?),
            "since" => common.since = words.next()?.parse().ok()?,
            "placed" => common.is_placed = true,
            _ => rows.push(row(line, &common)?),
        }
    }
    Some(rows)
}

fn row(line: &'static str, common: &Signature) -> Option<Signature> {
    let (result, rest) = line.split_once(' ')?;
    let (name, rest) = rest.split_once('(')?;
    let (parameters, limits) = rest.split_once(')')?;
    let mut limits = limits.split([' ', '|']).filter(|word| !word.is_empty());
    let numbers = match limits.next().unwrap_or("all") {
        "all" => Numbers::All,
        "numbers" => Numbers::Arithmetic,
        "floats" => Numbers::Floats,
        "reals" => Numbers::Reals,
        "integers" => Numbers::Integers,
        "unsigned" => Numbers::Unsigned,
        _ => return None,
    };
    let shapes = match limits.next().unwrap_or("any") {
        "any" => Shapes::Any,
        "vectors" => Shapes::Vectors,
        _ => return None,
    };
    let parameters = parameters.split_terminator(", ").map(parameter).collect::<Option<_>>()?;
    Some(Signature { name, numbers, shapes, result: form(result)?, parameters, ..common.clone() })
}

fn parameter(text: &'static str) -> Option<Parameter> {
    let (is_optional, text) = (text.starts_with('?'), text.trim_start_matches('?'));
    let (word, text) = text.split_once(' ').unwrap_or(("", text));
    let direction = match word {
        "" | "const" => Direction::In,
        "out" => Direction::Out,
        "inout" => Direction::InOut,
        _ => return None,
    };
    let (text, limit) = match text.split_once('<') {
        Some((text, limit)) => (text, Some(limit.parse().ok()?)),
        None => (text, None),
    };
    Some(Parameter { form: form(text)?, direction, is_optional, is_constant: word == "const", limit })
}

fn form(text: &'static str) -> Option<Form> {
    let (name, letter) = text.split_once('.').unwrap_or((text, ""));
    let (scalar, shape) = match name {
        "void" => return Some(Form::Void),
        "Element" => return Some(Form::Element),
        "Record" => return Some(Form::Record),
        _ if STRUCTS.iter().any(|(known, _)| *known == name) => return Some(Form::Struct(name)),
        _ if let Some(class) = ClassId::named(name) => return Some(Form::Object(class)),
        "T" => (ScalarForm::OfCall, Shape::Scalar),
        "E" => (ScalarForm::OfTexel, Shape::Scalar),
        _ => {
            let options = Options { enable_16bit_types: true, ..Options::default() };
            let (scalar, shape) = crate::check::numeric_type(name, &options)?.numeric()?;
            (ScalarForm::Fixed(scalar), shape)
        }
    };
    let shape = match letter {
        "" => ShapeForm::Fixed(shape),
        "N" => ShapeForm::OfCall,
        "C" => ShapeForm::Coordinates,
        "R" => ShapeForm::WithoutLayer,
        "L" => ShapeForm::WithLevel,
        "O" => ShapeForm::Offset,
        "D" => ShapeForm::Dimensions,
        length => ShapeForm::Fixed(Shape::Vector(length.parse().ok()?)),
    };
    Some(Form::Number(scalar, shape))
}
