//! How a case fails, without what is an accident of the shader.

use hlslsmith_spirv::Rule;
use serde::{Deserialize, Serialize};

use crate::model::{Breach, Cause, Crash, Evaluation, Frame, Termination, Verdict};
use crate::target::{Descriptor, read_output};

/// Frames that the crashes of one group share.
const SHARED_FRAMES: usize = 2;
const LAYOUT_RULES: [Rule; 3] = [Rule::LayoutAlignment, Rule::LayoutOverlap, Rule::LayoutStraddle];

/// Each text is the end of a sentence that starts with "they".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// Only a cure can show what it has in common with a failure that has another signature.
    #[default]
    Own,
    /// The same for an assertion: two different ones are two bugs until something shows otherwise.
    FailedCheck,
    /// It names a place in the compiler, or the one mistake of an ill-formed case.
    Place(String),
    /// It is found in the module, where few bugs leave just this mark. `loose` is without the names of instructions,
    /// builtins, storage classes and kinds of type.
    Mark {
        exact: String,
        loose: String,
    },
    /// Offsets, strides or orientations are wrong, which depends on declarations alone.
    Layout,
    Values,
    /// A hang, or a crash without frames.
    Vague(String),
}

/// A [`Breach`] as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BrokenRule {
    rule: String,
    pub opcode: String,
    pub reason: String,
    /// The opcode that defined the operand at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operand: Option<String>,
}

impl From<&Breach> for BrokenRule {
    fn from(Breach { rule, opcode, reason }: &Breach) -> BrokenRule {
        BrokenRule { rule: rule.name().into(), opcode: opcode.clone(), reason: reason.clone(), operand: None }
    }
}

impl BrokenRule {
    /// Of the module of `evaluation`.
    pub fn of(breach: &Breach, evaluation: &Evaluation) -> BrokenRule {
        let broken = BrokenRule::from(breach);
        let operand = || {
            let id = broken.bad_operand().and(pattern!(r"%\d+").find(&evaluation.detail))?.as_str();
            let lines = hlslsmith_spirv::disassemble(evaluation.module.as_ref()?).ok()?;
            lines
                .iter()
                .find_map(|line| Some(line.strip_prefix(id)?.strip_prefix(" = ")?.split(' ').next()?.to_owned()))
        };
        BrokenRule { operand: operand(), ..broken }
    }

    pub fn is(&self, rule: Rule) -> bool {
        self.rule == rule.name()
    }

    pub fn is_of_layout(&self) -> bool {
        LAYOUT_RULES.into_iter().any(|rule| self.is(rule))
    }

    /// What kind of thing the operand at fault is, such as `pointer`, if the fault is in one operand's type.
    pub fn bad_operand(&self) -> Option<&str> {
        self.reason.strip_prefix('%').filter(|_| self.is(Rule::OperandType))?.split(' ').next()
    }

    /// The instructions that one bug may show in, where the opcode is an accident of the shader.
    fn opcodes(&self) -> &str {
        match self.opcode.as_str() {
            _ if self.is(Rule::DuplicateType) => "a type",
            // A pointer that is left in a variable or a composite is refused at whichever use comes first.
            "OpVariable"
            | "OpLoad"
            | "OpStore"
            | "OpCompositeConstruct"
            | "OpCompositeExtract"
            | "OpCompositeInsert"
            | "OpArrayLength"
                if self.is(Rule::LogicalPointer) =>
            {
                "a pointer as data"
            }
            "OpBranch" | "OpBranchConditional" | "OpSwitch" => "a branch",
            "OpAccessChain" | "OpInBoundsAccessChain" => "an access chain",
            "OpTypeStruct" | "OpTypeArray" | "OpTypeRuntimeArray" => "an aggregate",
            other => other,
        }
    }

    fn symptom(&self) -> Symptom {
        let BrokenRule { rule, reason, .. } = self;
        let (exact, loose) = match (self.bad_operand(), &self.operand) {
            _ if self.is_of_layout() => return Symptom::Layout,
            // One value of a wrong type shows in whichever instruction happens to compute with it.
            (Some(kind), origin) => {
                let loose = format!("compute with a {kind} of a wrong type");
                (
                    origin.as_ref().map_or_else(
                        || format!("{loose}, for one reason: {reason}"),
                        |it| format!("{loose} from {it}"),
                    ),
                    loose,
                )
            }
            // There the name is the fault itself.
            _ if self.is(Rule::Capability) => {
                [(); 2].map(|()| format!("break the rule `{rule}` for one reason: {reason}")).into()
            }
            _ => (
                format!("break the rule `{rule}` at {} for one reason: {reason}", self.opcodes()),
                format!("break the rule `{rule}` for one reason: {}", without_names(reason)),
            ),
        };
        Symptom::Mark { exact, loose }
    }
}

fn without_names(message: &str) -> String {
    pattern!(r"\b(?:[A-Z][a-z]+){2,}\w*|\b(?:In|Out)put\b|%\w+").replace_all(message, "_").into_owned()
}

/// What a compiler's `output` and the `stack` that was stored with it come down to.
pub(crate) fn crash_in(output: &str, stack: &[Frame]) -> Crash {
    read_output(output, "").crash(&Termination::Status(1), stack)
}

impl Symptom {
    pub fn of_crash(kind: &str, output: &str, stack: &[Frame]) -> Symptom {
        let descriptor = Descriptor::of_kind(kind);
        let place = match crash_in(output, &[]).cause {
            cause if cause.is_failed_check() => return Symptom::FailedCheck,
            Cause::InternalError(_) => (descriptor.family)(output).map(|family| format!("stop because {family}")),
            Cause::Fault { pass, .. } => {
                let mut own: Vec<Frame> =
                    stack.iter().skip_while(|frame| pass.is_some() && (descriptor.is_helper)(frame)).cloned().collect();
                own.dedup();
                let pass = pass.map(|pass| format!(", in pass '{pass}'")).unwrap_or_default();
                own.get(..SHARED_FRAMES).map(|shared| format!("die in {}{pass}", Frame::chain(shared)))
            }
            _ => None,
        };
        place.map_or(Symptom::Own, Symptom::Place)
    }

    /// For all but a crash that names a place. `class` is the signature before reduction, where that differs.
    pub fn of(verdict: Verdict, signature: &str, class: Option<&str>, broken: Option<&BrokenRule>) -> Symptom {
        match (verdict, class, broken) {
            (_, _, Some(broken)) => broken.symptom(),
            (Verdict::Invalid, ..) => Symptom::Mark {
                exact: format!("are invalid for one reason: {signature}"),
                loose: format!("are invalid for one reason: {}", without_names(signature)),
            },
            (Verdict::AcceptsInvalid | Verdict::BadDiagnostic, ..) => {
                // One missing check lets a misuse through in every setting.
                let misuse = pattern!(r" (?:on|to|in|of) (?:an?|the|another) .*").replace(signature, "");
                Symptom::Place(format!("hold one mistake that gets no located error: {misuse}"))
            }
            (Verdict::WrongInterface, Some(class), _) => {
                let [exact, loose] = [(); 2].map(|()| format!("have one fault in their interface: {class}"));
                Symptom::Mark { exact, loose }
            }
            (Verdict::WrongLayout, Some(_), _) => Symptom::Layout,
            (Verdict::WrongCode, Some(_), _) => Symptom::Values,
            (_, Some(class), _) => Symptom::Vague(format!("fail alike ({class})")),
            (_, None, _) => Symptom::Own,
        }
    }

    /// What it has in common with every symptom that the same bug is likely to give.
    pub(super) fn likeness(&self) -> Option<&str> {
        match self {
            Symptom::Own | Symptom::FailedCheck => None,
            Symptom::Place(text) | Symptom::Mark { loose: text, .. } | Symptom::Vague(text) => Some(text),
            Symptom::Layout | Symptom::Values => Some("get values wrong"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_crash(output: &str, stack: &[&str]) -> Symptom {
        Symptom::of_crash("clang", output, &Vec::from_iter(stack.iter().map(|&name| Frame::new(name))))
    }

    #[test]
    fn one_fault_of_a_pass_is_alike_in_whichever_helper_it_lands() {
        let below = |first: &[&str]| {
            of_crash("Running pass 'Select' on function", &[first, &["SPIRVSelector::store"]].concat())
        };
        let expected = Symptom::Place("die in SPIRVSelector::handle < SPIRVSelector::store, in pass 'Select'".into());
        assert_eq!(below(&["llvm::foldImm", "SPIRVSelector::handle"]), expected);
        assert_eq!(below(&["llvm::Info::def", "llvm::name", "SPIRVSelector::handle"]), expected);
        assert_ne!(below(&["llvm::foldImm", "SPIRVSelector::cast"]), expected);
    }

    #[test]
    fn a_crash_that_explains_itself_is_like_no_other_unless_its_descriptor_says_so() {
        let stack = ["report", "legalize"];
        let legalize = |rest| of_crash(&format!("error in backend: unable to legalize instruction: {rest}"), &stack);
        let long = Symptom::Place("stop because a long vector is not legalised".into());
        assert_eq!(
            [legalize("%1:id(<6 x s1>) = G_FCMP %2"), legalize("%3:id(<12 x s32>) = G_FPTOSI %4")],
            [long.clone(), long]
        );
        assert_eq!(legalize("%1:id(<4 x s1>) = G_FCMP %2"), Symptom::Own);
        assert_eq!(of_crash("a.cpp:1: Assertion `isLabel' failed.", &stack), Symptom::FailedCheck);
    }

    fn broken(rule: Rule, opcode: &str, reason: &str) -> BrokenRule {
        BrokenRule::from(&Breach { rule, opcode: opcode.into(), reason: reason.into() })
    }

    #[test]
    fn broken_rules_are_alike_only_where_the_opcode_is_an_accident_and_the_reason_the_same() {
        let of = |rule, opcode, reason| broken(rule, opcode, reason).symptom();
        for (rule, one, other) in [
            (Rule::LogicalPointer, "OpVariable", "OpCompositeExtract"),
            (Rule::DuplicateType, "OpTypeInt", "OpTypeVector"),
        ] {
            assert_eq!(of(rule, one, "this"), of(rule, other, "this"));
            assert_ne!(of(rule, one, "this").likeness(), of(rule, other, "that").likeness());
        }
        assert_ne!(of(Rule::LogicalPointer, "OpPhi", "this"), of(Rule::LogicalPointer, "OpLoad", "this"));
        let needs = |name| of(Rule::Capability, "OpLoad", name);
        assert_ne!(needs("it needs StorageImage").likeness(), needs("it needs SampledBuffer").likeness());
    }

    #[test]
    fn a_bad_operand_goes_by_what_defined_it() {
        let of = |opcode, reason, origin: &str| {
            BrokenRule { operand: Some(origin.into()), ..broken(Rule::OperandType, opcode, reason) }.symptom()
        };
        let chain = of("OpExtInst", "%pointer must be an integer", "OpAccessChain");
        assert_eq!(chain, of("OpFAdd", "%pointer must have the type %number", "OpAccessChain"));
        assert_ne!(chain, of("OpExtInst", "%pointer must be an integer", "OpVariable"));
    }
}
