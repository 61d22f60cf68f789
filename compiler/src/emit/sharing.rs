//! Which Function variables each function takes as parameters.
//!
//! A function that names a variable of one of its callers, directly or through its callees, is passed that variable.
//! A whole variable is the one kind of pointer that SPIR-V always lets a call pass.

use std::collections::BTreeSet;

use rspirv::spirv::StorageClass;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{FunctionId, Module, VariableId, each_instruction};

pub(super) struct Sharing(FxHashMap<FunctionId, BTreeSet<VariableId>>);

impl Sharing {
    pub fn of(module: &Module) -> Sharing {
        if let [only] = module.order[..] {
            return Sharing([(only, BTreeSet::new())].into_iter().collect());
        }
        let mut wanted: FxHashMap<FunctionId, BTreeSet<VariableId>> = FxHashMap::default();
        let mut callers = Vec::new();
        for &function in &module.order {
            let owned: FxHashSet<VariableId> = module.functions[function].owned.iter().copied().collect();
            let is_foreign = |variable: &VariableId| {
                module.variables[*variable].class == StorageClass::Function && !owned.contains(variable)
            };
            let (mut foreign, mut callees) = (BTreeSet::new(), BTreeSet::new());
            each_instruction(&module.functions[function].body, &mut |instruction| {
                foreign.extend(instruction.accesses().filter_map(|access| access.variable()).filter(is_foreign));
                callees.extend(instruction.callee());
            });
            foreign.extend(callees.iter().flat_map(|callee| &wanted[callee]).copied().filter(is_foreign));
            wanted.insert(function, foreign);
            callers.push((function, owned, callees));
        }
        // A case of a handle's switch may name a variable that no caller has. That case never runs, and gets a dummy.
        let mut passed: FxHashMap<FunctionId, BTreeSet<VariableId>> = FxHashMap::default();
        for (function, mut visible, callees) in callers.into_iter().rev() {
            visible.extend(passed.entry(function).or_default().iter());
            for callee in callees {
                passed.entry(callee).or_default().extend(wanted[&callee].iter().filter(|each| visible.contains(each)));
            }
        }
        Sharing(passed)
    }

    /// These follow the function's own parameters.
    pub fn passed_to(&self, function: FunctionId) -> Vec<VariableId> {
        self.0[&function].iter().copied().collect()
    }
}
