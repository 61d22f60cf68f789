//! Escape analysis: which variables are reached only by plain loads and stores.
//!
//! A variable escapes when a pointer into it is made, or given to any other instruction. It then keeps its memory and
//! every access, since that instruction may read or write it.

use rspirv::spirv::{Op, StorageClass};

use crate::ir::{Access, Module, VariableId, each_instruction};

/// For each variable: whether the optimiser must leave it alone.
#[derive(PartialEq)]
pub(super) struct Escapes(Vec<bool>);

impl Escapes {
    pub fn of(module: &Module) -> Escapes {
        let visible = module.variables.values().map(|variable| {
            !matches!(variable.class, StorageClass::Function | StorageClass::Private)
                || !variable.decorations.is_empty()
        });
        let mut escapes: Vec<bool> = visible.collect();
        for &function in &module.order {
            each_instruction(&module.functions[function].body, &mut |instruction| {
                let is_plain = matches!(instruction.op, Op::Load | Op::Store);
                let escaping = instruction.accesses().filter(|access| !is_plain || access.pointer.is_some());
                escaping.filter_map(Access::variable).for_each(|variable| escapes[variable.index()] = true);
            });
        }
        Escapes(escapes)
    }

    /// The variable that `access` goes into, if that does not escape.
    pub fn confined(&self, access: &Access) -> Option<VariableId> {
        access.variable().filter(|variable| !self.0[variable.index()])
    }
}
