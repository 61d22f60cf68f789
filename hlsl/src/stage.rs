//! The shader stages, and sets of them.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stage {
    #[default]
    Compute,
    Vertex,
    Pixel,
    Geometry,
    Hull,
    Domain,
    Mesh,
    Amplification,
    /// Any number of entry points, each of which names its stage, and exported functions.
    Library,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// In the order of the variants: each with its name and the start of its profile.
const TABLE: [(Stage, &str, &str); 15] = [
    (Stage::Compute, "compute", "cs"),
    (Stage::Vertex, "vertex", "vs"),
    (Stage::Pixel, "pixel", "ps"),
    (Stage::Geometry, "geometry", "gs"),
    (Stage::Hull, "hull", "hs"),
    (Stage::Domain, "domain", "ds"),
    (Stage::Mesh, "mesh", "ms"),
    (Stage::Amplification, "amplification", "as"),
    (Stage::Library, "library", "lib"),
    (Stage::RayGeneration, "raygeneration", "lib"),
    (Stage::Intersection, "intersection", "lib"),
    (Stage::AnyHit, "anyhit", "lib"),
    (Stage::ClosestHit, "closesthit", "lib"),
    (Stage::Miss, "miss", "lib"),
    (Stage::Callable, "callable", "lib"),
];

impl Stage {
    /// Those that the reference and the built-in compiler have.
    pub const RUN: [Stage; 3] = [Stage::Compute, Stage::Vertex, Stage::Pixel];

    pub fn all() -> impl Iterator<Item = Stage> + Clone {
        TABLE.into_iter().map(|(stage, ..)| stage)
    }

    pub fn named(name: &str) -> Option<Stage> {
        Stage::all().find(|stage| stage.name() == name)
    }

    /// As a header and `[shader("...")]` name it.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// How a profile for this stage starts: `cs` in `cs_6_6`.
    pub fn prefix(self) -> &'static str {
        TABLE[self as usize].2
    }

    /// Whether its shaders are compiled as a library.
    pub fn is_in_library(self) -> bool {
        self.prefix() == Stage::Library.prefix()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stages(u16);

impl Stages {
    pub const NONE: Stages = Stages(0);
    pub const ALL: Stages = Stages(u16::MAX);
    /// Those that run in workgroups.
    pub const GROUPED: Stages = Stages::of(&[Stage::Compute, Stage::Mesh, Stage::Amplification]);
    pub const HIT: Stages = Stages::of(&[Stage::Intersection, Stage::AnyHit, Stage::ClosestHit]);
    pub const RAY: Stages = Stages::HIT.and(&[Stage::RayGeneration, Stage::Miss, Stage::Callable]);

    pub const fn of(stages: &[Stage]) -> Stages {
        Stages::NONE.and(stages)
    }

    pub const fn and(self, stages: &[Stage]) -> Stages {
        match stages {
            [] => self,
            [first, rest @ ..] => Stages(self.0 | 1 << *first as u16).and(rest),
        }
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Stage> + Clone {
        Stage::all().filter(move |&stage| self.contains(stage))
    }
}
