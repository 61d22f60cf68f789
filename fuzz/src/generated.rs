//! Bytes for the generator. `hlslsmith check` and `reduce` turn an artifact into the same case.

use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use hlslsmith_harness::campaign::{self, artifact};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model;
use hlslsmith_harness::model::Edges;
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::inert;
use hlslsmith_harness::triage::Signature;

/// A target, opened once for the process.
pub struct Bench {
    config: Config,
    target: ProbedTarget,
    generator: campaign::Generated,
}

impl Bench {
    fn open(spec: &str, counts_edges: bool) -> Bench {
        let open = || {
            let config = Config::load(None)?;
            let target = ProbedTarget::open(spec, &config, &Settings { counts_edges, ..Settings::default() })?;
            if counts_edges && target.edge_maps()?.is_none() {
                eprintln!(
                    "warning: only hlslsmith's own code guides the fuzzer, since {}",
                    target.evaluator.why_no_edges()
                );
            }
            Ok(Bench { generator: artifact::generator(&target)?, config, target })
        };
        open().unwrap_or_else(give_up)
    }
}

/// Ends the run for a reason that is no bug.
fn give_up<T>(error: model::Error) -> T {
    eprintln!("error: {error}");
    std::process::exit(2)
}

/// The compiler that a fuzz target tests.
pub trait Tested: Sync {
    fn bench() -> &'static Bench;
}

pub struct Builtin;

impl Tested for Builtin {
    fn bench() -> &'static Bench {
        static BENCH: LazyLock<Bench> = LazyLock::new(|| Bench::open("builtin", false));
        &BENCH
    }
}

/// The compiler that `HLSLSMITH_TARGET` names.
pub struct External;

impl Tested for External {
    fn bench() -> &'static Bench {
        static BENCH: LazyLock<Bench> = LazyLock::new(|| {
            Bench::open(
                &std::env::var("HLSLSMITH_TARGET").unwrap_or_else(|_| {
                    eprintln!("warning: HLSLSMITH_TARGET is not set, so the built-in compiler is tested");
                    "builtin".into()
                }),
                true,
            )
        });
        &BENCH
    }
}

pub struct Generated<'a, T>(pub(crate) &'a [u8], PhantomData<T>);

impl<T: Tested> Generated<'_, T> {
    pub(crate) fn text(&self) -> String {
        T::bench().generator.case_from_bytes(self.0)
    }

    /// The case is defined, and shows no bug but those that `hlslsmith.toml` lists. Gives the edges that it reaches
    /// in an outside compiler.
    pub fn must_pass(&self) -> Edges {
        let Bench { config, target, .. } = T::bench();
        let evaluation = target.evaluate(&TestCase::new("case.hlsl", self.text())).unwrap_or_else(give_up);
        let (verdict, signature) = (evaluation.verdict(), Signature::of(&evaluation));
        let is_known = config.known_bug(target.name(), target.kind(), verdict, &signature.spellings()).is_some();
        let is_bug = verdict.faults_the_case() || verdict.is_finding() && !is_known;
        assert!(!is_bug, "{verdict} on {}: {}\n{}", target.name(), signature.text, inert(&evaluation.detail));
        evaluation.edges
    }
}

impl<'a, T> Arbitrary<'a> for Generated<'a, T> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Generated(crate::rest(input)?, PhantomData))
    }
}

impl<T: Tested> fmt::Debug for Generated<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::run(|| self.text()))
    }
}
