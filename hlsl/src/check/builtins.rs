//! Vulkan's builtin variables: which stages have each, in which direction and of which type (pointer rule 9).

use super::{Checker, Result, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{BuiltIn, Global, GlobalId, Interface};
use crate::source::Span;
use crate::stage::Stage::{self, *};
use crate::stage::Stages;
use crate::types::{Scalar, Shape, Space, Type};

/// The types that a builtin may have.
#[derive(Clone, Copy)]
enum Form {
    /// 32-bit integers, signed or not.
    Ints(u8),
    Floats(u8),
    Bool,
    IntArray,
    FloatArray,
}

struct Row {
    builtin: BuiltIn,
    form: Form,
    input_of: Stages,
    output_of: Stages,
}

const fn row(builtin: BuiltIn, form: Form, input_of: Stages, output_of: Stages) -> Row {
    Row { builtin, form, input_of, output_of }
}

const NONE: Stages = Stages::NONE;
const GROUPED: Stages = Stages::GROUPED;
const VERTEX: Stages = Stages::of(&[Vertex]);
const DOMAIN: Stages = Stages::of(&[Domain]);
const PIXEL: Stages = Stages::of(&[Pixel]);
const AFTER_VERTEX: Stages = Stages::of(&[Hull, Domain, Geometry]);
/// Those that make vertices, and those of them that may come just before the rasteriser.
const SHAPING: Stages = LAST_SHAPING.and(&[Hull]);
const LAST_SHAPING: Stages = Stages::of(&[Vertex, Domain, Geometry, Mesh]);

const ROWS: &[Row] = &[
    row(BuiltIn::Position, Form::Floats(4), AFTER_VERTEX, SHAPING),
    row(BuiltIn::PointSize, Form::Floats(1), AFTER_VERTEX, SHAPING),
    row(BuiltIn::ClipDistance, Form::FloatArray, AFTER_VERTEX.and(&[Pixel]), SHAPING),
    row(BuiltIn::CullDistance, Form::FloatArray, AFTER_VERTEX.and(&[Pixel]), SHAPING),
    row(
        BuiltIn::PrimitiveId,
        Form::Ints(1),
        Stages::HIT.and(&[Hull, Domain, Geometry, Pixel]),
        Stages::of(&[Geometry, Mesh]),
    ),
    row(BuiltIn::Layer, Form::Ints(1), PIXEL, LAST_SHAPING),
    row(BuiltIn::ViewportIndex, Form::Ints(1), PIXEL, LAST_SHAPING),
    row(BuiltIn::FragCoord, Form::Floats(4), PIXEL, NONE),
    row(BuiltIn::PointCoord, Form::Floats(2), PIXEL, NONE),
    row(BuiltIn::FrontFacing, Form::Bool, PIXEL, NONE),
    row(BuiltIn::SampleId, Form::Ints(1), PIXEL, NONE),
    row(BuiltIn::SamplePosition, Form::Floats(2), PIXEL, NONE),
    row(BuiltIn::SampleMask, Form::IntArray, PIXEL, PIXEL),
    row(BuiltIn::FragDepth, Form::Floats(1), NONE, PIXEL),
    row(BuiltIn::FragStencilRefEXT, Form::Ints(1), NONE, PIXEL),
    row(BuiltIn::HelperInvocation, Form::Bool, PIXEL, NONE),
    row(BuiltIn::NumWorkgroups, Form::Ints(3), GROUPED, NONE),
    // It decorates a constant, so no variable can be it.
    row(BuiltIn::WorkgroupSize, Form::Ints(3), NONE, NONE),
    row(BuiltIn::WorkgroupId, Form::Ints(3), GROUPED, NONE),
    row(BuiltIn::LocalInvocationId, Form::Ints(3), GROUPED, NONE),
    row(BuiltIn::GlobalInvocationId, Form::Ints(3), GROUPED, NONE),
    row(BuiltIn::LocalInvocationIndex, Form::Ints(1), GROUPED, NONE),
    row(BuiltIn::NumSubgroups, Form::Ints(1), GROUPED, NONE),
    row(BuiltIn::SubgroupId, Form::Ints(1), GROUPED, NONE),
    row(BuiltIn::SubgroupSize, Form::Ints(1), Stages::ALL, NONE),
    row(BuiltIn::SubgroupLocalInvocationId, Form::Ints(1), Stages::ALL, NONE),
    row(BuiltIn::SubgroupEqMask, Form::Ints(4), Stages::ALL, NONE),
    row(BuiltIn::SubgroupGeMask, Form::Ints(4), Stages::ALL, NONE),
    row(BuiltIn::SubgroupGtMask, Form::Ints(4), Stages::ALL, NONE),
    row(BuiltIn::SubgroupLeMask, Form::Ints(4), Stages::ALL, NONE),
    row(BuiltIn::SubgroupLtMask, Form::Ints(4), Stages::ALL, NONE),
    row(BuiltIn::DeviceIndex, Form::Ints(1), Stages::ALL, NONE),
    row(BuiltIn::ViewIndex, Form::Ints(1), SHAPING.and(&[Pixel]), NONE),
    row(BuiltIn::VertexIndex, Form::Ints(1), VERTEX, NONE),
    row(BuiltIn::InstanceIndex, Form::Ints(1), VERTEX, NONE),
    row(BuiltIn::BaseVertex, Form::Ints(1), VERTEX, NONE),
    row(BuiltIn::BaseInstance, Form::Ints(1), VERTEX, NONE),
    row(BuiltIn::DrawIndex, Form::Ints(1), VERTEX.and(&[Mesh, Amplification]), NONE),
    row(BuiltIn::InvocationId, Form::Ints(1), Stages::of(&[Hull, Geometry]), NONE),
    row(BuiltIn::PatchVertices, Form::Ints(1), Stages::of(&[Hull, Domain]), NONE),
    row(BuiltIn::TessCoord, Form::Floats(3), DOMAIN, NONE),
    row(BuiltIn::TessLevelOuter, Form::FloatArray, DOMAIN, Stages::of(&[Hull])),
    row(BuiltIn::TessLevelInner, Form::FloatArray, DOMAIN, Stages::of(&[Hull])),
    row(BuiltIn::LaunchIdKHR, Form::Ints(3), Stages::RAY, NONE),
    row(BuiltIn::LaunchSizeKHR, Form::Ints(3), Stages::RAY, NONE),
];

fn row_of(builtin: BuiltIn) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.builtin == builtin)
}

/// The builtin that `[[vk::builtin("name")]]` names.
pub(super) fn named(name: &str) -> Option<BuiltIn> {
    ROWS.iter().map(|row| row.builtin).find(|builtin| format!("{builtin:?}") == name)
}

/// One way to a builtin: a declared variable, or a semantic.
#[derive(Clone, Copy)]
pub(super) struct BuiltinUse<'n> {
    pub builtin: BuiltIn,
    /// Input or Output.
    pub space: Space,
    pub name: &'n str,
    pub span: Span,
}

impl BuiltinUse<'_> {
    fn row(self) -> Result<&'static Row> {
        row_of(self.builtin).map_or_else(|| unsupported(self.span, format!("the builtin {:?}", self.builtin)), Ok)
    }

    fn direction(self) -> &'static str {
        if self.space == Space::Input { "input" } else { "output" }
    }

    /// Why a shader of this stage cannot use the builtin in this direction.
    pub fn misuse(self, stage: Stage) -> Result<Option<Diagnostic>> {
        let row = self.row()?;
        let (wanted, opposite) =
            if self.space == Space::Input { (row.input_of, row.output_of) } else { (row.output_of, row.input_of) };
        let (builtin, direction) = (self.builtin, self.direction());
        let (code, message) = if wanted.contains(stage) || stage.is_in_library() && wanted != NONE {
            return Ok(None);
        } else if builtin == BuiltIn::WorkgroupSize {
            (Code::BuiltinDirection, format!("WorkgroupSize is a constant, not an {direction} variable"))
        } else if opposite.contains(stage) {
            (Code::BuiltinDirection, format!("{builtin:?} is not an {direction} of the {} stage", stage.name()))
        } else {
            (Code::BuiltinStage, format!("the {} stage has no builtin {builtin:?}", stage.name()))
        };
        Ok(Some(Diagnostic::new(code, self.span, message)))
    }

    /// Whether some stage has the builtin in this direction, so that a file for several stages may declare it.
    pub fn suits_some_stage(self) -> bool {
        Stage::RUN.into_iter().any(|stage| matches!(self.misuse(stage), Ok(None)))
    }
}

impl Checker<'_> {
    /// Why a variable of type `ty` cannot be the builtin.
    pub(super) fn builtin_type_error(&self, used: BuiltinUse, ty: Type) -> Result<Option<Diagnostic>> {
        let is =
            |ty: Type, scalars: &[Scalar], length| scalars.iter().any(|&s| ty == Type::vector_or_scalar(s, length));
        let element = if let Type::Array(element, _) = ty { self.types[element] } else { Type::Void };
        let suffix = |length| if length == 1 { String::new() } else { format!("{length}") };
        let (fits, wanted) = match used.row()?.form {
            Form::Ints(n) => (is(ty, &[Scalar::I32, Scalar::U32], n), format!("`uint{0}` or `int{0}`", suffix(n))),
            Form::Floats(n) => (is(ty, &[Scalar::F32], n), format!("`float{}`", suffix(n))),
            Form::Bool => (ty == Type::BOOL, "`bool`".into()),
            Form::IntArray => (is(element, &[Scalar::I32, Scalar::U32], 1), "an array of `uint` or `int`".into()),
            Form::FloatArray => (element == Type::FLOAT, "an array of `float`".into()),
        };
        let message = || format!("{:?} must be {wanted}, not {}", used.builtin, self.quote(ty));
        Ok((!fits).then(|| Diagnostic::new(Code::BuiltinType, used.span, message())))
    }

    /// The type of the variable behind a parameter of type `declared`, which may take only the leading components.
    pub(super) fn builtin_type_for(&mut self, used: BuiltinUse, declared: Type) -> Result<Option<Type>> {
        let Type::Numeric(scalar, shape @ (Shape::Scalar | Shape::Vector(_))) = declared else { return Ok(None) };
        let integer = if scalar.is_signed() { Scalar::I32 } else { Scalar::U32 };
        let is_narrow = scalar.bytes() <= 4;
        let (fits, ty) = match used.row()?.form {
            Form::Ints(length) => (scalar.is_integer(), Type::vector_or_scalar(integer, length)),
            Form::Floats(length) => (scalar.is_float(), Type::vector_or_scalar(Scalar::F32, length)),
            Form::Bool => (!scalar.is_float(), Type::BOOL),
            Form::IntArray => (scalar.is_integer(), Type::Array(self.types.intern(Type::scalar(integer)), 1)),
            Form::FloatArray => return Ok(None),
        };
        let (has, full) = (shape.components(), self.types.stored_scalars(ty));
        let may_shorten = used.space == Space::Input && scalar.is_integer();
        self.uses_if(has < full, Feature::NarrowBuiltin);
        Ok((fits && is_narrow && (has == full || may_shorten && has < full)).then_some(ty))
    }

    /// The one variable for a builtin in a direction. It is made with type `ty` if it is new.
    pub(super) fn builtin_variable(&mut self, used: BuiltinUse, ty: Type) -> GlobalId {
        let interface = Some(Interface::BuiltIn(used.builtin));
        let known = self.globals.iter().find(|(_, global)| global.interface == interface && global.space == used.space);
        if let Some((id, _)) = known {
            self.uses(Feature::RepeatedBuiltin);
            return id;
        }
        self.globals.push(Global { interface, ..Global::plain(used.name.into(), ty, used.space, used.span) })
    }
}
