//! Small templates that one case instantiates for many types.

use hlslsmith_hlsl::syntax::ast::{Function, Modifier, StmtKind, Variable};
use hlslsmith_hlsl::syntax::build;

use crate::state::Generator;
use crate::types::type_parameter;

impl Generator {
    /// `T pass(T value)`.
    pub fn identity_template(&mut self) -> String {
        self.helper("pass", "identity template".into(), 0, |name| {
            let body = vec![StmtKind::Return(Some(build::name("value"))).into()];
            let function =
                build::function(build::ty("T"), name, vec![build::variable(build::ty("T"), "value", None)], body);
            Function { template: Some(vec![type_parameter("T")]), ..function }.into()
        })
    }

    /// `void swap(inout T left, inout T right)`.
    pub fn swap_template(&mut self) -> String {
        self.helper("swap", "swap template".into(), 0, |name| {
            let parameter =
                |name| Variable { modifiers: vec![Modifier::InOut], ..build::variable(build::ty("T"), name, None) };
            let body = vec![
                build::variable(build::ty("T"), "spare", Some(build::name("left"))).into(),
                build::assign(build::name("left"), build::name("right")).into(),
                build::assign(build::name("right"), build::name("spare")).into(),
            ];
            let function = build::function(build::ty("void"), name, vec![parameter("left"), parameter("right")], body);
            Function { template: Some(vec![type_parameter("T")]), ..function }.into()
        })
    }
}
