//! One machine's share of a campaign.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Shard *I* of *N* takes the cases whose number leaves *I* when divided by *N*. It is written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    /// Greater than `index`.
    count: u32,
}

impl Default for Shard {
    fn default() -> Self {
        Shard { index: 0, count: 1 }
    }
}

impl Shard {
    pub(crate) fn index(self) -> u64 {
        self.index.into()
    }

    pub(crate) fn count(self) -> u64 {
        self.count.into()
    }

    pub(crate) fn has(self, number: u64) -> bool {
        number % self.count() == self.index()
    }

    /// The shard's first case that is not before `number`.
    pub(crate) fn first_from(self, number: u64) -> u64 {
        number.saturating_add((self.index() + self.count() - number % self.count()) % self.count())
    }

    pub(crate) fn numbers(self, range: Range<u64>) -> impl Iterator<Item = u64> {
        (self.first_from(range.start)..range.end).step_by(self.count as usize)
    }

    /// How many of the first `limit` cases are the shard's.
    pub(crate) fn share_of(self, limit: u64) -> u64 {
        limit.saturating_sub(self.index()).div_ceil(self.count())
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        match text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?))) {
            Some((index, count)) if index < count => Ok(Shard { index, count }),
            Some((_, 0)) | None => Err("expected I/N with N at least 1, such as 0/8".into()),
            Some((_, count)) => Err(format!("shards count from 0, so the last is {}/{count}", count - 1)),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Shard, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> String {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn shards_split_the_cases_wherever_they_resume(count in 1..9u32, pause in 0..30u64, rest in 0..30u64) {
            let limit = pause + rest;
            let mut all = Vec::new();
            for shard in (0..count).map(|index| format!("{index}/{count}").parse::<Shard>().unwrap()) {
                let numbers: Vec<u64> = shard.numbers(0..pause).chain(shard.numbers(pause..limit)).collect();
                prop_assert_eq!(numbers.len() as u64, shard.share_of(limit));
                prop_assert!(numbers.iter().all(|&number| shard.has(number)));
                all.extend(numbers);
            }
            all.sort();
            prop_assert_eq!(all, Vec::from_iter(0..limit));
        }
    }
}
