//! Each of the eleven pointer rules is broken in the built-in compiler's output, and a seeded campaign must notice.
//!
//! A break touches only what its rule is about, so a test also fails if the generator stops exercising that rule.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hlslsmith_harness::campaign::{self, Event, Length, Plan, Selection, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Level;
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::Summary;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_hlsl::features::Profile;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

/// The built-in compiler, with a bug that shows on sources which contain `trigger`.
struct Broken {
    trigger: &'static str,
    level: Level,
    bug: Bug,
}

enum Bug {
    Module(fn(&mut Module)),
    /// The only message for a refused shader that the real one gives for `reason`.
    Message {
        reason: &'static str,
        message: &'static str,
    },
}

impl Target for Broken {
    fn name(&self) -> &str {
        "broken"
    }

    fn levels(&self) -> Vec<Level> {
        vec![self.level]
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let sound = Builtin.compile(job);
        match (&sound.ending, &self.bug) {
            _ if !job.source.contains(self.trigger) => sound,
            (Ending::Module(bytes), Bug::Module(spoil)) => {
                let mut module = Module::read(bytes);
                spoil(&mut module);
                Compilation::module(&module.parsed.assemble())
            }
            (Ending::Refused, Bug::Message { reason, message }) if sound.output.contains(reason) => {
                Compilation::refused(*message)
            }
            _ => sound,
        }
    }
}

/// Runs up to `cases` cases, and stops soon after the first that gets `awaited`.
fn campaign(target: Broken, profile: Profile, cases: u64, awaited: Verdict) -> Summary {
    let out = tempfile::tempdir().unwrap();
    let mut plan = Plan { seed: Some(1), reduce: false, jobs: 1, ..Plan::new(Length::Cases(cases), out.path()) };
    plan.source = Arc::new(Selection { profile, ..Selection::default() });
    let targets = Targets { tested: vec![ProbedTarget::new(target, &Settings::default()).unwrap()], baseline: None };
    let stop = AtomicBool::new(false);
    // A failure is counted before it is filed, so both are awaited.
    let (mut is_counted, mut is_filed) = (false, false);
    let mut observe = |event| {
        match event {
            Event::Progress(progress) => {
                is_counted = progress.verdicts.iter().any(|&(verdict, count)| verdict == awaited && count > 0);
            }
            Event::Found { verdict, .. } => is_filed |= verdict == awaited,
            _ => {}
        }
        stop.store(is_counted && is_filed, Ordering::SeqCst);
    };
    campaign::run(&plan, targets, &Config::default(), &stop, &mut observe).unwrap()
}

/// The counts are of generated cases alone: a probe that notices is not enough.
#[track_caller]
fn assert_noticed(target: Broken, profile: Profile, verdict: Verdict) {
    let summary = campaign(target, profile, 2000, verdict);
    assert!(summary.verdicts.contains_key(&verdict), "{:?}", summary.verdicts);
    assert!(summary.findings.iter().any(|finding| finding.verdict == verdict), "{:?}", summary.findings);
}

fn spoiling(trigger: &'static str, spoil: fn(&mut Module)) -> Broken {
    Broken { trigger, level: Level::O0, bug: Bug::Module(spoil) }
}

/// A module, and the instruction that defined each id before any change.
struct Module {
    parsed: dr::Module,
    definitions: HashMap<Word, Instruction>,
}

impl Module {
    fn read(bytes: &[u8]) -> Module {
        let parsed = dr::load_bytes(bytes).unwrap();
        let definitions = parsed.all_inst_iter().filter_map(|each| Some((each.result_id?, each.clone()))).collect();
        Module { parsed, definitions }
    }

    fn operand(&self, instruction: &Instruction, index: usize) -> &Instruction {
        &self.definitions[&instruction.operands[index].unwrap_id_ref()]
    }

    /// The class and the target of a value that is a pointer.
    fn pointer_type(&self, value: &Instruction) -> Option<(StorageClass, &Instruction)> {
        let ty = Some(&self.definitions[&value.result_type?]).filter(|ty| ty.class.opcode == Op::TypePointer)?;
        Some((ty.operands[0].unwrap_storage_class(), self.operand(ty, 1)))
    }

    /// Whether a pointer comes from an address that the source took, which the compiler emits as `OpCopyObject`.
    fn is_from_address(&self, pointer: &Instruction) -> bool {
        match pointer.class.opcode {
            Op::AccessChain => self.is_from_address(self.operand(pointer, 0)),
            op => op == Op::CopyObject,
        }
    }

    fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let header = self.parsed.header.as_mut().unwrap();
        header.bound += 1;
        self.parsed.types_global_values.push(Instruction::new(op, ty, Some(header.bound - 1), operands));
        header.bound - 1
    }

    /// Shows `change` each instruction in a function that has this opcode, and the function's id. One that it turns
    /// into `OpNop` is removed.
    fn rewrite(&mut self, op: Op, change: impl Fn(&mut Module, &mut Instruction, Word)) {
        let mut functions = std::mem::take(&mut self.parsed.functions);
        for function in &mut functions {
            let id = function.def_id().unwrap();
            for block in &mut function.blocks {
                let chosen = block.instructions.iter_mut().filter(|each| each.class.opcode == op);
                chosen.for_each(|instruction| change(self, instruction, id));
                block.instructions.retain(|each| each.class.opcode != Op::Nop);
            }
        }
        self.parsed.functions = functions;
    }

    /// Gives each logical pointer from `op` a new type, where `choose` gives a class and a target for it.
    fn retype(&mut self, op: Op, choose: fn(&mut Module, StorageClass, Word) -> Option<(StorageClass, Word)>) {
        self.rewrite(op, |module, pointer, _| {
            if let Some((class, &Instruction { result_id: Some(target), .. })) = module.pointer_type(pointer)
                && class != StorageClass::PhysicalStorageBuffer
                && let Some((class, target)) = choose(module, class, target)
            {
                pointer.result_type =
                    Some(module.declare(Op::TypePointer, None, vec![class.into(), Operand::IdRef(target)]));
            }
        });
    }

    /// Removes each store for which `is_lost` holds, given its pointer and its function.
    fn lose_stores(&mut self, is_lost: fn(&Module, &Instruction, Word) -> bool) {
        self.rewrite(Op::Store, |module, store, function| {
            if is_lost(module, module.operand(store, 0), function) {
                *store = Instruction::new(Op::Nop, None, None, Vec::new());
            }
        });
    }
}

#[test]
fn a_wrapper_that_breaks_nothing_passes() {
    let summary = campaign(spoiling("", |_| {}), Profile::Pointers, 100, Verdict::Invalid);
    assert_eq!(Vec::from_iter(summary.verdicts), [(Verdict::Pass, 100)]);
    assert!(summary.findings.is_empty(), "{:?}", summary.findings);
}

#[test]
fn rule_1_a_spelled_pointer_type_gets_an_id_of_its_own() {
    let bug = |module: &mut Module| module.retype(Op::CopyObject, |_, class, target| Some((class, target)));
    assert_noticed(spoiling("vk::SpirvOpaqueType", bug), Profile::Pointers, Verdict::Invalid);
}

#[test]
fn rule_2_a_pointer_into_a_buffer_names_the_struct_without_its_layout() {
    let bug = |module: &mut Module| {
        module.retype(Op::CopyObject, |module, class, target| {
            let target = module.definitions[&target].clone();
            let has_layout = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
            let is_hit = has_layout && target.class.opcode == Op::TypeStruct;
            is_hit.then(|| (class, module.declare(Op::TypeStruct, None, target.operands)))
        })
    };
    assert_noticed(spoiling("vk::SpirvOpaqueType", bug), Profile::Pointers, Verdict::Invalid);
}

#[test]
fn rule_3_an_address_is_always_a_function_pointer() {
    let bug = |module: &mut Module| {
        module.retype(Op::CopyObject, |_, class, target| {
            (class != StorageClass::Function).then_some((StorageClass::Function, target))
        })
    };
    assert_noticed(spoiling("vk::addrof", bug), Profile::Pointers, Verdict::Invalid);
}

#[test]
fn rule_4_the_optimiser_misses_stores_through_a_pointer_to_a_variable() {
    let bug = |module: &mut Module| {
        module.lose_stores(|module, pointer, _| {
            let is_own =
                matches!(module.pointer_type(pointer), Some((StorageClass::Function | StorageClass::Private, _)));
            is_own && module.is_from_address(pointer)
        })
    };
    assert_noticed(Broken { level: Level::O3, ..spoiling("", bug) }, Profile::Pointers, Verdict::WrongCode);
}

#[test]
fn rule_5_a_hand_made_chain_ignores_a_computed_index() {
    let bug = |module: &mut Module| {
        module.rewrite(Op::AccessChain, |module, chain, _| {
            let last = chain.operands.len() - 1;
            let index = module.operand(chain, last).clone();
            if module.is_from_address(chain) && index.class.opcode != Op::Constant {
                chain.operands[last] = Operand::IdRef(module.declare(Op::ConstantNull, index.result_type, Vec::new()));
            }
        })
    };
    assert_noticed(spoiling("ext_instruction", bug), Profile::Pointers, Verdict::WrongCode);
}

#[test]
fn rule_6_a_texel_pointer_is_a_pointer_to_the_declared_pointer() {
    let bug = |module: &mut Module| {
        module.retype(Op::ImageTexelPointer, |module, class, texel| {
            Some((class, module.declare(Op::TypePointer, None, vec![class.into(), Operand::IdRef(texel)])))
        })
    };
    assert_noticed(spoiling("ext_reference", bug), Profile::Pointers, Verdict::Invalid);
}

#[test]
fn rule_7_a_type_operand_is_passed_as_a_value() {
    let bug = |module: &mut Module| {
        use Decoration::{ColMajor, MatrixStride, NonWritable, Offset, RowMajor};
        let mut annotations = std::mem::take(&mut module.parsed.annotations);
        for annotation in annotations.iter_mut().filter(|each| each.class.opcode == Op::MemberDecorate) {
            if ![Offset, MatrixStride, RowMajor, ColMajor, NonWritable]
                .contains(&annotation.operands[2].unwrap_decoration())
            {
                let ty = annotation.operands[0].unwrap_id_ref();
                annotation.operands[0] = Operand::IdRef(module.declare(Op::Undef, Some(ty), Vec::new()));
            }
        }
        module.parsed.annotations = annotations;
    };
    assert_noticed(spoiling("vk::type_id", bug), Profile::Pointers, Verdict::Invalid);
}

#[test]
fn rule_8_a_whole_struct_is_loaded_from_an_address_without_its_alignment() {
    let bug = |module: &mut Module| {
        module.rewrite(Op::Load, |module, load, _| {
            if let Some((StorageClass::PhysicalStorageBuffer, target)) = module.pointer_type(module.operand(load, 0))
                && target.class.opcode == Op::TypeStruct
            {
                load.operands.truncate(1);
            }
        })
    };
    assert_noticed(spoiling("", bug), Profile::Pointers, Verdict::Invalid);
}

#[test]
fn rule_8_a_store_through_an_address_is_lost() {
    let bug = |module: &mut Module| {
        module.lose_stores(|module, pointer, _| {
            matches!(module.pointer_type(pointer), Some((StorageClass::PhysicalStorageBuffer, _)))
        })
    };
    assert_noticed(spoiling("", bug), Profile::Pointers, Verdict::WrongCode);
}

#[test]
fn rule_9_a_declared_builtin_appears_twice() {
    let bug = |module: &mut Module| {
        let is_builtin = |each: &&Instruction| each.operands[1] == Decoration::BuiltIn.into();
        let Some(mut decoration) = module.parsed.annotations.iter().find(is_builtin).cloned() else { return };
        let variable = module.operand(&decoration, 0).clone();
        let copy = Operand::IdRef(module.declare(Op::Variable, variable.result_type, variable.operands));
        decoration.operands[0] = copy.clone();
        module.parsed.annotations.push(decoration);
        module.parsed.entry_points[0].operands.push(copy);
    };
    assert_noticed(spoiling("ext_builtin_input", bug), Profile::Builtins, Verdict::Invalid);
}

#[test]
fn rule_9_a_wrong_builtin_is_left_to_the_validator() {
    let bug = Bug::Message { reason: "ext_builtin", message: "error: [VUID-04422] Vulkan spec allows no such BuiltIn" };
    assert_noticed(Broken { trigger: "", level: Level::O0, bug }, Profile::Builtins, Verdict::BadDiagnostic);
}

#[test]
fn rule_10_a_method_changes_a_copy_of_a_shared_object() {
    let bug = |module: &mut Module| {
        module.lose_stores(|module, pointer, function| {
            let names = module.parsed.debug_names.iter().filter(|name| name.operands[0] == Operand::IdRef(function));
            let in_method = names.into_iter().any(|name| name.operands[1].unwrap_literal_string().contains("::"));
            in_method && matches!(module.pointer_type(pointer), Some((StorageClass::Workgroup, _)))
        })
    };
    assert_noticed(spoiling("", bug), Profile::AddressSpaces, Verdict::WrongCode);
}

#[test]
fn rule_11_a_store_through_this_is_left_to_the_validator() {
    let bug =
        Bug::Message { reason: "through `this`", message: "error: OpStore Pointer '42' storage class is read-only" };
    assert_noticed(Broken { trigger: "", level: Level::O0, bug }, Profile::AddressSpaces, Verdict::BadDiagnostic);
}
