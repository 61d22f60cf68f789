//! Decides whether a result depends on the order of threads.
//!
//! Races are found in any one order, so only atomics can make two orders differ, and only those that do not commute or
//! whose old values are used. Where threads contend for such an atomic, the case runs again in other orders. So
//! it does after a race that its header allows.

use hlslsmith_hlsl::source::Span;

use crate::machine::{Finished, Order, Plan, execute};
use crate::{Avoided, Gap, Observations, Outcome, Promise, Stop, Undefined};

/// How many orders follow the first at least, and at most.
const FEWEST: usize = 3;
const MOST: usize = 128;
/// The steps that the orders past the fewest may take together.
const BUDGET: u64 = 2_000_000;

pub fn run(plan: Plan, observations: &mut Observations) -> Result<Outcome, Stop> {
    let Finished { mut outcome, contended, race } = execute(plan, Order::From(0), observations)?;
    let (avoided, span) = match (&race, contended) {
        (Some(race), _) => (Avoided::AllowedRace, race.diagnostic.span),
        (None, Some(atomic)) => (Avoided::ContendedAtomics, atomic),
        (None, None) => return Ok(outcome),
    };
    let size: u32 = plan.case.program.entry.threads.iter().product();
    let widest = plan.case.header.groups().iter().product::<u32>().max(size);
    // Each thread gets to be first, and its neighbour to be last.
    let varied = (1..widest.max(8)).flat_map(|turn| [Order::Random(turn.into()), Order::From(turn)]);
    let count = ((BUDGET / outcome.steps.max(1)) as usize).clamp(FEWEST, MOST);
    for order in [Order::Backward, Order::Lockstep].into_iter().chain(varied).take(count) {
        let Finished { outcome: other, race: later, .. } = execute(plan, order, observations)?;
        compare(plan, &mut outcome, &other, span).map_err(|stop| race.clone().or(later).unwrap_or(stop))?;
        let news: Vec<_> = other.avoided.into_iter().filter(|&(kind, _)| !outcome.has(kind)).collect();
        outcome.avoided.extend(news);
    }
    outcome.avoided.push((avoided, span));
    Ok(outcome)
}

/// Leaves out of `first` what `second` leaves out, and under `allow undefined` what they differ in.
fn compare(plan: Plan, first: &mut Outcome, second: &Outcome, atomic: Span) -> Result<(), Stop> {
    let types = &plan.case.program.types;
    for (object, (own, others)) in plan.case.objects.iter().zip(first.objects.iter_mut().zip(&second.objects)) {
        for (at, ((a, b), stored)) in own.iter_mut().zip(others).zip(object.stored(types)).enumerate() {
            let differs = a.meaningful != b.meaningful || !a.accepts(stored, b.bits);
            if a.promise == Promise::Nobody || !differs && b.promise != Promise::Nobody {
                continue;
            } else if b.promise != Promise::Nobody && !plan.case.header.allows_undefined {
                let [a, b] = [a.bits, b.bits].map(|bits| object.show(types, at, bits));
                let place = object.place(types, at);
                let detail = format!("`{place}` ends as {a} or as {b}, depending on which thread's atomic comes first");
                return Err(Stop::new(Undefined::ThreadOrder, atomic, detail));
            }
            a.promise = Promise::Nobody;
            let coverage = &mut first.coverage;
            (coverage.compared, coverage.uncompared) = (coverage.compared.saturating_sub(1), coverage.uncompared + 1);
            coverage.gap.get_or_insert((Gap::Undefined(Undefined::ThreadOrder), atomic));
        }
    }
    Ok(())
}
