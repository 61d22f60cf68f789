//! A module that may store 8 or 16-bit numbers, but not compute with them, can only load, convert and store them.

use rspirv::spirv::{Capability, Op};

use super::Checked;
use crate::module::{Holds, Id, Module, Type};

/// Each kind of narrow number, and the capability to compute with it.
pub(super) const COMPUTING: [(Holds, Capability); 3] =
    [(Holds::Int8, Capability::Int8), (Holds::Int16, Capability::Int16), (Holds::Float16, Capability::Float16)];

pub(super) fn check(module: &Module) -> Checked {
    for (held, capability) in COMPUTING {
        let stored_only = |ty: Id| module.holds(ty, held);
        if module.has(capability) || !module.globals().any(|each| stored_only(each.id)) {
            continue;
        }
        for at in
            module.instructions().filter(|each| !each.op.is_annotation() && each.op != Op::Name && !each.is_note())
        {
            let aggregate = matches!(module.ty(at.ty), Type::Struct(_) | Type::Array { .. });
            let makes = match at.op {
                Op::Load => aggregate,
                Op::Undef | Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle => {
                    true
                }
                op => op.is_constant(),
            };
            let moves = matches!(at.op, Op::Store | Op::CopyObject | Op::FConvert | Op::UConvert | Op::SConvert);
            let computes = !moves && at.ids().any(|(_, id)| stored_only(module.type_of(id)));
            ensure!(
                at,
                Capability,
                !(computes || makes && stored_only(at.ty)),
                "it needs the capability {capability:?}"
            );
        }
    }
    Ok(())
}
