//! What is known of a record that bears on which bug it shows.

use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_spirv::Rule;
use serde::{Deserialize, Serialize};

use super::{Key, key_features};
use crate::model::{Breach, Cause, Frame, Site, Standing, Termination, Verdict};
use crate::target::{Descriptor, read_output};

/// Frames that the crashes of one group share.
const SHARED_FRAMES: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    pub key: Key,
    pub kind: String,
    pub verdict: Verdict,
    pub standing: Standing,
    /// As the case failed when it was last tried, on the build with this `version`.
    pub signature: String,
    pub site: Option<Site>,
    pub version: String,
    pub is_reduced: bool,
    /// See [`likeness`].
    pub likeness: Option<String>,
    pub class: Option<Class>,
}

/// For a failure that only its reduced case tells from others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Class {
    /// The signature before reduction.
    pub name: String,
    pub needed: FeatureSet,
    pub used: FeatureSet,
    pub component: Option<String>,
    pub pass: Option<String>,
    pub level: Option<String>,
}

impl Clues {
    /// Whether it stands for every failure of its class that could not be told apart.
    pub fn is_catch_all(&self) -> bool {
        self.class.as_ref().is_some_and(|class| class.name == self.signature)
    }
}

impl Class {
    pub(super) fn key_features(&self) -> FeatureSet {
        key_features(self.needed)
    }
}

/// A [`Breach`] as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BrokenRule {
    rule: String,
    opcode: String,
    reason: String,
}

impl From<&Breach> for BrokenRule {
    fn from(Breach { rule, opcode, reason }: &Breach) -> BrokenRule {
        BrokenRule { rule: rule.name().into(), opcode: opcode.clone(), reason: reason.clone() }
    }
}

impl BrokenRule {
    /// Where the opcode is an accident of the shader: the instructions that one bug may show in.
    fn opcodes(&self) -> Option<&'static str> {
        let is = |rule: Rule| self.rule == rule.name();
        Some(match self.opcode.as_str() {
            // One value of a wrong type shows in whichever instruction happens to compute with it.
            _ if is(Rule::OperandType) && self.reason.starts_with('%') => "an operand",
            _ if is(Rule::DuplicateType) => "a type",
            // A pointer that is left in a variable or a composite is refused at whichever use comes first.
            "OpVariable"
            | "OpLoad"
            | "OpStore"
            | "OpCompositeConstruct"
            | "OpCompositeExtract"
            | "OpCompositeInsert"
            | "OpArrayLength"
                if is(Rule::LogicalPointer) =>
            {
                "a pointer as data"
            }
            "OpBranch" | "OpBranchConditional" | "OpSwitch" => "a branch",
            "OpAccessChain" | "OpInBoundsAccessChain" => "an access chain",
            "OpTypeStruct" | "OpTypeArray" | "OpTypeRuntimeArray" => "an aggregate",
            _ => return None,
        })
    }
}

/// What a failure shares with those that have other signatures and are likely the same bug, as the end of a sentence
/// that starts with "they". An assertion has none: two different assertions are two bugs.
pub(crate) fn likeness(
    kind: &str,
    verdict: Verdict,
    broken: Option<&BrokenRule>,
    output: &str,
    stack: &[Frame],
) -> Option<String> {
    if let Some(broken) = broken {
        return Some(format!(
            "break the rule `{}` at {} for one reason: {}",
            broken.rule,
            broken.opcodes()?,
            broken.reason
        ));
    } else if verdict != Verdict::Crash {
        return None;
    }
    let descriptor = Descriptor::of_kind(kind);
    match read_output(output, "").crash(&Termination::Status(1), &[]).cause {
        Cause::InternalError(_) => (descriptor.family)(output).map(|family| format!("stop because {family}")),
        Cause::Fault { pass, .. } => {
            let mut own: Vec<Frame> =
                stack.iter().skip_while(|frame| pass.is_some() && (descriptor.is_helper)(frame)).cloned().collect();
            own.dedup();
            let pass = pass.map(|pass| format!(", in pass '{pass}'")).unwrap_or_default();
            own.get(..SHARED_FRAMES).map(|shared| format!("die in {}{pass}", Frame::chain(shared)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_crash(output: &str, stack: &[&str]) -> Option<String> {
        likeness("clang", Verdict::Crash, None, output, &Vec::from_iter(stack.iter().map(|&name| Frame::new(name))))
    }

    #[test]
    fn one_fault_of_a_pass_is_alike_in_whichever_helper_it_lands() {
        let below = |first: &[&str]| {
            of_crash("Running pass 'Select' on function", &[first, &["SPIRVSelector::store"]].concat())
        };
        let expected = Some("die in SPIRVSelector::handle < SPIRVSelector::store, in pass 'Select'".to_owned());
        assert_eq!(below(&["llvm::foldImm", "SPIRVSelector::handle"]), expected);
        assert_eq!(below(&["llvm::Info::def", "llvm::name", "SPIRVSelector::handle"]), expected);
        assert_ne!(below(&["llvm::foldImm", "SPIRVSelector::cast"]), expected);
    }

    #[test]
    fn a_crash_that_explains_itself_is_like_no_other_unless_its_descriptor_says_so() {
        let stack = ["report", "legalize"];
        let legalize = |rest| of_crash(&format!("error in backend: unable to legalize instruction: {rest}"), &stack);
        assert_eq!(
            legalize("%1:id(<6 x s1>) = G_FCMP %2").unwrap(),
            legalize("%3:id(<12 x s32>) = G_FPTOSI %4").unwrap()
        );
        assert_eq!(legalize("%1:id(<4 x s1>) = G_FCMP %2"), None);
        assert_eq!(of_crash("a.cpp:1: Assertion `isLabel' failed.", &stack), None);
    }

    #[test]
    fn broken_rules_are_alike_only_where_the_opcode_is_an_accident_and_the_reason_the_same() {
        let of = |rule, opcode: &str, reason: &str| {
            let broken = BrokenRule::from(&Breach { rule, opcode: opcode.into(), reason: reason.into() });
            likeness("dxc", Verdict::Invalid, Some(&broken), "", &[])
        };
        for (rule, one, other) in [
            (Rule::LogicalPointer, "OpVariable", "OpCompositeExtract"),
            (Rule::DuplicateType, "OpTypeInt", "OpTypeVector"),
            (Rule::LayoutAlignment, "OpTypeStruct", "OpTypeRuntimeArray"),
        ] {
            assert_eq!(of(rule, one, "this").unwrap(), of(rule, other, "this").unwrap());
            assert_ne!(of(rule, one, "this"), of(rule, other, "that"));
        }
        assert_eq!([of(Rule::LoadStore, "OpLoad", ""), of(Rule::LogicalPointer, "OpPhi", "")], [None, None]);
    }
}
