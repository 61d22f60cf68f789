//! Intermediate form to binary module. Types, constants and variables are declared when first used, so whatever the
//! optimiser made unreachable is left out.

mod capabilities;
mod flow;
mod function;
mod instruction;
mod section;
mod sharing;
mod types;
mod variables;

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::options::{Stage, Vulkan};
use hlslsmith_hlsl::program::{BuiltIn, Interface, Program};
use rspirv::binary::Assemble;
use rspirv::dr::ModuleHeader;
use rspirv::spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Op, StorageClass, Word};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::smallvec;

use self::capabilities::Needs;
use self::function::Body;
use self::section::{Section, Words, assemble};
use self::types::Declarations;
use crate::grammar::grammar;
use crate::ir::{FunctionId, Module, Role, VariableId};
use crate::usual;

/// SPIR-V's universal limit on the bound.
const MOST_IDS: usize = 4_194_303;

struct Emitter<'a> {
    program: &'a Program,
    module: &'a Module,
    sections: [Vec<Word>; Section::COUNT],
    bound: Word,
    /// The id of each value that has one yet, and else 0.
    values: Vec<Word>,
    declarations: Declarations,
    globals: FxHashMap<VariableId, Word>,
    functions: FxHashMap<FunctionId, Word>,
    sets: FxHashMap<String, Word>,
    /// What is in the sections whose instructions may not repeat.
    stated: FxHashSet<(Op, Words)>,
    /// The ids that come from a descriptor that differs between threads.
    non_uniform: FxHashSet<Word>,
    needs: Needs,
    sharing: sharing::Sharing,
    body: Body,
    /// The first of SPIR-V's limits that the module is past.
    excess: Option<String>,
}

pub fn emit(program: &Program, module: &Module) -> Result<Vec<u32>, Diagnostic> {
    let mut emitter = Emitter {
        program,
        module,
        sections: std::array::from_fn(|_| Vec::with_capacity(usual::WORDS_IN_A_SECTION)),
        bound: 1,
        values: vec![0; module.values.count()],
        declarations: Declarations::for_types(module.types.count()),
        globals: FxHashMap::default(),
        functions: FxHashMap::default(),
        sets: FxHashMap::default(),
        stated: FxHashSet::with_capacity_and_hasher(usual::DECORATIONS, FxBuildHasher),
        non_uniform: FxHashSet::default(),
        needs: Needs::default(),
        sharing: sharing::Sharing::of(module),
        body: Body::default(),
        excess: None,
    };
    module.capabilities.iter().for_each(|&capability| emitter.needs.add(capability));
    emitter.declare_interface();
    let entry = module.order.iter().fold(0, |_, &function| emitter.function(function));
    emitter.decorate_other_forms();
    emitter.entry_point(entry);
    let span = program.functions[program.entry.function].span;
    emitter.finish().map_err(|(code, message)| Diagnostic::new(code, span, message))
}

/// The minor number of the newest SPIR-V 1.x that a Vulkan version takes.
fn spirv_minor(vulkan: Vulkan) -> u8 {
    match vulkan {
        Vulkan::V1_0 => 0,
        Vulkan::V1_1 => 3,
        Vulkan::V1_1Spirv1_4 => 4,
        Vulkan::V1_2 => 5,
        Vulkan::V1_3 => 6,
    }
}

impl Emitter<'_> {
    fn id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    fn limit(&mut self, count: usize, most: usize, what: &str) {
        if count > most {
            self.excess.get_or_insert_with(|| format!("the module would be past SPIR-V's limit of {most} {what}"));
        }
    }

    /// Notes what it takes for the module to have such an instruction.
    fn admit(&mut self, op: Op, operands: &[Word]) {
        self.limit(operands.len(), 65_532, "operands of an instruction");
        self.needs.instruction(grammar(op));
    }

    fn add(&mut self, section: Section, op: Op, ty: Option<Word>, id: Option<Word>, operands: &[Word]) {
        self.admit(op, operands);
        assemble(&mut self.sections[section as usize], op, ty, id, operands);
    }

    /// Adds an instruction without a result to its section before the types, unless it is there already.
    fn state(&mut self, op: Op, operands: Words) {
        if self.stated.insert((op, operands.clone())) {
            self.add(Section::of(op), op, None, None, &operands);
        }
    }

    fn name(&mut self, id: Word, member: Option<u32>, name: &str) {
        if !name.is_empty() {
            let operands: Words = [id].into_iter().chain(member).chain(self.text(name)).collect();
            self.add(Section::Names, if member.is_some() { Op::MemberName } else { Op::Name }, None, None, &operands);
        }
    }

    fn text<'t>(&mut self, text: &'t str) -> impl Iterator<Item = Word> + use<'t> {
        self.limit(text.len(), 65_535, "characters in a string");
        section::string(text)
    }

    fn entry_point(&mut self, function: Word) {
        let options = &self.program.options;
        let mut globals: Vec<(Word, VariableId)> = self.globals.iter().map(|(&variable, &id)| (id, variable)).collect();
        globals.sort();
        let [x, y, z] = self.program.entry.threads;
        let (model, mut modes) = match options.stage {
            Stage::Compute => (ExecutionModel::GLCompute, vec![vec![ExecutionMode::LocalSize as u32, x, y, z]]),
            Stage::Vertex => (ExecutionModel::Vertex, Vec::new()),
            Stage::Pixel => (ExecutionModel::Fragment, vec![vec![ExecutionMode::OriginUpperLeft as u32]]),
            _ => unreachable!("a program of another stage is not run"),
        };
        if options.stage == Stage::Compute && self.program.entry.takes_derivatives {
            let (mode, capability) = match x % 2 == 0 && y % 2 == 0 {
                true => (ExecutionMode::DerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupQuadsKHR),
                false => (ExecutionMode::DerivativeGroupLinearKHR, Capability::ComputeDerivativeGroupLinearKHR),
            };
            self.needs.add(capability);
            modes.push(vec![mode as u32]);
        }
        if options.reconverges {
            self.needs.extension("SPV_KHR_maximal_reconvergence");
            modes.push(vec![ExecutionMode::MaximallyReconvergesKHR as u32]);
        }
        let asked = self.program.entry_points.iter().flat_map(|point| &point.modes);
        modes.extend(asked.map(|&(mode, operand)| [mode as u32].into_iter().chain(operand).collect()));
        let mut operands = Words::from_iter([model as Word, function].into_iter().chain(self.text(&options.entry)));
        for (id, variable) in globals {
            let variable = &self.module.variables[variable];
            if spirv_minor(options.vulkan) >= 4 || matches!(variable.class, StorageClass::Input | StorageClass::Output)
            {
                operands.push(id);
            }
            if variable.role == Role::Interface(Interface::BuiltIn(BuiltIn::FragDepth)) {
                modes.push(vec![ExecutionMode::DepthReplacing as u32]);
            }
        }
        self.state(Op::EntryPoint, operands);
        for mode in modes.iter().chain(&self.program.requirements.execution_modes) {
            self.state(Op::ExecutionMode, [function].iter().chain(mode).copied().collect());
        }
    }

    fn finish(mut self) -> Result<Vec<u32>, (Code, String)> {
        let minor = spirv_minor(self.program.options.vulkan);
        let (capabilities, extensions) = std::mem::take(&mut self.needs).settle(&self.program.requirements, minor);
        let has = |capability: Capability| capabilities.contains(&(capability as u32));
        let subgroups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
        if minor < 3
            && (capabilities.iter().any(|capability| subgroups.contains(capability))
                || has(Capability::GroupNonUniformPartitionedEXT))
        {
            return Err((Code::Unsupported, "subgroups need Vulkan 1.1: pass `-fspv-target-env=vulkan1.1`".into()));
        }
        let is_physical = has(Capability::PhysicalStorageBufferAddresses);
        let addressing = if is_physical { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let memory = if has(Capability::VulkanMemoryModel) { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        self.state(Op::MemoryModel, smallvec![addressing as Word, memory as Word]);
        capabilities.into_iter().for_each(|capability| self.state(Op::Capability, smallvec![capability]));
        for extension in extensions {
            let name = self.text(&extension).collect();
            self.state(Op::Extension, name);
        }
        self.limit(self.bound as usize, MOST_IDS, "ids");
        let mut header = ModuleHeader::new(self.bound);
        header.set_version(1, minor);
        let mut words = header.assemble();
        words.reserve(self.sections.iter().map(Vec::len).sum());
        self.sections.iter().for_each(|section| words.extend_from_slice(section));
        match self.excess {
            Some(excess) => Err((Code::Limit, excess)),
            None => Ok(words),
        }
    }
}
