//! HLSL in, result out. Each kind of undefined behaviour stands beside its nearest defined neighbour.

mod calls;
mod intervals;
mod limits;
mod memory;
mod numbers;
mod observer;
mod pointers;
mod threads;
mod waves;

use hlslsmith_hlsl::case::{self, Case, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_interpreter::{Avoided, Outcome, Stop, StopKind, run};

/// `n[i]` is `i`, which the front end cannot know.
const PRELUDE: &str = "// hlslsmith: input n = [0, 1, 2, 3, 4, 5, 6, 7]
RWStructuredBuffer<int> r; StructuredBuffer<int> n;
";

fn load(source: &str) -> Case {
    let loaded = case::load(Sources::new("case.hlsl", source), &Options::default());
    loaded.well_formed().unwrap_or_else(|error| panic!("{error}"))
}

/// A shader with the results `r`, the inputs `n` and the thread's index `t`.
struct Shader(String);

fn shader(items: &str, body: &str) -> Shader {
    group(1, items, body)
}

fn body(body: &str) -> Shader {
    shader("", body)
}

fn group(threads: u32, items: &str, body: &str) -> Shader {
    let main = format!("[numthreads({threads}, 1, 1)] void main(uint t : SV_GroupIndex, uint g : SV_GroupID)");
    Shader(format!("{PRELUDE}{items}\n{main} {{\n{body}\n}}\n"))
}

impl Shader {
    #[track_caller]
    fn outcome(&self, results: &[i32]) -> Outcome {
        let case = load(&self.0);
        let outcome = match run(&case) {
            Ok(outcome) => outcome,
            Err(stop) => panic!("{}", stop.diagnostic.render(&case.sources, false)),
        };
        let got: Vec<i32> = outcome.objects[0].iter().map(|scalar| scalar.bits as i32).take(results.len()).collect();
        assert_eq!((got.as_slice(), outcome.contradiction(&case)), (results, None), "{}", self.0);
        outcome
    }

    /// It is defined, avoids nothing, meets its `expect` lines, and `r` starts with `results`.
    #[track_caller]
    fn gives(&self, results: &[i32]) {
        assert_eq!(self.outcome(results).avoided, [], "{}", self.0);
    }

    #[track_caller]
    fn gives_by(&self, avoided: Avoided, results: &[i32]) {
        let kinds: Vec<_> = self.outcome(results).avoided.iter().map(|&(kind, _)| kind).collect();
        assert_eq!(kinds, [avoided], "{}", self.0);
    }

    /// It stops for this reason, at source text that contains `at`.
    #[track_caller]
    fn stops(&self, kind: impl Into<StopKind>, at: &str) -> Stop {
        let case = load(&self.0);
        let Err(stop) = run(&case) else { panic!("it runs to its end:\n{}", self.0) };
        let shown = stop.diagnostic.render(&case.sources, false);
        assert_eq!(stop.kind, kind.into(), "{shown}");
        assert!(case.sources.slice(stop.diagnostic.span).contains(at), "{shown}");
        stop
    }
}

#[test]
fn the_corpus_meets_its_expectations() {
    let mut checked = 0;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "hlsl") {
            continue;
        }
        let case = match case::load(Sources::read(&path).unwrap(), &Options::default()) {
            Loaded::IllFormed(_) => continue,
            loaded => loaded.well_formed().unwrap_or_else(|error| panic!("{error}")),
        };
        let outcome = run(&case).unwrap_or_else(|stop| panic!("{}", stop.diagnostic.render(&case.sources, false)));
        assert_eq!(outcome.contradiction(&case), None, "{}", path.display());
        checked += 1;
    }
    assert!(checked >= 20, "only {checked} cases ran");
}

#[test]
fn a_contradiction_names_the_place() {
    let case = load(
        "// hlslsmith: expect sink = [0, 0, 0, 0, 0, 0, 0, 0, 0, 7]
        struct S { uint a; int2 b[2]; }; RWStructuredBuffer<S> sink;
        [numthreads(1, 1, 1)] void main() { sink[1].b[1].y = -2; }",
    );
    let mismatch = run(&case).unwrap().contradiction(&case).unwrap();
    assert_eq!(mismatch.to_string(), "sink[1].b[1].y: expected 7, got -2");
}
