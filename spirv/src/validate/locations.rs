//! The locations and interpolation of vertex and fragment inputs and outputs.

use rspirv::spirv::{Decoration, ExecutionModel, StorageClass};
use rustc_hash::FxHashSet;

use super::{Budget, Checked};
use crate::StageSlot;
use crate::module::{Class, Instruction, Type};

/// `spirv-val` looks no further.
const MAX_LOCATION: u32 = 4096;

/// The 32-bit components that an entry point's variables have taken, by class and blend index.
pub(super) type Taken = FxHashSet<(StorageClass, u32, u32)>;

pub(super) fn check(variable: Instruction, model: ExecutionModel, taken: &mut Taken, budget: &Budget) -> Checked {
    let module = variable.module;
    let Some((class, pointee)) = module.pointer(variable.ty) else { return Ok(()) };
    let has = |kind| module.is_decorated(variable.id, kind);
    let interpolated = matches!(
        (model, class),
        (ExecutionModel::Fragment, StorageClass::Input) | (ExecutionModel::Vertex, StorageClass::Output)
    );
    for kind in [Decoration::Flat, Decoration::NoPerspective, Decoration::Sample, Decoration::Centroid] {
        ensure!(variable, Location, interpolated || !has(kind), "a {model:?} {class:?} cannot be {kind:?}");
    }
    let exact = module.numeric_of(pointee, Class::Int).is_some() || module.ty(pointee) == Type::Float { width: 64 };
    let needs_flat = exact && interpolated && model == ExecutionModel::Fragment;
    ensure!(variable, Location, !needs_flat || has(Decoration::Flat), "an integer or double input must be Flat");
    if has(Decoration::PerVertexKHR) || super::builtins::of_variable(variable).next().is_some() {
        return Ok(());
    }
    if let Type::Struct(members) = module.ty(pointee) {
        budget.spend(members.len())?;
        let placed = (0..members.len())
            .filter(|&index| module.member_decoration(pointee, index, Decoration::Location).is_some());
        let fits = if has(Decoration::Location) {
            placed.count() == 0
        } else {
            module.is_block(pointee) && placed.count() == members.len()
        };
        ensure!(
            variable,
            Location,
            fits,
            "either a struct has a Location, or it is a block whose members all have one"
        );
    }
    let Some(parts) = module.stage_parts(variable) else { return Ok(()) };
    budget.spend(8 * parts.len())?;
    let blend_index = u32::from(module.decoration(variable.id, Decoration::Index) == Some(1));
    for part in parts {
        let Some(StageSlot::Location(location)) = part.slot else { refuse!(variable, Location, "it has no Location") };
        let end = part.component + part.count * part.width.div_ceil(32);
        ensure!(variable, Location, part.component == 0 || end <= 4, "its components run past the location");
        for component in (part.component..end).filter(|_| location < MAX_LOCATION) {
            let free = taken.insert((class, blend_index, location * 4 + component));
            ensure!(variable, Location, free, "another {class:?} has location {location} too");
        }
    }
    Ok(())
}
