//! How a compiler's HLSL differs from ours. A dialect holds what a compiler *defines* otherwise or *documents* as a
//! limit, never its bugs; what it merely lacks is found by probes.

mod bounds;
mod mutating;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub(super) use bounds::reverse_bounds_of_types;
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Options, Vulkan};
use hlslsmith_hlsl::program::Program;
use hlslsmith_interpreter::Avoided;
use hlslsmith_spirv::{BlockLayout, Environment, VulkanVersion};
pub(super) use mutating::mark_mutating_methods;
use regex::Regex;

use crate::model::Breach;
use crate::system::lock;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// Turns what DXC's flags ask for into what this compiler will do, or names a flag that it has no match for.
    /// Applying it twice changes nothing more.
    pub adapt: fn(&mut Options) -> Result<(), &'static str>,
    /// Features that a case may not use, with the reason.
    pub differs: &'static [(&'static [Feature], &'static str)],
    /// Behaviour that it leaves undefined.
    pub undefined: &'static [Avoided],
    /// Patterns for refusals that state a limit finer than a feature, each with that limit. A group called `name`
    /// must catch an intrinsic, not a function of the shader's own.
    pub limits: &'static [(&'static str, &'static str)],
    /// Its warning that it leaves out an attribute, whose name is the first group.
    pub ignored_attribute: Option<&'static str>,
    /// The same, for limits that only some cases can meet.
    pub narrow_limits: &'static [(Needs, (&'static str, &'static str))],
    /// A pattern for the errors with which its validator refuses behaviour that it can see to be undefined.
    pub blames_undefined: Option<&'static str>,
    /// Those of `differs` for which it documents that its own validator refuses its module.
    pub cannot_legalise: &'static [Feature],
    /// For a module that is invalid in a way that may be the shader's own doing: the shader without that fault.
    pub repair: fn(text: &str, &Program, &Breach) -> Option<Repair>,
    pub former_layout: Option<FormerLayout>,
    /// Changes a shader mechanically and keeps its line numbers; `None` where nothing needs changing.
    pub rewrite: fn(name: &str, text: &str, &Options, Option<&Program>) -> Option<String>,
    /// It takes the DXC flags of a header as they are, those that we do not know included.
    pub takes_dxc_flags: bool,
    /// Its literals without a suffix follow neither HLSL 2021 nor 202x in every point.
    pub own_literals: bool,
    /// Without `[[vk::binding]]` it numbers resources in its own way, so an application finds them by name.
    pub own_bindings: bool,
    /// How the names start of the counters that it adds to buffers. They take bindings among the others.
    pub counter_prefix: Option<&'static str>,
    /// Its stages, objects and intrinsics differ from DXC's in more ways than a probe for each feature can show.
    pub own_library: bool,
    /// A float matrix in a buffer stays a matrix, so that the module shows its orientation.
    pub keeps_matrices: bool,
    /// It has every feature that is run, so that no refusal is excused and nothing is probed.
    pub is_complete: bool,
}

/// What a case must have to meet a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Needs {
    Feature(Feature),
    Flag(&'static str),
}

/// A shader with something added that the compiler needs it to say. Line numbers stay.
pub(crate) struct Repair {
    pub text: String,
    pub reason: &'static str,
}

/// A flag that selected other layout rules in older builds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FormerLayout {
    pub now: LayoutRules,
    pub then: LayoutRules,
    /// Whether a build that gives this version can be one of them.
    pub may_be_older: fn(&str) -> bool,
    /// A test case that passes under only one of the two.
    pub case: &'static str,
}

/// The device that a module compiled with `options` may count on.
pub fn environment(options: &Options) -> Environment {
    let vulkan = match options.vulkan {
        Vulkan::V1_0 => VulkanVersion::V1_0,
        Vulkan::V1_1 => VulkanVersion::V1_1,
        Vulkan::V1_1Spirv1_4 => VulkanVersion::V1_1Spirv1_4,
        Vulkan::V1_2 => VulkanVersion::V1_2,
        Vulkan::V1_3 => VulkanVersion::V1_3,
    };
    let layout = if options.layout.needs_scalar_block_layout() { BlockLayout::Scalar } else { BlockLayout::Relaxed };
    Environment { vulkan, layout }
}

impl Dialect {
    /// The language as we define it.
    pub const PLAIN: Dialect = Dialect {
        adapt: |_| Ok(()),
        differs: &[],
        undefined: &[],
        limits: &[],
        narrow_limits: &[],
        ignored_attribute: None,
        blames_undefined: None,
        cannot_legalise: &[],
        repair: |_, _, _| None,
        former_layout: None,
        rewrite: |_, _, _, _| None,
        takes_dxc_flags: false,
        own_literals: false,
        own_bindings: false,
        counter_prefix: None,
        own_library: false,
        keeps_matrices: true,
        is_complete: false,
    };

    /// The first of `features` that the dialect rules out, with the reason.
    pub fn rules_out(&self, features: FeatureSet) -> Option<(Feature, &'static str)> {
        let mut all = self.differs.iter().flat_map(|&(list, reason)| list.iter().map(move |&one| (one, reason)));
        all.find(|&(feature, _)| features.contains(feature))
    }

    pub fn blames_undefined_in(&self, message: &str) -> bool {
        self.blames_undefined.is_some_and(|pattern| compiled(pattern).is_match(message))
    }

    /// An attribute that the compiler says in `output` that it has ignored.
    pub fn ignored_in<'t>(&self, output: &'t str) -> Option<&'t str> {
        Some(compiled(self.ignored_attribute?).captures(output)?.get(1)?.as_str())
    }

    /// The limit that the error `message` states. `flags` are those that the compiler was passed.
    pub fn limit_in(&self, message: &str, program: Option<&Program>, flags: &[String]) -> Option<&'static str> {
        let is_declared = |name: &str| {
            program
                .is_some_and(|program| program.functions.values().any(|own| own.name.rsplit("::").next() == Some(name)))
        };
        let matches = |pattern| {
            let found = compiled(pattern).captures(message);
            found.is_some_and(|found| found.name("name").is_none_or(|name| !is_declared(name.as_str())))
        };
        let applies = |(needs, _): &&(Needs, _)| match *needs {
            Needs::Feature(feature) => program.is_none_or(|program| program.features.contains(feature)),
            Needs::Flag(flag) => flags.iter().any(|passed| passed == flag),
        };
        let narrow = self.narrow_limits.iter().filter(applies).map(|(_, limit)| limit);
        self.limits.iter().chain(narrow).find(|(pattern, _)| matches(pattern)).map(|&(_, limit)| limit)
    }
}

fn compiled(pattern: &'static str) -> Arc<Regex> {
    static KNOWN: Mutex<BTreeMap<&str, Arc<Regex>>> = Mutex::new(BTreeMap::new());
    lock(&KNOWN).entry(pattern).or_insert_with(|| Arc::new(Regex::new(pattern).expect("a valid pattern"))).clone()
}
