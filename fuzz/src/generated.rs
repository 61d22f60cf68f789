//! Bytes for the generator. `hlslsmith check` and `reduce` turn an artifact into the same case.

use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use hlslsmith_harness::campaign::{Recipe, artifact};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::judge::{Judge, JudgeError, Settings, Subject};

/// A target, opened once for the process.
pub struct Bench {
    config: Config,
    judge: Judge,
    recipe: Recipe,
}

impl Bench {
    fn open(spec: &str) -> Bench {
        let open = || {
            let config = Config::load(None)?;
            let judge = Judge::open(spec, &config, &Settings::default())?;
            Ok(Bench { recipe: artifact::recipe(&judge)?, config, judge })
        };
        open().unwrap_or_else(give_up)
    }
}

/// Ends the run for a reason that is no bug.
fn give_up<T>(error: JudgeError) -> T {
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
        static BENCH: LazyLock<Bench> = LazyLock::new(|| Bench::open("builtin"));
        &BENCH
    }
}

/// The compiler that `HLSLSMITH_TARGET` names.
pub struct External;

impl Tested for External {
    fn bench() -> &'static Bench {
        static BENCH: LazyLock<Bench> = LazyLock::new(|| {
            Bench::open(&std::env::var("HLSLSMITH_TARGET").unwrap_or_else(|_| {
                eprintln!("warning: HLSLSMITH_TARGET is not set, so the built-in compiler is tested");
                "builtin".into()
            }))
        });
        &BENCH
    }
}

pub struct Generated<'a, T>(pub(crate) &'a [u8], PhantomData<T>);

impl<T: Tested> Generated<'_, T> {
    pub(crate) fn text(&self) -> String {
        T::bench().recipe.case_from_bytes(self.0)
    }

    /// The case is defined, and shows no bug but those that `hlslsmith.toml` lists.
    pub fn must_pass(&self) {
        let Bench { config, judge, .. } = T::bench();
        let judgement = judge.judge(&Subject::new("case.hlsl", self.text())).unwrap_or_else(give_up);
        let (verdict, signature) = (judgement.verdict, &judgement.signature);
        let is_known = config.known_bug(judge.name(), judge.kind(), verdict, signature).is_some();
        let is_bug = verdict.faults_the_case() || verdict.is_finding() && !is_known;
        assert!(!is_bug, "{verdict} on {}: {signature}\n{}", judge.name(), judgement.detail);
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
