//! Which qualifiers, attributes and registers may stand on which declarations.
//!
//! One that is out of place does not change what the shader computes, and compilers differ on whether it is an error. So
//! it is a doubt.

use crate::check::{Checker, attributes};
use crate::library::{Binding, ClassId};
use crate::stage::Stage;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Shape, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum Site {
    /// Also in a cbuffer, and a static member.
    Global,
    Field,
    Parameter,
    Local,
}

/// A declaration, with the type of one element if it is an array.
struct Placed<'a> {
    variable: &'a ast::Variable,
    site: Site,
    element: Type,
    is_array: bool,
    class: Option<ClassId>,
}

impl Placed<'_> {
    fn has(&self, modifier: Modifier) -> bool {
        self.variable.modifiers.contains(&modifier)
    }

    fn has_attribute(&self, name: &str) -> bool {
        attributes::find(&self.variable.attributes, name).is_some()
    }

    fn is_bound(&self) -> bool {
        self.site == Site::Global && !self.has(Modifier::Static) && !self.has(Modifier::GroupShared)
    }

    fn is_stage_data(&self) -> bool {
        matches!(self.site, Site::Field | Site::Parameter)
    }

    fn takes_modifier(&self, modifier: Modifier) -> bool {
        use Modifier::*;
        match modifier {
            RowMajor | ColumnMajor => matches!(self.element, Type::Numeric(_, Shape::Matrix(..))),
            GloballyCoherent => self.class.is_some_and(|class| class.is_writable),
            Volatile | Inline | Export => false,
            Precise => true,
            Const => self.site != Site::Field && !self.has(Out) && !self.has(InOut),
            Static => self.site != Site::Parameter,
            GroupShared => self.site == Site::Global,
            Extern => self.is_bound(),
            Uniform => self.is_bound() || self.site == Site::Parameter && !self.has(Out) && !self.has(InOut),
            NoInterpolation | NoPerspective | Linear | Centroid | Sample => self.is_stage_data(),
            In | Out | InOut => self.site == Site::Parameter,
            Point | Line | LineAdj | Triangle | TriangleAdj => self.site == Site::Parameter && self.is_array,
            Vertices | Indices | Primitives => self.site == Site::Parameter && self.has(Out),
            Payload => self.site == Site::Parameter && !self.has(Out) && !self.has(InOut),
        }
    }

    fn takes_attribute(&self, name: &str, stage: Stage) -> bool {
        use Binding::*;
        let is = |kinds: &[Binding]| {
            self.is_bound() && self.class.and_then(|class| class.binding).is_some_and(|kind| kinds.contains(&kind))
        };
        match name.strip_prefix("vk::").unwrap_or_default() {
            "offset" => self.site == Site::Field,
            "aliased_pointer" => self.site != Site::Field,
            "location" | "builtin" => self.is_stage_data(),
            "index" => {
                self.is_stage_data()
                    && (stage == Stage::Pixel || stage.is_in_library())
                    && self.has_attribute("vk::location")
            }
            "binding" | "push_constant" => self.is_bound(),
            "constant_id" => self.is_bound() && self.element.numeric().is_some(),
            "counter_binding" => {
                is(&[StorageBuffer]) && self.class.is_some_and(|it| it.is_writable && it.name.contains("Structured"))
            }
            "input_attachment_index" => is(&[InputAttachment]),
            "image_format" => is(&[StorageImage, UniformTexels, StorageTexels]),
            "combinedImageSampler" => is(&[Sampler, SampledImage, UniformTexels]),
            "shader_record_ext" | "shader_record_nv" => {
                is(&[UniformBuffer])
                    && stage.is_in_library()
                    && self.variable.ty.dimensions.is_empty()
                    && !self.has_attribute("vk::binding")
            }
            _ => true,
        }
    }

    fn takes_register(&self, letter: char) -> bool {
        match self.class.map(|class| (class.binding, class.is_writable)) {
            None => true,
            Some((Some(Binding::Sampler), _)) => letter == 's',
            Some((Some(Binding::UniformBuffer), _)) => "bct".contains(letter),
            Some((_, true)) => letter == 'u',
            Some((_, false)) => letter == 't',
        }
    }
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn doubt_placement(&mut self, variable: &'a ast::Variable, site: Site) {
        let is_itself = |value: &ast::Expr| matches!(&value.kind, ast::ExprKind::Path(path) if path.as_name() == Some(&variable.name.text));
        self.doubts_if(variable.initializer.as_ref().is_some_and(is_itself), variable.name.span);
        if variable.modifiers.is_empty() && variable.attributes.is_empty() && variable.register.is_none() {
            return;
        }
        let Ok(declared) = self.element_type(&variable.ty, &[]) else { return };
        let element = self.types.innermost(declared.ty);
        let class = if let Type::Resource(resource) = element { Some(ClassId::of(resource)) } else { None };
        let is_array = !variable.ty.dimensions.is_empty() || element != declared.ty;
        let placed = Placed { variable, site, element, is_array, class };
        let slot = variable.register.and_then(|register| register.slot);
        let is_right = variable.modifiers.iter().all(|&modifier| placed.takes_modifier(modifier))
            && variable.attributes.iter().all(|it| placed.takes_attribute(&it.name.text, self.options.stage))
            && slot.is_none_or(|(letter, _)| placed.takes_register(letter));
        self.doubts_if(!is_right, variable.name.span);
    }

    pub(in crate::check) fn doubt_function(&mut self, function: &ast::Function, is_entry: bool) {
        use Modifier::*;
        let is_for_variables = |it: &Modifier| {
            [
                GroupShared,
                Uniform,
                Volatile,
                In,
                Out,
                InOut,
                Point,
                Line,
                LineAdj,
                Triangle,
                TriangleAdj,
                Vertices,
                Indices,
                Primitives,
                Payload,
            ]
            .contains(it)
        };
        self.doubts_if(function.modifiers.iter().any(is_for_variables), function.name.span());
        let (stage, mut is_after_plain) = (self.options.stage, false);
        for ast::Attribute { name, .. } in &function.attributes {
            let is_for_pixels = ["earlydepth", "vk::early", "vk::post_depth", "vk::depth_", "vk::stencil_"]
                .iter()
                .any(|start| name.text.starts_with(start));
            let own_stage = match name.text.as_str() {
                _ if is_for_pixels => Stage::Pixel,
                "WaveSize" => Stage::Compute,
                "instance" => Stage::Geometry,
                _ => stage,
            };
            // Those in double brackets come first.
            let is_late = is_after_plain && name.text.contains("::");
            is_after_plain |= !name.text.contains("::");
            self.doubts_if(is_late || is_entry && own_stage != stage && !stage.is_in_library(), name.span);
        }
    }
}
