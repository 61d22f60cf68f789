//! What the variables are known to hold at one point of a function.

use rustc_hash::FxHashMap;

use crate::ir::{Indices, Value, Values, VariableId};

/// Facts kept for one variable. The bound keeps a long run of stores into one array from taking quadratic time.
const MOST_FACTS: usize = 64;

/// Holes kept for one fact, for the same reason.
const MOST_HOLES: usize = 16;

/// The part of a variable at `indices` holds `value`, but for the parts of it that were stored to since.
struct Fact {
    indices: Indices,
    value: Value,
    holes: Vec<Indices>,
    /// The block that it was learned in. Outside that it may not hold, and `value` may not be visible.
    depth: usize,
}

#[derive(Default)]
pub(super) struct Memory {
    facts: FxHashMap<VariableId, Vec<Fact>>,
    /// For each open block, the variables that something was learned about in it.
    scopes: Vec<Vec<VariableId>>,
}

impl Memory {
    pub fn enter(&mut self) {
        self.scopes.push(Vec::new());
    }

    /// Forgets what was learned since [`Self::enter`]. What was forgotten since stays forgotten.
    pub fn leave(&mut self) {
        let depth = self.scopes.len();
        for variable in self.scopes.pop().unwrap_or_default() {
            self.facts.entry(variable).or_default().retain(|fact| fact.depth < depth);
        }
    }

    pub fn learn(&mut self, variable: VariableId, indices: &[Value], value: Value) {
        let facts = self.facts.entry(variable).or_default();
        if facts.len() == MOST_FACTS {
            facts.remove(0);
        }
        facts.push(Fact { indices: indices.into(), value, holes: Vec::new(), depth: self.scopes.len() });
        self.scopes.last_mut().into_iter().for_each(|scope| scope.push(variable));
    }

    /// Forgets all that a store at `indices` may change.
    pub fn overwrite(&mut self, variable: VariableId, indices: &[Value], values: &Values) {
        self.facts.entry(variable).or_default().retain_mut(|fact| {
            if are_apart(&fact.indices, indices, values) {
                return true;
            }
            fact.holes.push(indices.into());
            indices.len() > fact.indices.len() && fact.holes.len() <= MOST_HOLES
        });
    }

    /// The smallest known value that holds the part at `indices`, and the indices that lead from it to that part.
    pub fn recall<'a>(
        &self,
        variable: VariableId,
        indices: &'a [Value],
        values: &Values,
    ) -> Option<(Value, &'a [Value])> {
        let intact = |fact: &&Fact| fact.holes.iter().all(|hole| are_apart(hole, indices, values));
        let around = self.facts.get(&variable)?.iter().filter(intact);
        let around = around.filter_map(|fact| Some((fact.value, indices.strip_prefix(&fact.indices[..])?)));
        around.min_by_key(|(_, rest)| rest.len())
    }
}

/// Whether two chains into one variable cannot overlap. Only two different constants are sure to differ.
fn are_apart(left: &[Value], right: &[Value], values: &Values) -> bool {
    left.iter().zip(right).any(|(&a, &b)| values.bits(a).zip(values.bits(b)).is_some_and(|(a, b)| a != b))
}
