//! Where choices come from.
//!
//! A case is a tree of decisions: declarations, statements, the statements inside those. Each node rolls its own
//! [`Dice`], seeded by its position in the tree and by one word of the input. So a changed byte rerolls the few nodes
//! that read it, and no node's appetite for randomness disturbs another.

use hlslsmith_hlsl::features::Feature;

/// The input opens with one byte for each feature. The words for the nodes follow.
const SWARM_BYTES: usize = Feature::COUNT.next_multiple_of(4);
const WORDS: usize = 220;
/// How many random bytes a campaign should give [`crate::generate`]. Missing ones count as zeros; further ones are left.
pub const INPUT_BYTES: usize = SWARM_BYTES + 4 * WORDS;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// The input, padded with zeros.
pub struct Entropy {
    bytes: [u8; INPUT_BYTES],
    /// Another attempt gives other dice.
    attempt: u64,
}

impl Entropy {
    pub fn new(bytes: &[u8], attempt: u64) -> Entropy {
        Entropy { bytes: std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)), attempt }
    }

    /// From 0 to just under 1. A zero byte is near 1, which leaves the feature out.
    pub fn roll_for(&self, feature: Feature) -> f32 {
        f32::from(!self.bytes[feature as usize]) / 256.0
    }

    pub fn root(&self) -> Dice {
        self.dice(self.attempt)
    }

    pub fn next_child(&self, parent: &mut Dice) -> Dice {
        parent.children += 1;
        self.dice(mix(parent.node.wrapping_add(parent.children.wrapping_mul(GOLDEN_RATIO))))
    }

    fn dice(&self, node: u64) -> Dice {
        let at = SWARM_BYTES + 4 * (node % WORDS as u64) as usize;
        let word = u32::from_le_bytes(std::array::from_fn(|byte| self.bytes[at + byte]));
        Dice { node, children: 0, state: mix(node ^ u64::from(word)) }
    }
}

/// The finaliser of SplitMix64.
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub struct Dice {
    node: u64,
    children: u64,
    state: u64,
}

impl Dice {
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GOLDEN_RATIO);
        mix(self.state)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (((self.bits() >> 32) * u64::from(limit)) >> 32) as u32
    }

    /// Both ends are included.
    pub fn between(&mut self, least: u32, most: u32) -> u32 {
        least + self.below(most - least + 1)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of a list that is not empty.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    pub fn pick_from<T>(&mut self, choices: impl Iterator<Item = T> + Clone) -> Option<T> {
        let position = self.below(choices.clone().count() as u32);
        choices.into_iter().nth(position as usize)
    }

    /// A position, as likely as its weight. None if all are zero.
    pub fn weighted(&mut self, weights: &[u32]) -> Option<usize> {
        let mut roll = self.below(weights.iter().sum());
        weights.iter().position(|&weight| roll.checked_sub(weight).map(|rest| roll = rest).is_none())
    }
}
