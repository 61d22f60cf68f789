//! What the uses of each descriptor in the source demand of the module. A module's instructions cannot be traced to the
//! source's, so a demand is made only where every use makes it.

use std::collections::HashMap;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::program::{DescriptorId, Expr, ExprKind, Intrinsic, LocalId, Place, PlaceKind, Program};

use super::inline_stores::InlineStores;

#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    all: u32,
    precise_stores: u32,
    /// By a computed index, inside `NonUniformResourceIndex` or not.
    marked: u32,
    unmarked: u32,
}

impl Uses {
    pub fn holds_precise_values(self) -> bool {
        self.all > 0 && self.precise_stores == self.all
    }

    pub fn is_non_uniform(self) -> bool {
        self.marked > 0 && self.unmarked == 0
    }
}

pub(super) fn uses(program: &Program) -> HashMap<DescriptorId, Uses> {
    let mut found = HashMap::<DescriptorId, Uses>::new();
    let matters = [Feature::Precise, Feature::NonUniform].iter().any(|&feature| program.features.contains(feature));
    let inline_stores = InlineStores::of(program);
    for (function_id, function) in program.functions.iter().filter(|_| matters) {
        let is_precise = |local| function.locals[local].is_precise && !inline_stores.may_feed_local(function_id, local);
        let mut note = |expr: &Expr| match &expr.kind {
            ExprKind::Descriptor(id, index) => {
                let uses = found.entry(*id).or_default();
                uses.all += 1;
                match index.as_deref().map(unconverted) {
                    None | Some(ExprKind::Constant(_)) => {}
                    Some(ExprKind::Intrinsic(Intrinsic::NonUniform, _)) => uses.marked += 1,
                    Some(_) => uses.unmarked += 1,
                }
            }
            // A compiler does not decorate the pointers that inline SPIR-V makes.
            ExprKind::AddressOf(place) if let Some(id) = descriptor_of(place) => {
                found.entry(id).or_default().unmarked += 1
            }
            ExprKind::Assign(place, value)
                if let PlaceKind::Element { buffer, .. } = &place.kind
                    && let ExprKind::Descriptor(id, _) = buffer.kind =>
            {
                found.entry(id).or_default().precise_stores += u32::from(loaded_local(value).is_some_and(is_precise));
            }
            _ => {}
        };
        function.body.iter().for_each(|statement| statement.walk(&mut note));
    }
    found
}

fn descriptor_of(place: &Place) -> Option<DescriptorId> {
    match &place.kind {
        PlaceKind::Member(base, _) | PlaceKind::Index(base, _) => descriptor_of(base),
        PlaceKind::Constants(resource)
        | PlaceKind::Element { buffer: resource, .. }
        | PlaceKind::Texel { image: resource, .. }
            if let ExprKind::Descriptor(id, _) = resource.kind =>
        {
            Some(id)
        }
        _ => None,
    }
}

fn unconverted(expr: &Expr) -> &ExprKind {
    if let ExprKind::Convert(operand) = &expr.kind { unconverted(operand) } else { &expr.kind }
}

fn loaded_local(value: &Expr) -> Option<LocalId> {
    match unconverted(value) {
        ExprKind::Load(place) if let PlaceKind::Local(id) = place.kind => Some(id),
        _ => None,
    }
}
