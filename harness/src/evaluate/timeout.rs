//! How long a compiler is given.

use std::sync::Mutex;
use std::time::Duration;

use crate::system::lock;

/// The limit until the compiler's usual speed is known.
const DEFAULT: Duration = Duration::from_secs(10);
/// The least that a second try gets. An optimiser can take 300 times its usual time on one shader, and still end.
const LEAST_SECOND_TRY: Duration = Duration::from_secs(20);
const SHORTEST: Duration = Duration::from_secs(2);
/// The limit, in usual compile times.
const MARGIN: u32 = 20;
/// A second try, in first limits.
const SECOND_TRY: u32 = 3;
const REDUCTION_DIVISOR: u32 = 4;
/// The size of shader that the usual speed holds for. A larger one gets more time in proportion.
const USUAL_BYTES: usize = 16 << 10;

pub(super) struct AdaptiveTimeout {
    chosen: Option<Duration>,
    /// How many runs have ended by themselves, and their total time.
    seen: Mutex<(u32, Duration)>,
}

impl AdaptiveTimeout {
    pub fn new(chosen: Option<Duration>) -> Self {
        AdaptiveTimeout { chosen, seen: Mutex::default() }
    }

    pub fn record(&self, time: Duration) {
        let mut seen = lock(&self.seen);
        // Halving both keeps the mean, and lets it follow a machine whose load changes.
        let (count, total) = if seen.0 >= 64 { (seen.0 / 2, seen.1 / 2) } else { *seen };
        *seen = (count + 1, total + time);
    }

    pub fn usual(&self) -> Option<Duration> {
        let (count, total) = *lock(&self.seen);
        (count >= 4).then(|| total / count)
    }

    pub fn limit(&self, source: &str) -> Duration {
        let usual = self.usual().map_or(DEFAULT, |usual| (usual * MARGIN).max(SHORTEST));
        self.chosen.unwrap_or(usual * (1 + source.len() / USUAL_BYTES).min(30) as u32)
    }

    /// Enough to see that a smaller shader still hangs. The last one is confirmed like any other.
    pub fn shorter(&self, limit: Duration) -> Duration {
        if self.chosen.is_some() { limit } else { limit / REDUCTION_DIVISOR }
    }

    /// A time-out is a hang only if it repeats within this.
    pub fn longer(&self, limit: Duration) -> Duration {
        limit.saturating_mul(SECOND_TRY).max(if self.chosen.is_some() { Duration::ZERO } else { LEAST_SECOND_TRY })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_follows_the_usual_speed_unless_the_user_chose_one() {
        let after = |chosen, millis| {
            let timeout = AdaptiveTimeout::new(chosen);
            (0..200).for_each(|_| timeout.record(Duration::from_millis(millis)));
            timeout.limit("")
        };
        assert_eq!(AdaptiveTimeout::new(None).limit(""), DEFAULT);
        assert_eq!(after(None, 5), SHORTEST);
        assert_eq!(after(None, 2000), Duration::from_secs(40));
        assert_eq!(after(Some(Duration::from_secs(1)), 2000), Duration::from_secs(1));
    }
}
