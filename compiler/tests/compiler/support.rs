//! Compiling text, and looking at the result.

use hlslsmith_compiler::{OptLevel, compile};
use hlslsmith_hlsl::diagnostic::Diagnostic;
use hlslsmith_hlsl::limits::STACK_BYTES;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_spirv::{BlockLayout, Dispatch, Environment, Resource, Shape, Slot, Usage, VulkanVersion};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Op, Word};

pub const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-O3"];

/// What the shaders of [`shader`] may use.
const PRELUDE: &str = "
template <uint Class, typename T>
using Pointer = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<uint, Class> >, T>;
template <typename T, typename P> [[vk::ext_instruction(61)]] T load(P p);
template <typename P> [[vk::ext_instruction(62)]] void store(P p, uint v);
[[vk::binding(0)]] RWStructuredBuffer<uint> io;
";

/// A compute shader of one thread, with a buffer `io`.
pub fn shader(declarations: &str, body: &str) -> String {
    format!("{PRELUDE}{declarations}\n[numthreads(1, 1, 1)] void main() {{\n{body}\n}}\n")
}

pub fn corpus(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../corpus/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).expect("the case exists")
}

pub struct Module {
    pub bytes: Vec<u8>,
    pub parsed: dr::Module,
}

/// The compiler's error and the text that it points at. The front end must accept the source.
pub fn attempt(source: &str, flags: &str) -> Result<Module, (Diagnostic, String)> {
    let mut options = Options::default();
    let others = options.apply_flags(&flags.split_whitespace().collect::<Vec<_>>()).expect("the flags are known");
    let level = others.iter().find_map(|flag| OptLevel::from_flag(flag)).expect("a level is given");
    let translate = || {
        let mut sources = Sources::new("test.hlsl", source);
        let program = hlslsmith_hlsl::analyze(&mut sources, &options)
            .unwrap_or_else(|rejection| panic!("{}", rejection.errors[0].render(&sources, false)));
        compile(&program, level).map_err(|error| (error.clone(), sources.slice(error.span).to_owned()))
    };
    let words = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, translate);
        thread.expect("a thread starts").join().expect("nothing panics")
    })?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let is_dense = options.layout.needs_scalar_block_layout();
    let environment = Environment {
        vulkan: VulkanVersion::from_name(options.vulkan.name()).expect("the validator knows each version"),
        layout: if is_dense { BlockLayout::Scalar } else { BlockLayout::Relaxed },
    };
    hlslsmith_spirv::validate(&bytes, &environment)
        .unwrap_or_else(|violation| panic!("{flags}: {violation}\n{source}"));
    Ok(Module { bytes, parsed: dr::load_words(words).expect("rspirv reads the module") })
}

#[track_caller]
pub fn module(source: &str, flags: &str) -> Module {
    attempt(source, flags).unwrap_or_else(|(error, at)| panic!("{} at `{at}`", error.message))
}

/// Asserts what `io` starts with afterwards, at every level.
#[track_caller]
pub fn assert_computes(source: &str, flags: &str, input: &[u32], expected: &[u32]) {
    for level in LEVELS {
        let output = module(source, &format!("{flags} {level}")).run(input);
        assert_eq!(&output[..expected.len()], expected, "at {level}");
    }
}

impl Module {
    /// The 32 words of `io` after a run.
    pub fn run(&self, input: &[u32]) -> Vec<u32> {
        let mut bytes: Vec<u8> = input.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.resize(128, 0);
        let resources = vec![Resource { slot: Slot::default(), shape: Shape::Buffer, usage: Usage::Writable, bytes }];
        let dispatch = Dispatch { resources, ..Dispatch::default() };
        let outcome = hlslsmith_spirv::execute(&self.bytes, &dispatch, &Default::default()).expect("the module runs");
        assert!(outcome.resources[0].undefined.iter().all(|&bits| bits == 0), "an undefined value was stored");
        outcome.resources[0].bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    pub fn all(&self, op: Op) -> Vec<&Instruction> {
        self.parsed.all_inst_iter().filter(|instruction| instruction.class.opcode == op).collect()
    }

    pub fn count(&self, op: Op) -> usize {
        self.all(op).len()
    }

    #[track_caller]
    pub fn only(&self, op: Op) -> &Instruction {
        let all = self.all(op);
        assert_eq!(all.len(), 1, "{op:?}");
        all[0]
    }

    pub fn definition(&self, id: Word) -> &Instruction {
        self.parsed.all_inst_iter().find(|instruction| instruction.result_id == Some(id)).expect("the id is defined")
    }

    pub fn type_of(&self, value: &Instruction) -> &Instruction {
        self.definition(value.result_type.expect("a value has a type"))
    }

    /// The definition of an operand.
    pub fn operand(&self, instruction: &Instruction, index: usize) -> &Instruction {
        self.definition(instruction.operands[index].unwrap_id_ref())
    }

    pub fn named(&self, name: &str) -> Vec<&Instruction> {
        let names = self.all(Op::Name).into_iter().filter(|each| each.operands[1].unwrap_literal_string() == name);
        names.map(|each| self.operand(each, 0)).collect()
    }

    /// The annotations with this decoration.
    pub fn decorations(&self, decoration: Decoration) -> Vec<&Instruction> {
        self.parsed.annotations.iter().filter(|each| each.operands.contains(&Operand::Decoration(decoration))).collect()
    }

    /// The literal of each such decoration on `target` or its members.
    pub fn literals(&self, target: &Instruction, decoration: Decoration) -> Vec<u32> {
        let on_target = self.decorations(decoration).into_iter().filter(|each| self.operand(each, 0) == target);
        on_target.map(|each| each.operands[each.operands.len() - 1].unwrap_literal_bit32()).collect()
    }

    /// Whether any instruction has this operand: a capability, say, or an extension's name.
    pub fn mentions(&self, operand: impl Into<Operand>) -> bool {
        let operand = operand.into();
        self.parsed.all_inst_iter().any(|instruction| instruction.operands.contains(&operand))
    }
}
