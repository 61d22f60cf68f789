//! What only the built-in compiler works out for itself: the capabilities and extensions that inline SPIR-V needs, and
//! that a constant belongs before the functions. A case may count on that if it uses one of our extensions, since it is
//! then for no other compiler.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::{Stage, Vulkan};
use hlslsmith_hlsl::syntax::ast::{Item, Path};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::syntax::walk::Visit;
use hlslsmith_hlsl::types::{Scalar, Shape};
use spirv::BuiltIn::{self, *};
use spirv::Op;

use super::{Signature, parameter};
use crate::expr::Value;
use crate::place::{Rights, Root, Usage, View};
use crate::range::Range;
use crate::stage::declared_builtin;
use crate::state::Generator;
use crate::types::{Num, Ty, vector_or_scalar};

const ALL: &[Stage] = &Stage::RUN;

/// Inputs that need a capability, with their components and stages. The reference has no values for most.
const SPARE_INPUTS: &[(BuiltIn, u32, &[Stage])] = &[
    (SubgroupSize, 1, ALL),
    (SubgroupLocalInvocationId, 1, ALL),
    (SubgroupEqMask, 4, ALL),
    (SubgroupLtMask, 4, ALL),
    (DeviceIndex, 1, ALL),
    (SubgroupId, 1, &[Stage::Compute]),
    (ViewIndex, 1, &[Stage::Vertex, Stage::Pixel]),
    (BaseVertex, 1, &[Stage::Vertex]),
    (DrawIndex, 1, &[Stage::Vertex]),
    (SampleId, 1, &[Stage::Pixel]),
    (PrimitiveId, 1, &[Stage::Pixel]),
    (Layer, 1, &[Stage::Pixel]),
];

struct Search(bool);

impl Visit<'_> for Search {
    fn path(&mut self, path: &Path) {
        self.0 |= path.segments.len() == 2 && matches!(path.last().name.text.as_str(), "addrof" | "type_id");
    }
}

impl Generator {
    /// `OpConstantNull`, stored through `vk::addrof` or compared with it.
    pub fn store_null(&mut self) -> Option<()> {
        let is_variable =
            |view: &View| view.handle().is_none() && !view.has_layout() && matches!(view.root, Root::Variable(_));
        let is_number = |ty: &Ty| ty.num().is_some_and(|num| num.range.contains(Range::ZERO));
        let place = self.find_in(Usage::Address, |view| is_variable(view) && view.rights == Rights::Own, is_number)?;
        let target = self.address_operand(&place);
        let null = |g: &mut Generator, ty| {
            g.instruction_call(Signature::new(Op::ConstantNull, "null", ty, Vec::new(), 0), None, Vec::new())
        };
        if self.has(Feature::SpelledPointer) && self.wants(Feature::PointerArithmetic, 60) {
            let ty = self.pointer_type(place.view.space, &place.ty);
            let (other, num) = (null(self, ty.clone()), Num::full(Scalar::Bool, Shape::Scalar));
            let expr = self.operate(
                target,
                Op::PtrEqual,
                "compare",
                Some(build::ty("bool")),
                vec![parameter(ty, "other")],
                vec![other],
            );
            let value = self.convert(Value { expr, num }, Num::uint());
            self.keep(value);
            return Some(());
        }
        let (value, parameters) = (null(self, place.ty.name()), vec![parameter(place.ty.name(), "value")]);
        let store = self.operate(target, Op::Store, "store", None, parameters, vec![value]);
        self.frame.writes |= place.view.object;
        self.commit(place, store);
        Some(())
    }

    /// The last step in building a case.
    pub fn leave_needs_implied(&mut self) {
        if self.is_to_have_error() || !(self.has(Feature::AddrOf) || self.has(Feature::TypeId)) || self.dice.chance(30)
        {
            return;
        }
        let mut search = Search(false);
        search.items(&self.module.functions);
        if !search.0 {
            return;
        }
        for item in self.module.helpers_mut() {
            if let Item::Function(function) = item {
                let is_need = |name: &str| matches!(name, "vk::ext_capability" | "vk::ext_extension");
                function.attributes.retain(|attribute| !is_need(&attribute.name.text));
            }
        }
        let (stage, has_vectors) = (self.options.stage, self.has(Feature::Vector));
        let fits = |(_, components, stages): &&(_, u32, &[Stage])| {
            stages.contains(&stage) && (has_vectors || *components == 1)
        };
        if self.has(Feature::BuiltinInput)
            && self.options.vulkan >= Vulkan::V1_1
            && let Some(&(builtin, components, _)) = self.dice.pick_from(SPARE_INPUTS.iter().filter(fits))
        {
            let ty = Num::full(Scalar::U32, vector_or_scalar(components)).into();
            self.module.globals.push(declared_builtin(builtin, &ty, "spare", true).into());
        }
    }
}
