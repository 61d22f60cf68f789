//! How a compiler's HLSL differs from ours. A dialect holds what a compiler *defines* otherwise or *documents* as a
//! limit, never its bugs; what it merely lacks is found by probes.

mod bounds;
mod mutating;

pub(crate) use bounds::reverse_bounds_of_types;
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_interpreter::Avoided;
pub(crate) use mutating::mark_mutating_methods;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Turns what DXC's flags ask for into what this compiler will do, or names a flag that it has no match for.
    /// Applying it twice changes nothing more.
    pub(crate) adapt: fn(&mut Options) -> Result<(), &'static str>,
    /// Features that a case may not use, with the reason.
    pub(crate) differs: &'static [(&'static [Feature], &'static str)],
    /// Behaviour that it leaves undefined.
    pub(crate) undefined: &'static [Avoided],
    /// Patterns for refusals that state a limit finer than a feature, each with that limit. A group called `name`
    /// must catch an intrinsic, not a function of the shader's own.
    pub(crate) limits: &'static [(&'static str, &'static str)],
    /// Why its values may rightly differ from the reference's on a case that crosses these features and options. Such a
    /// case is still compiled and run, since most of them do not turn on the difference.
    pub(crate) may_differ: fn(FeatureSet, &Options) -> Option<&'static str>,
    /// Changes a shader mechanically and keeps its line numbers; `None` where nothing needs changing.
    pub(crate) rewrite: fn(name: &str, text: &str, &Options, Option<&Program>) -> Option<String>,
    /// Its own flags, each with DXC's spelling. Words are separated by spaces.
    pub(crate) synonyms: &'static [(&'static str, &'static str)],
    /// How its own flags start that change the meaning in a way that the reference cannot follow.
    pub(crate) unmodelled: &'static [&'static str],
    /// It takes the DXC flags of a header as they are, those that we do not know included.
    pub(crate) takes_dxc_flags: bool,
    /// Its literals without a suffix follow neither HLSL 2021 nor 202x in every point.
    pub(crate) own_literals: bool,
    /// Without `[[vk::binding]]` it numbers resources in its own way, so an application finds them by name.
    pub(crate) own_bindings: bool,
    /// A float matrix in a buffer stays a matrix, so that the module shows its orientation.
    pub(crate) keeps_matrices: bool,
    /// It has every feature, so that no refusal is excused and nothing is probed.
    pub(crate) is_complete: bool,
}

impl Dialect {
    /// The language as we define it.
    pub(crate) const PLAIN: Dialect = Dialect {
        adapt: |_| Ok(()),
        differs: &[],
        undefined: &[],
        limits: &[],
        may_differ: |_, _| None,
        rewrite: |_, _, _, _| None,
        synonyms: &[],
        unmodelled: &[],
        takes_dxc_flags: false,
        own_literals: false,
        own_bindings: false,
        keeps_matrices: true,
        is_complete: false,
    };

    /// The first of `features` that the dialect rules out, with the reason.
    pub(crate) fn rules_out(&self, features: FeatureSet) -> Option<(Feature, &'static str)> {
        let mut all = self.differs.iter().flat_map(|&(list, reason)| list.iter().map(move |&one| (one, reason)));
        all.find(|&(feature, _)| features.contains(feature))
    }

    /// The limit that the error `message` states.
    pub(crate) fn limit_in(&self, message: &str, program: Option<&Program>) -> Option<&'static str> {
        let is_declared = |name: &str| {
            program
                .is_some_and(|program| program.functions.values().any(|own| own.name.rsplit("::").next() == Some(name)))
        };
        let matches = |pattern| {
            let found = regex::Regex::new(pattern).expect("a valid pattern").captures(message);
            found.is_some_and(|found| found.name("name").is_none_or(|name| !is_declared(name.as_str())))
        };
        self.limits.iter().find(|(pattern, _)| matches(pattern)).map(|&(_, limit)| limit)
    }
}
