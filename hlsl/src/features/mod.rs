//! The table of named features. It drives the generator's swarm, `--enable` and `--disable`, the profiles, the probing
//! of targets, signatures and statistics. The checker records which features a program uses.

mod format_1;
mod set;
mod table;

use std::fmt;

pub use self::set::FeatureSet;
pub use self::table::Feature;
use self::table::{FEATURES, ROWS, Row};
use crate::options::Vulkan;

/// At compile time, the set of the features whose row lists `$value` in `$column`.
macro_rules! listing {
    ($column:ident, $value:expr) => {
        const {
            let (mut set, mut at) = (FeatureSet::EMPTY, 0);
            while at < Feature::COUNT {
                let mut listed = ROWS[at].$column;
                while let [first, rest @ ..] = listed {
                    if *first as usize == $value as usize {
                        set.insert(FEATURES[at]);
                    }
                    listed = rest;
                }
                at += 1;
            }
            set
        }
    };
}

/// A named set of features for the generator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    #[default]
    All,
    /// What every compiler should have: no inline SPIR-V, no templates, 32-bit types.
    Core,
    Pointers,
    AccessChains,
    AddressSpaces,
    Builtins,
}

impl Profile {
    pub const ALL: [Profile; 6] =
        [Self::All, Self::Core, Self::Pointers, Self::AccessChains, Self::AddressSpaces, Self::Builtins];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Core => "core",
            Self::Pointers => "pointers",
            Self::AccessChains => "access-chains",
            Self::AddressSpaces => "address-spaces",
            Self::Builtins => "builtins",
        }
    }

    /// The features that the profile is about, which most of its cases use.
    pub const fn focus(self) -> FeatureSet {
        match self {
            Self::All => FeatureSet::EMPTY,
            Self::Core => listing!(profiles, Profile::Core),
            Self::Pointers => listing!(profiles, Profile::Pointers),
            Self::AccessChains => listing!(profiles, Profile::AccessChains),
            Self::AddressSpaces => listing!(profiles, Profile::AddressSpaces),
            Self::Builtins => listing!(profiles, Profile::Builtins),
        }
    }

    /// The features that its cases may use: the core, the focus, and what those need.
    pub fn features(self) -> FeatureSet {
        match self {
            Self::All => Feature::all().collect(),
            _ => self.focus().union(Self::Core.focus()).with_needs(),
        }
    }
}

/// What a feature is to the reducer, the generator or the grouping of findings. It may have several roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Most reduced cases keep it because something has to hold or select a value, not because the bug needs it.
    Plumbing,
    /// Reduction brings it in or cannot take it out, so two cases that have it share nothing by that.
    Incidental,
    /// Too plain to hide a second bug, so a step of the reducer may bring it in.
    Plain,
    /// A generated case that has both of its two needs cannot keep away from it. Where it is not wanted, the case loses
    /// one of the two.
    Unavoidable,
    /// It lies beyond the core language. The checker may not know each of its rules, and a compiler may have only a part.
    Extended,
    /// It is extended, and only type-checked: the reference and the built-in compiler lack it.
    Unrun,
    /// Inline SPIR-V, of which a compiler promises little. Whatever needs such a feature is inline SPIR-V too.
    Inline,
    /// The name of the function that a case calls says more than this feature does.
    Called,
}

impl Role {
    pub const fn features(self) -> FeatureSet {
        match self {
            Role::Plumbing => listing!(roles, Role::Plumbing),
            Role::Incidental => listing!(roles, Role::Incidental),
            Role::Plain => listing!(roles, Role::Plain),
            Role::Unavoidable => listing!(roles, Role::Unavoidable),
            Role::Extended => listing!(roles, Role::Extended).union(Role::Unrun.features()),
            Role::Unrun => listing!(roles, Role::Unrun),
            Role::Inline => listing!(roles, Role::Inline),
            Role::Called => listing!(roles, Role::Called),
        }
    }
}

/// How often the generator lets a case use a feature. Each case draws a density, which is the usual chance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chance {
    Usual,
    /// Half as often as usual.
    Seldom,
    /// Most other features build on it, so a case seldom lacks it.
    Foundation,
    /// The gate to a family, whose members would be rare at the usual chance.
    Gate,
    /// A stage other than compute, which shuts out group memory.
    Stage,
    /// DXC lacks it, so few cases have it under any profile.
    Rare,
    /// Rare while this other feature is allowed, and common where it has to take that one's place.
    RareBeside(Feature),
    /// This share of cases under any profile. It brings nothing along, so it shows only in a case that has a use for it
    /// anyway. That suits a small construct on which some compiler always fails: it is tested, yet hides nothing else.
    Rider(f32),
}

const SPACE_COUNT: usize = {
    let (mut count, mut at) = (0, 0);
    while at < Feature::COUNT {
        count += ROWS[at].space.is_some() as usize;
        at += 1;
    }
    count
};

const SPACES: [Feature; SPACE_COUNT] = {
    let (mut spaces, mut is_taken, mut at) = ([FEATURES[0]; SPACE_COUNT], [false; SPACE_COUNT], 0);
    while at < Feature::COUNT {
        if let Some(position) = ROWS[at].space {
            assert!(!is_taken[position], "two address spaces have one position");
            (spaces[position], is_taken[position]) = (FEATURES[at], true);
        }
        at += 1;
    }
    spaces
};

impl Feature {
    pub const COUNT: usize = FEATURES.len();

    pub fn all() -> impl DoubleEndedIterator<Item = Feature> + Clone {
        FEATURES.iter().copied()
    }

    /// The features that are an address space. Stored counts follow this order, so a new one goes at the end.
    pub const fn spaces() -> &'static [Feature] {
        &SPACES
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn summary(self) -> &'static str {
        self.row().summary
    }

    /// One use of it, in the singular: `a bit-field`.
    pub fn noun(self) -> &'static str {
        self.row().noun.unwrap_or(self.summary())
    }

    /// The feature that stands for all spellings of what this one is.
    pub fn kin(self) -> Feature {
        self.row().kin.unwrap_or(self)
    }

    /// The features that this one cannot appear without, directly.
    pub fn needs(self) -> &'static [Feature] {
        self.row().needs
    }

    /// What the generator needs, beyond [`Feature::needs`], to have a use for this feature.
    pub fn companions(self) -> &'static [Feature] {
        self.row().companions
    }

    pub fn chance(self) -> Chance {
        self.row().chance
    }

    /// The oldest version of Vulkan for which DXC compiles it.
    pub fn vulkan(self) -> Vulkan {
        self.row().vulkan
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
