//! Vulkan's builtin variables: which stages have each, in which direction and of which type (pointer rule 9).

use super::{Checker, Result, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::options::Stage::{self, Compute, Pixel, Vertex};
use crate::program::{BuiltIn, Global, GlobalId, Interface};
use crate::source::Span;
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
    input_of: &'static [Stage],
    output_of: &'static [Stage],
}

const fn row(builtin: BuiltIn, form: Form, input_of: &'static [Stage], output_of: &'static [Stage]) -> Row {
    Row { builtin, form, input_of, output_of }
}

const ROWS: &[Row] = &[
    row(BuiltIn::Position, Form::Floats(4), &[], &[Vertex]),
    row(BuiltIn::PointSize, Form::Floats(1), &[], &[Vertex]),
    row(BuiltIn::ClipDistance, Form::FloatArray, &[Pixel], &[Vertex]),
    row(BuiltIn::CullDistance, Form::FloatArray, &[Pixel], &[Vertex]),
    row(BuiltIn::PrimitiveId, Form::Ints(1), &[Pixel], &[]),
    row(BuiltIn::Layer, Form::Ints(1), &[Pixel], &[Vertex]),
    row(BuiltIn::ViewportIndex, Form::Ints(1), &[Pixel], &[Vertex]),
    row(BuiltIn::FragCoord, Form::Floats(4), &[Pixel], &[]),
    row(BuiltIn::PointCoord, Form::Floats(2), &[Pixel], &[]),
    row(BuiltIn::FrontFacing, Form::Bool, &[Pixel], &[]),
    row(BuiltIn::SampleId, Form::Ints(1), &[Pixel], &[]),
    row(BuiltIn::SamplePosition, Form::Floats(2), &[Pixel], &[]),
    row(BuiltIn::SampleMask, Form::IntArray, &[Pixel], &[Pixel]),
    row(BuiltIn::FragDepth, Form::Floats(1), &[], &[Pixel]),
    row(BuiltIn::FragStencilRefEXT, Form::Ints(1), &[], &[Pixel]),
    row(BuiltIn::HelperInvocation, Form::Bool, &[Pixel], &[]),
    row(BuiltIn::NumWorkgroups, Form::Ints(3), &[Compute], &[]),
    // It decorates a constant, so no variable can be it.
    row(BuiltIn::WorkgroupSize, Form::Ints(3), &[], &[]),
    row(BuiltIn::WorkgroupId, Form::Ints(3), &[Compute], &[]),
    row(BuiltIn::LocalInvocationId, Form::Ints(3), &[Compute], &[]),
    row(BuiltIn::GlobalInvocationId, Form::Ints(3), &[Compute], &[]),
    row(BuiltIn::LocalInvocationIndex, Form::Ints(1), &[Compute], &[]),
    row(BuiltIn::NumSubgroups, Form::Ints(1), &[Compute], &[]),
    row(BuiltIn::SubgroupId, Form::Ints(1), &[Compute], &[]),
    row(BuiltIn::SubgroupSize, Form::Ints(1), &Stage::ALL, &[]),
    row(BuiltIn::SubgroupLocalInvocationId, Form::Ints(1), &Stage::ALL, &[]),
    row(BuiltIn::SubgroupEqMask, Form::Ints(4), &Stage::ALL, &[]),
    row(BuiltIn::SubgroupGeMask, Form::Ints(4), &Stage::ALL, &[]),
    row(BuiltIn::SubgroupGtMask, Form::Ints(4), &Stage::ALL, &[]),
    row(BuiltIn::SubgroupLeMask, Form::Ints(4), &Stage::ALL, &[]),
    row(BuiltIn::SubgroupLtMask, Form::Ints(4), &Stage::ALL, &[]),
    row(BuiltIn::DeviceIndex, Form::Ints(1), &Stage::ALL, &[]),
    row(BuiltIn::ViewIndex, Form::Ints(1), &[Vertex, Pixel], &[]),
    row(BuiltIn::VertexIndex, Form::Ints(1), &[Vertex], &[]),
    row(BuiltIn::InstanceIndex, Form::Ints(1), &[Vertex], &[]),
    row(BuiltIn::BaseVertex, Form::Ints(1), &[Vertex], &[]),
    row(BuiltIn::BaseInstance, Form::Ints(1), &[Vertex], &[]),
    row(BuiltIn::DrawIndex, Form::Ints(1), &[Vertex], &[]),
    // These belong to stages that we do not have.
    row(BuiltIn::InvocationId, Form::Ints(1), &[], &[]),
    row(BuiltIn::PatchVertices, Form::Ints(1), &[], &[]),
    row(BuiltIn::TessCoord, Form::Floats(3), &[], &[]),
    row(BuiltIn::TessLevelOuter, Form::FloatArray, &[], &[]),
    row(BuiltIn::TessLevelInner, Form::FloatArray, &[], &[]),
    row(BuiltIn::LaunchIdKHR, Form::Ints(3), &[], &[]),
    row(BuiltIn::LaunchSizeKHR, Form::Ints(3), &[], &[]),
];

fn row_of(builtin: BuiltIn) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.builtin == builtin)
}

/// The builtin that `[[vk::builtin("name")]]` names.
pub(super) fn named(name: &str) -> Option<BuiltIn> {
    ROWS.iter().map(|row| row.builtin).find(|builtin| format!("{builtin:?}") == name)
}

/// The builtin that a semantic, in upper case and without an index, names.
pub(super) fn of_semantic(semantic: &str, space: Space) -> Option<BuiltIn> {
    Some(match semantic {
        "SV_DISPATCHTHREADID" => BuiltIn::GlobalInvocationId,
        "SV_GROUPID" => BuiltIn::WorkgroupId,
        "SV_GROUPTHREADID" => BuiltIn::LocalInvocationId,
        "SV_GROUPINDEX" => BuiltIn::LocalInvocationIndex,
        "SV_VERTEXID" => BuiltIn::VertexIndex,
        "SV_INSTANCEID" => BuiltIn::InstanceIndex,
        "SV_POSITION" if space == Space::Input => BuiltIn::FragCoord,
        "SV_POSITION" => BuiltIn::Position,
        "SV_ISFRONTFACE" => BuiltIn::FrontFacing,
        "SV_PRIMITIVEID" => BuiltIn::PrimitiveId,
        "SV_SAMPLEINDEX" => BuiltIn::SampleId,
        "SV_COVERAGE" => BuiltIn::SampleMask,
        "SV_DEPTH" => BuiltIn::FragDepth,
        "SV_STENCILREF" => BuiltIn::FragStencilRefEXT,
        "SV_RENDERTARGETARRAYINDEX" => BuiltIn::Layer,
        "SV_VIEWPORTARRAYINDEX" => BuiltIn::ViewportIndex,
        "SV_VIEWID" => BuiltIn::ViewIndex,
        _ => return None,
    })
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
        let (code, message) = if wanted.contains(&stage) {
            return Ok(None);
        } else if builtin == BuiltIn::WorkgroupSize {
            (Code::BuiltinDirection, format!("WorkgroupSize is a constant, not an {direction} variable"))
        } else if opposite.contains(&stage) {
            (Code::BuiltinDirection, format!("{builtin:?} is not an {direction} of the {} stage", stage.name()))
        } else {
            (Code::BuiltinStage, format!("the {} stage has no builtin {builtin:?}", stage.name()))
        };
        Ok(Some(Diagnostic::new(code, self.span, message)))
    }

    /// Whether some stage has the builtin in this direction, so that a file for several stages may declare it.
    pub fn suits_some_stage(self) -> bool {
        Stage::ALL.into_iter().any(|stage| matches!(self.misuse(stage), Ok(None)))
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
