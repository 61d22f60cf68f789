//! Makes up inputs for a shader whose header gives none.
//!
//! Each set is a header with `allow undefined`, so an invocation that our numbers lead astray is left out. Buffers and
//! images grow until they hold what the shader reaches for. The same shader always gets the same sets.

mod values;

use hlslsmith_hlsl::case::{Case, Extent, Header, Home, Line, Value};
use hlslsmith_hlsl::program::Count;
use hlslsmith_interpreter::{self as interpreter, Limits, Outcome, Stop, StopKind};
use values::Set;

use super::Trial;

/// Besides the set of zeros.
pub const USUAL_RUNS: u32 = 8;
/// Sets are drawn until there are enough that compare something, but at most so many for each.
const TRIES: u32 = 3;
const MOST_GROWTHS: usize = 6;
/// In one object. An index beyond is taken to come from our numbers.
const MOST_SCALARS: usize = 1 << 17;
const MOST_RESOURCES: u32 = 256;
/// The reference's steps for all the sets that are not kept.
const WASTED_STEPS: u64 = 60_000_000;
const MOST_STEPS: u64 = 20_000_000;

fn size_line(name: &str, numbers: Vec<u32>) -> Line {
    Line::new(name, numbers.into_iter().map(|number| Value::Integer(number.into())).collect())
}

/// The set of zeros and `runs` random ones, as far as they can be run. Fails with the last stop if none can.
pub(super) fn trials(case: &Case, runs: u32) -> Result<Vec<Trial>, Stop> {
    let (mut kept, mut spare, mut wasted) = (Vec::new(), None, 0);
    for set in (0..=runs.saturating_mul(TRIES)).map(Set) {
        match trial(case, set) {
            Ok(trial) if trial.is_telling() || set.0 == 0 => kept.push(trial),
            Ok(trial) => (wasted, spare) = (wasted + trial.expected.steps, Some(Ok(trial))),
            Err(stop) => (wasted, spare) = (wasted + MOST_STEPS, spare.filter(Result::is_ok).or(Some(Err(stop)))),
        }
        if kept.len() > runs as usize || wasted > WASTED_STEPS {
            break;
        }
    }
    if kept.is_empty() { spare.into_iter().collect() } else { Ok(kept) }
}

/// Undefined behaviour that is the shader's own: it takes nothing but writable buffers, and stops at one place on every set.
pub(super) fn inevitable_stop(trials: &[Trial]) -> Option<Stop> {
    trials.first()?.case.objects.iter().all(|object| object.writable).then_some(())?;
    let mut stops = trials.iter().map(|trial| {
        let mut case = trial.case.clone();
        case.header.allows_undefined = false;
        interpreter::run(&case).err().filter(|stop| matches!(stop.kind, StopKind::Undefined(_)))
    });
    let first = stops.next()??;
    stops
        .all(|stop| stop.is_some_and(|stop| (stop.kind, stop.diagnostic.span) == (first.kind, first.diagnostic.span)))
        .then_some(first)
}

fn trial(original: &Case, set: Set) -> Result<Trial, Stop> {
    let (mut case, mut frame, mut last) = (original.clone(), set.settings(original), None);
    for _ in 0..MOST_GROWTHS {
        let is_set = case.set_header(frame.clone()).and_then(|()| case.set_header(set.fill(&case)));
        let run = is_set.map_err(|error| Stop { kind: StopKind::MemoryLimit, diagnostic: Box::new(error) });
        let expected = match run
            .and_then(|()| interpreter::run_within(&case, Limits { steps: MOST_STEPS, ..Limits::default() }))
        {
            Ok(expected) => expected,
            Err(stop) => return last.ok_or(stop),
        };
        let has_grown = grow(&mut frame, &case, &expected);
        last = Some(Trial { case: case.clone(), expected });
        if !has_grown {
            break;
        }
    }
    Ok(last.expect("there was a round"))
}

/// Says whether anything grew.
fn grow(frame: &mut Header, case: &Case, outcome: &Outcome) -> bool {
    let before = frame.clone();
    for (object, used) in case.objects.iter().zip(&outcome.uses) {
        let Home::Descriptor(id, _) = object.home else { continue };
        let descriptor = &case.program.descriptors[id];
        if descriptor.count == Count::Unbounded && (1..MOST_RESOURCES).contains(&used.array_overrun) {
            frame.inputs.push(Line::new(format!("{}[{}]", descriptor.name, used.array_overrun), Vec::new()));
        }
        let reach = |axis: usize, side: u32| {
            if used.overrun[axis] == 0 { side } else { (used.overrun[axis] + 1).next_power_of_two() }
        };
        let (extent, numbers) = match object.extent {
            Extent::Elements(count) => (Extent::Elements(reach(0, count)), vec![reach(0, count)]),
            Extent::Texels(mut grid) if !grid.shape.is_cube() => {
                grid.sides = [0, 1, 2].map(|axis| reach(axis, grid.sides[axis]));
                (Extent::Texels(grid), grid.numbers())
            }
            _ => continue,
        };
        let scalars = extent.count().saturating_mul(case.program.types.stored_scalars(object.ty) as usize);
        if extent != object.extent && scalars <= MOST_SCALARS {
            frame.sizes.retain(|line| line.name != object.name);
            frame.sizes.push(size_line(&object.name, numbers));
        }
    }
    *frame != before
}

/// The header of `trial`, without the lines and the trailing values that it `fails` without.
pub(crate) fn shortest(trial: &Trial, fails: impl Fn(&Trial) -> bool) -> Header {
    let (mut best, mut steps) = (trial.case.header.clone(), 0);
    let mut attempt = |best: &mut Header, change: &dyn Fn(&mut Header)| {
        let (mut header, mut case) = (best.clone(), trial.case.clone());
        change(&mut header);
        steps += trial.expected.steps + 10_000;
        let is_kept = steps < WASTED_STEPS
            && header != *best
            && case.set_header(header.clone()).is_ok()
            && interpreter::run(&case).is_ok_and(|expected| fails(&Trial { case, expected }));
        if is_kept {
            *best = header;
        }
        is_kept
    };
    attempt(&mut best, &|header| header.dispatch = None);
    attempt(&mut best, &|header| header.wave = None);
    for at in (0..best.samplers.len()).rev() {
        attempt(&mut best, &|header| drop(header.samplers.remove(at)));
    }
    for list in (0..best.lists().len()).rev() {
        for at in (0..best.lists()[list].1.len()).rev() {
            let halve = |header: &mut Header| {
                let values = &mut header.lists_mut()[list][at].values;
                values.truncate(values.len().div_ceil(2));
            };
            if !attempt(&mut best, &|header| drop(header.lists_mut()[list].remove(at))) {
                while attempt(&mut best, &halve) {}
            }
        }
    }
    attempt(&mut best, &|header| header.allows_undefined = false);
    best
}
