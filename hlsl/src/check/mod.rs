//! Syntax tree to typed program.

use crate::diagnostic::{Code, Diagnostic};
use crate::features::FeatureSet;
use crate::options::Options;
use crate::program::Program;
use crate::syntax::ast;
use crate::types::Type;

/// Why a source is no program.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// At least one.
    pub errors: Vec<Diagnostic>,
    /// What the source was seen to use. Complete where every error is a bad store, a bad atomic or a bad builtin.
    pub features: FeatureSet,
}

impl From<Diagnostic> for Rejection {
    fn from(error: Diagnostic) -> Self {
        Rejection { errors: vec![error], features: FeatureSet::default() }
    }
}

pub fn check(_file: &ast::File, _options: &Options) -> Result<Program, Rejection> {
    Err(Diagnostic::new(Code::Unsupported, Default::default(), "there is no checker yet").into())
}

pub(crate) fn numeric_type(_name: &str, _options: &Options) -> Option<Type> {
    None
}
