//! The capabilities and extensions that a module must declare.

use std::collections::{BTreeMap, BTreeSet};

use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::program::Requirements;
use rspirv::dr;
use rspirv::grammar::Instruction;
use rspirv::spirv::{BuiltIn, Capability, Decoration};

/// Extensions, with the minor version of SPIR-V that took each in.
const PROMOTED: &[(&str, u8)] = &[
    ("SPV_KHR_16bit_storage", 3),
    ("SPV_KHR_device_group", 3),
    ("SPV_KHR_multiview", 3),
    ("SPV_KHR_shader_draw_parameters", 3),
    ("SPV_KHR_storage_buffer_storage_class", 3),
    ("SPV_KHR_variable_pointers", 3),
    ("SPV_GOOGLE_decorate_string", 4),
    ("SPV_EXT_descriptor_indexing", 5),
    ("SPV_KHR_physical_storage_buffer", 5),
    ("SPV_KHR_vulkan_memory_model", 5),
    ("SPV_EXT_demote_to_helper_invocation", 6),
    ("SPV_KHR_non_semantic_info", 6),
    ("SPV_KHR_terminate_invocation", 6),
];

#[derive(Default)]
pub(super) struct Needs {
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    /// By opcode: those that need one of several capabilities or extensions.
    instructions: BTreeMap<u32, &'static Instruction<'static>>,
}

impl Needs {
    pub fn add(&mut self, capability: Capability) {
        self.add_number(capability as u32);
    }

    pub fn add_number(&mut self, capability: u32) {
        self.capabilities.insert(capability);
    }

    pub fn extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    pub fn instruction(&mut self, instruction: &'static Instruction<'static>) {
        if !instruction.capabilities.is_empty() || !instruction.extensions.is_empty() {
            self.instructions.insert(instruction.opcode as u32, instruction);
        }
    }

    pub fn builtin(&mut self, builtin: BuiltIn, stage: Stage) {
        use BuiltIn::*;
        match builtin {
            SubgroupSize | SubgroupLocalInvocationId | SubgroupId | NumSubgroups => {
                self.add(Capability::GroupNonUniform)
            }
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                self.add(Capability::GroupNonUniformBallot)
            }
            Layer | ViewportIndex if stage == Stage::Vertex => self.add(Capability::ShaderViewportIndexLayerEXT),
            _ => self.one_of(&dr::Operand::BuiltIn(builtin).required_capabilities()),
        }
    }

    pub fn decoration(&mut self, number: u32) {
        if let Some(decoration) = Decoration::from_u32(number).map(dr::Operand::Decoration) {
            self.one_of(&decoration.required_capabilities());
            self.extensions.extend(decoration.required_extensions().first());
        }
    }

    fn one_of(&mut self, choices: &[Capability]) {
        use Capability::*;
        let is_there =
            |choice: &Capability| matches!(choice, Shader | Matrix) || self.capabilities.contains(&(*choice as u32));
        if !choices.iter().any(is_there) {
            let in_vulkan = choices.iter().find(|choice| !matches!(choice, Kernel | Addresses));
            self.capabilities.extend(in_vulkan.map(|&choice| choice as u32));
        }
    }

    /// The capabilities and extensions of a module of SPIR-V 1.`minor`, with those that the source asks for.
    pub fn settle(mut self, requirements: &Requirements, minor: u8) -> (BTreeSet<u32>, BTreeSet<String>) {
        self.add(Capability::Shader);
        self.capabilities.extend(&requirements.capabilities);
        if self.capabilities.contains(&(Capability::VulkanMemoryModel as u32)) {
            self.add(Capability::VulkanMemoryModelDeviceScope);
        }
        let mut choices: Vec<Vec<&str>> = self.extensions.iter().map(|&name| vec![name]).collect();
        for instruction in std::mem::take(&mut self.instructions).into_values() {
            self.one_of(instruction.capabilities);
            choices.push(instruction.extensions.to_vec());
        }
        let known = self.capabilities.iter().filter_map(|&number| Capability::from_u32(number));
        choices.extend(known.map(|capability| dr::Operand::Capability(capability).required_extensions()));
        let mut extensions: BTreeSet<String> = requirements.extensions.iter().cloned().collect();
        for names in choices {
            let is_core = |name: &str| PROMOTED.iter().any(|&(promoted, since)| promoted == name && minor >= since);
            if !names.iter().any(|&name| is_core(name) || extensions.contains(name)) {
                let preferred = names.iter().find(|name| name.starts_with("SPV_KHR")).or(names.first());
                extensions.extend(preferred.map(|&name| name.to_owned()));
            }
        }
        (self.capabilities, extensions)
    }
}
