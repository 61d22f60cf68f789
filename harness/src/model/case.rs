//! What is known of a test case apart from any compiler, and what a compiler makes of one.

use serde::{Deserialize, Serialize};

/// What our front end says of a shader. The best comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// It was checked whole.
    #[default]
    WellFormed,
    /// Some of it is outside our language, or breaks a rule that compilers enforce as they please.
    Unchecked,
    IllFormed,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Form::WellFormed => "well-formed",
            Form::Unchecked => "unchecked",
            Form::IllFormed => "ill-formed",
        }
    }
}

/// How a case came from a seed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// Its path, from the folder that the user named.
    pub seed: String,
    /// By name, in order. None for the seed itself.
    pub mutations: Vec<String>,
}

/// What a compiler makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artifact {
    SpirV,
    /// Only the compiler's own validator looks into it.
    Dxil,
}

impl Artifact {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Artifact::SpirV => "SPIR-V",
            Artifact::Dxil => "DXIL",
        }
    }

    /// What commands call the file.
    pub(crate) const fn file(self) -> &'static str {
        match self {
            Artifact::SpirV => super::MODULE,
            Artifact::Dxil => "case.dxil",
        }
    }
}
