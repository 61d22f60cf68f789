//! Finds out what a reduced case needs to fail, by compiling it with a plain equivalent for each of its constructs.

use hlslsmith_reducer::{self as reducer, Construct, Repaired};
use serde::{Deserialize, Serialize};

use super::case::settings;
use super::{Budget, Tally, fails_alike};
use crate::model::{EdgeList, Error, Evaluation, Failure, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;

const MOST_REPAIRS: usize = 16;
const MOST_NEIGHBOURS: usize = 6;
/// Of either, where each that fails costs a time-out.
const MOST_OF_A_HANG: usize = 3;
/// More edges than this, and the two shaders have too little in common to tell anything.
const MOST_EDGES: usize = 2_000;

/// What a repair did to a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Effect {
    /// The target gets all of the repaired shader right.
    Cures,
    /// It fails as before, though none of the construct is left.
    Persists,
    /// It fails in another way, as a case with two bugs would.
    Shifts,
    /// It could not be made, or the target cannot be judged on it.
    #[default]
    #[serde(other)]
    Unclear,
}

#[derive(Default)]
pub(crate) struct Contrast {
    pub repairs: Vec<(Construct, Effect)>,
    /// The shader of the first cure, or else another that is one telling step away and passes.
    pub passing: Option<TestCase>,
    /// For wrong code: a shader that computes the same and passes. It is that of the first cure, or else has a value in the
    /// place of an expression.
    pub control: Option<TestCase>,
    /// Those of an instrumented compiler that the case reaches and that shader does not.
    pub edges: EdgeList,
    pub tests: u32,
}

enum Answer {
    Passes(Box<Evaluation>),
    FailsAlike,
    FailsOtherwise,
    Other,
}

/// The first of the `wanted` constructs whose repair makes a `case` of any size pass, which is `known` to fail. Also counts the
/// runs of the compiler.
pub(crate) fn cure_among(
    target: &ProbedTarget,
    case: &TestCase,
    known: &Evaluation,
    wanted: &dyn Fn(&Construct) -> bool,
) -> Result<(Option<Construct>, u32), Error> {
    let tally = Tally::default();
    for repair in reducer::repairs_of(case.text(), &settings(target, case, known), wanted) {
        if let Some(Repaired { text, .. }) = repair.repaired
            && tally.counted(target.evaluate_like(&case.with_text(text), known))?.clears(known.verdict())
        {
            return Ok((Some(repair.construct), tally.runs()));
        }
    }
    Ok((None, tally.runs()))
}

/// For a `case` that has been reduced and is `known` to fail. `None` if the work was stopped.
pub(crate) fn contrast(
    target: &ProbedTarget,
    case: &TestCase,
    known: &Evaluation,
    budget: &Budget,
) -> Result<Option<Contrast>, Error> {
    let (tally, settings) = (Tally::default(), settings(target, case, known));
    let lacks_module = known.failure().is_some_and(Failure::is_unconditional);
    let ask = |text: &str| {
        let near = case.with_text(text);
        let glance = tally.counted(target.evaluate_like(&near, known))?;
        if glance.verdict().is_finding() {
            return Ok(if fails_alike(known, &glance) { Answer::FailsAlike } else { Answer::FailsOtherwise });
        }
        let whole = tally.counted(target.evaluate(&near))?;
        Ok::<_, Error>(match whole.verdict() {
            // A case of a crash or an invalid module need not be defined.
            verdict
                if whole.clears(known.verdict()) || lacks_module && whole.has_valid_module && !verdict.is_finding() =>
            {
                Answer::Passes(Box::new(whole))
            }
            verdict if verdict.is_finding() && whole.failure() != known.failure() => Answer::FailsOtherwise,
            _ => Answer::Other,
        })
    };
    let most = |usual| if known.verdict() == Verdict::Hang { MOST_OF_A_HANG } else { usual };
    let (mut contrast, mut passed) = (Contrast::default(), None);
    for (tried, repair) in reducer::repairs(case.text(), &settings).into_iter().enumerate() {
        let repaired = repair.repaired.filter(|_| tried < most(MOST_REPAIRS) && !budget.is_stopped());
        let effect = match repaired {
            Some(Repaired { text, is_whole }) => match ask(&text)? {
                Answer::Passes(evaluation) => {
                    passed.get_or_insert((text, evaluation));
                    Effect::Cures
                }
                Answer::FailsAlike if is_whole => Effect::Persists,
                Answer::FailsOtherwise => Effect::Shifts,
                _ => Effect::Unclear,
            },
            None => Effect::Unclear,
        };
        contrast.repairs.push((repair.construct, effect));
    }
    if known.verdict() == Verdict::WrongCode {
        contrast.control = passed.as_ref().map(|(text, _)| case.with_text(text.as_str()));
        let evaluated = if passed.is_none() { reducer::evaluated(case.text(), &settings) } else { Vec::new() };
        for text in evaluated.into_iter().take(MOST_NEIGHBOURS).take_while(|_| !budget.is_stopped()) {
            if let Answer::Passes(_) = ask(&text)? {
                contrast.control = Some(case.with_text(text));
                break;
            }
        }
    }
    let mut neighbours = if passed.is_none() { reducer::neighbours(case.text(), &settings) } else { Vec::new() };
    // Losing one feature points at the cause best; losing none, or many, says little.
    neighbours.sort_by_key(|neighbour| neighbour.lost.iter().count().wrapping_sub(1));
    for neighbour in neighbours.into_iter().take(most(MOST_NEIGHBOURS)).take_while(|_| !budget.is_stopped()) {
        if let Answer::Passes(evaluation) = ask(&neighbour.text)? {
            passed = Some((neighbour.text, evaluation));
            break;
        }
    }
    if let Some((text, mut evaluation)) = passed {
        if evaluation.edges.capacity() > 0 {
            let only = evaluation.edges.absorb(&tally.counted(target.evaluate(case))?.edges);
            contrast.edges = Some(only).filter(|only| only.count() <= MOST_EDGES).unwrap_or_default();
        }
        contrast.passing = Some(case.with_text(text));
    }
    Ok((!budget.is_stopped()).then_some(Contrast { tests: tally.runs(), ..contrast }))
}
