//! What the variables are known to hold at one point of a function.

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

pub(super) struct Memory {
    /// By variable.
    facts: Vec<Vec<Fact>>,
    /// The variables that something was learned about in the open blocks, and where those of each block start.
    learned: Vec<VariableId>,
    scopes: Vec<usize>,
}

impl Memory {
    pub fn new(variables: usize) -> Memory {
        let facts = std::iter::repeat_with(Vec::new).take(variables).collect();
        Memory { facts, learned: Vec::with_capacity(4 * variables), scopes: Vec::new() }
    }

    pub fn enter(&mut self) {
        self.scopes.push(self.learned.len());
    }

    /// Forgets what was learned since [`Self::enter`]. What was forgotten since stays forgotten.
    pub fn leave(&mut self) {
        let depth = self.scopes.len();
        for variable in self.learned.drain(self.scopes.pop().unwrap_or(0)..) {
            self.facts[variable.index()].retain(|fact| fact.depth < depth);
        }
    }

    pub fn learn(&mut self, variable: VariableId, indices: &[Value], value: Value) {
        let facts = &mut self.facts[variable.index()];
        if facts.len() == MOST_FACTS {
            facts.remove(0);
        }
        facts.push(Fact { indices: Indices::from_slice(indices), value, holes: Vec::new(), depth: self.scopes.len() });
        self.learned.push(variable);
    }

    /// Forgets all that a store at `indices` may change.
    pub fn overwrite(&mut self, variable: VariableId, indices: &[Value], values: &Values) {
        self.facts[variable.index()].retain_mut(|fact| {
            if are_apart(&fact.indices, indices, values) {
                return true;
            }
            let is_kept = indices.len() > fact.indices.len() && fact.holes.len() < MOST_HOLES;
            fact.holes.extend(is_kept.then(|| Indices::from_slice(indices)));
            is_kept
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
        let around = self.facts[variable.index()].iter().filter(intact);
        let around = around.filter_map(|fact| Some((fact.value, indices.strip_prefix(&fact.indices[..])?)));
        around.min_by_key(|(_, rest)| rest.len())
    }
}

/// Whether two chains into one variable cannot overlap. Only two different constants are sure to differ.
fn are_apart(left: &[Value], right: &[Value], values: &Values) -> bool {
    left.iter().zip(right).any(|(&a, &b)| values.bits(a).zip(values.bits(b)).is_some_and(|(a, b)| a != b))
}
