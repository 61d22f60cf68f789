//! Takes a parameter or a result apart into inputs and outputs, and reads their semantics.

use crate::check::builtins::{self, BuiltinUse};
use crate::check::{Checker, Result, attributes, error, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::library::{Point, SEMANTICS, stage_vector};
use crate::program::{BuiltIn, Interpolation, Port, Slot};
use crate::source::Span;
use crate::stage::Stage;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Scalar, Shape, Space, Type};

/// What a parameter, a result or a member of either says about its place in the interface.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    semantic: Option<&'a ast::Name>,
    pub attributes: &'a [ast::Attribute],
    modifiers: &'a [Modifier],
    pub span: Span,
}

impl<'a> Declared<'a> {
    pub fn of(variable: &'a ast::Variable) -> Self {
        let ast::Variable { semantic, attributes, modifiers, name, .. } = variable;
        Declared { semantic: semantic.as_ref(), attributes, modifiers, span: name.span }
    }

    pub fn of_result(function: &'a ast::Function) -> Self {
        let ast::Function { semantic, attributes, modifiers, name, .. } = function;
        Declared { semantic: semantic.as_ref(), attributes, modifiers, span: name.span() }
    }

    /// `None` where it names none.
    fn interpolation(self) -> Option<Interpolation> {
        let has = |modifier| self.modifiers.contains(&modifier);
        let named = Interpolation {
            is_flat: has(Modifier::NoInterpolation),
            no_perspective: has(Modifier::NoPerspective),
            at_centroid: has(Modifier::Centroid) && !has(Modifier::Sample),
            at_sample: has(Modifier::Sample),
        };
        (named != Interpolation::default() || has(Modifier::Linear)).then_some(named)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Parameter(usize),
    Result,
}

/// A port, and where the entry point has its value.
pub(super) struct Leaf<'a> {
    pub port: Port,
    pub ty: Type,
    pub source: Source,
    /// The members that lead there.
    pub path: Vec<u32>,
    pub declared: Declared<'a>,
    /// Of its semantic.
    pub span: Span,

    /// A struct around it has `[[vk::location]]`.
    pub inherits_location: bool,
}

impl Leaf<'_> {
    pub fn is_input(&self) -> bool {
        self.port.point.is_input()
    }

    pub fn space(&self) -> Space {
        if self.is_input() { Space::Input } else { Space::Output }
    }

    pub fn has_semantic_of(&self, other: &Leaf) -> bool {
        split(&self.port.semantic) == split(&other.port.semantic)
    }
}

/// A semantic's name in upper case, and its index.
pub(super) fn split(semantic: &str) -> (String, u32) {
    let name = semantic.trim_end_matches(|c: char| c.is_ascii_digit());
    (name.to_ascii_uppercase(), semantic[name.len()..].parse().unwrap_or(0))
}

/// The stage, the point if the stage has one in that direction, and whether the data comes in.
type Position = (Stage, Option<Point>, bool);

/// What the structs around a member hand down to it.
#[derive(Clone, Copy, Default)]
struct Outer<'a> {
    semantic: Option<&'a ast::Name>,
    interpolation: Option<Interpolation>,
    is_precise: bool,
    has_location: bool,
}

struct Walk<'w, 'a> {
    position: Position,
    source: Source,
    path: Vec<u32>,
    /// How many indices of an inherited semantic are taken.
    taken: u32,
    leaves: &'w mut Vec<Leaf<'a>>,
}

impl<'a> Checker<'a> {
    pub(super) fn collect_leaves(
        &mut self,
        position: Position,
        source: Source,
        declared: Declared<'a>,
        ty: Type,
        leaves: &mut Vec<Leaf<'a>>,
    ) -> Result<()> {
        self.visit_data(
            &mut Walk { position, source, path: Vec::new(), taken: 0, leaves },
            Outer::default(),
            declared,
            ty,
        )
    }

    fn visit_data(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        outer: Outer<'a>,
        declared: Declared<'a>,
        ty: Type,
    ) -> Result<()> {
        let mut outer = Outer {
            interpolation: declared.interpolation().or(outer.interpolation),
            is_precise: outer.is_precise || declared.modifiers.contains(&Modifier::Precise),
            ..outer
        };
        let Type::Struct(id) = ty else { return self.add_leaf(walk, outer, declared, ty) };
        self.uses(Feature::StageStruct);
        outer.has_location |= attributes::find(declared.attributes, "vk::location").is_some();
        if outer.semantic.is_none() && declared.semantic.is_some() {
            self.uses(Feature::WideStageData);
            (outer.semantic, walk.taken) = (declared.semantic, 0);
        }
        for (index, syntax) in (0..).zip(self.declarations.structs[id.index()].members.clone()) {
            if let Some(variable) = syntax.filter(|variable| variable.bit_width.is_some()) {
                return unsupported(variable.name.span, "a bit-field as a stage input or output");
            }
            let base = Declared { semantic: None, attributes: &[], modifiers: &[], ..declared };
            walk.path.push(index);
            let ty = self.types[id].members[index as usize].ty;
            self.visit_data(walk, outer, syntax.map_or(base, Declared::of), ty)?;
            walk.path.pop();
        }
        Ok(())
    }

    fn add_leaf(&mut self, walk: &mut Walk<'_, 'a>, outer: Outer<'a>, declared: Declared<'a>, ty: Type) -> Result<()> {
        let Some(written) = outer.semantic.or(declared.semantic) else {
            return error(declared.span, "an input or output of the entry point needs a semantic");
        };
        let Some((scalar, _)) = self.types.innermost(ty).numeric() else {
            return unsupported(declared.span, format!("{} as a stage input or output", self.quote(ty)));
        };
        let (name, mut index) = split(&written.text);
        let mut semantic = written.text.to_string();
        if outer.semantic.is_some() {
            index = index.saturating_add(walk.taken);
            walk.taken = walk.taken.saturating_add(self.locations_of(ty));
            semantic = format!("{}{index}", &semantic[..name.len()]);
        }
        let Some((point, slot)) = self.slot(walk.position, written, declared, (&name, index))? else { return Ok(()) };
        let mut interpolation = outer.interpolation.filter(|_| point == Point::PixelIn).unwrap_or_default();
        let can_blend = matches!(scalar, Scalar::F16 | Scalar::F32);
        self.uses_if(can_blend && interpolation != Interpolation::default(), Feature::Interpolation);
        interpolation.is_flat |= point == Point::PixelIn && !can_blend;
        let is_blended = outer.interpolation.is_some_and(|it| !it.is_flat);
        self.doubts_if(is_blended && !scalar.is_float(), declared.span);
        let is_matrix = matches!(self.types.innermost(ty), Type::Numeric(_, Shape::Matrix(..)));
        self.doubts_if(point == Point::PixelOut && (scalar.bytes() == 8 || is_matrix), declared.span);
        self.uses_if(outer.is_precise, Feature::Precise);
        let is_plain = matches!(ty, Type::Numeric(scalar, Shape::Scalar | Shape::Vector(_)) if scalar.bytes() == 4);
        self.uses_if(!is_plain && matches!(slot, Slot::Location { .. }), Feature::WideStageData);
        self.uses_if(scalar.bytes() == 8 && matches!(slot, Slot::Location { .. }), Feature::StageData64);
        walk.leaves.push(Leaf {
            port: Port {
                semantic,
                is_inherited: outer.semantic.is_some(),
                point,
                slot,
                interpolation,
                is_precise: outer.is_precise,
            },
            ty,
            source: walk.source,
            path: walk.path.clone(),
            declared,
            span: written.span,

            inherits_location: outer.has_location,
        });
        Ok(())
    }

    /// `None` after an error has been reported. A location is only set where the source gives it.
    fn slot(
        &mut self,
        (stage, point, is_input): Position,
        written: &ast::Name,
        declared: Declared<'a>,
        (name, index): (&str, u32),
    ) -> Result<Option<(Point, Slot)>> {
        let space = if is_input { Space::Input } else { Space::Output };
        let used = |builtin| BuiltinUse { builtin, space, name: &written.text, span: written.span };
        let misplaced = || {
            let direction = if is_input { "input" } else { "output" };
            format!("`{}` is no {direction} of the {} stage", written.text, stage.name())
        };
        if let Some(attribute) = attributes::find(declared.attributes, "vk::builtin") {
            let name = attributes::string(attribute, 0)?;
            let builtin =
                builtins::named(name).map_or_else(|| unsupported(written.span, format!("the builtin {name}")), Ok)?;
            self.uses(Feature::SystemValue);
            let misuse = used(builtin).misuse(stage)?;
            let slot = point.filter(|_| misuse.is_none()).map(|point| (point, Slot::BuiltIn(builtin)));
            misuse.into_iter().for_each(|misuse| self.report(misuse));
            return Ok(slot);
        }
        let meanings = SEMANTICS.iter().filter(|row| row.name.eq_ignore_ascii_case(name));
        let row = meanings.clone().find(|row| point.is_some_and(|point| row.points.contains(&point)));
        match (point, row) {
            (Some(point), Some(row)) if let Some(builtin) = row.builtin => {
                self.uses(Feature::SystemValue);
                self.uses_at(row.feature, written.span);
                Ok(Some((point, Slot::BuiltIn(builtin))))
            }
            (Some(point), _) if row.is_some() || !name.starts_with("SV_") && point.takes_any_semantic() => {
                let given = self.number_of(declared.attributes, "vk::location")?;
                self.uses_if(given.is_some(), Feature::ExplicitLocation);
                let location = given.or((name == "SV_TARGET").then_some(index));
                let index = self.number_of(declared.attributes, "vk::index")?.unwrap_or(0);
                Ok(Some((point, Slot::Location { location, is_written: location.is_some(), index })))
            }
            _ if let Some(builtin) = nearest_builtin(meanings.clone().filter_map(|row| row.builtin), is_input) => {
                self.uses(Feature::SystemValue);
                let plain = || Diagnostic::new(Code::BuiltinStage, written.span, misplaced());
                self.report(used(builtin).misuse(stage).ok().flatten().unwrap_or_else(plain));
                Ok(None)
            }
            _ if name.starts_with("SV_") && meanings.count() == 0 => {
                unsupported(written.span, format!("the semantic `{}`", written.text))
            }
            _ => error(written.span, misplaced()),
        }
    }

    /// How many locations a value takes.
    pub(super) fn locations_of(&self, ty: Type) -> u32 {
        match ty {
            Type::Array(element, length) => length * self.locations_of(self.types[element]),
            _ => ty.numeric().map_or(1, |(scalar, shape)| {
                let (length, each) = stage_vector(scalar, shape);
                shape.components() / u32::from(length) * each
            }),
        }
    }
}

/// A semantic with two builtins has that of the output first.
fn nearest_builtin(mut builtins: impl DoubleEndedIterator<Item = BuiltIn>, is_input: bool) -> Option<BuiltIn> {
    if is_input { builtins.next_back() } else { builtins.next() }
}
