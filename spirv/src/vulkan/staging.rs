//! Lets a device run a vertex or a fragment shader on inputs of our choice.
//!
//! No pipeline can give every builtin any value, or read back every output. So the shader's inputs and outputs become
//! private variables. A new entry point fills the inputs, calls the old one, and copies the outputs to a buffer.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op,
    SelectionControl, StorageClass,
};

use super::Ran;
use super::descriptors::first_unused_binding;
use crate::module::{Class, Entry, Id, Instruction, Module, Numeric, StagePart, StageScalar, Type, mask, sign_extend};
use crate::{Dispatch, Outcome, Resource, Shape, Slot, StageOutput, StageSlot, Usage, VulkanError};

/// These concern only inputs and outputs.
const IDLE_CAPABILITIES: [Capability; 14] = {
    use Capability::*;
    [
        ClipDistance,
        CullDistance,
        DrawParameters,
        FragmentBarycentricKHR,
        FragmentFullyCoveredEXT,
        FragmentShadingRateKHR,
        Geometry,
        MultiView,
        MultiViewport,
        SampleMaskPostDepthCoverage,
        SampleRateShading,
        ShaderLayer,
        ShaderViewportIndexLayerEXT,
        StencilExportEXT,
    ]
};
const IDLE_EXTENSIONS: [&str; 5] = [
    "SPV_EXT_fragment_fully_covered",
    "SPV_EXT_shader_stencil_export",
    "SPV_KHR_fragment_shader_barycentric",
    "SPV_KHR_fragment_shading_rate",
    "SPV_KHR_post_depth_coverage",
];
const KEPT_MODES: [ExecutionMode; 8] = {
    use ExecutionMode::*;
    [
        OriginUpperLeft,
        MaximallyReconvergesKHR,
        RequireFullQuadsKHR,
        QuadDerivativesKHR,
        DenormPreserve,
        DenormFlushToZero,
        SignedZeroInfNanPreserve,
        RoundingModeRTE,
    ]
};

/// A shader made ready, with a dispatch whose last resource takes the outputs: eight bytes each, after a mark that it ran to its end.
pub(super) struct Staged {
    pub words: Vec<u32>,
    pub dispatch: Dispatch,
    outputs: Vec<StageScalar>,
}

impl From<dr::Error> for VulkanError {
    fn from(error: dr::Error) -> Self {
        VulkanError::Failed(format!("the shader cannot be staged: {error}"))
    }
}

fn unsupported() -> VulkanError {
    VulkanError::Unsupported("such inputs or outputs of a stage".into())
}

/// A vertex shader that covers the one pixel.
pub(super) fn point() -> Ran<Vec<u32>> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let main = begin_entry(&mut b)?;
    let interface = place_point(&mut b)?;
    b.ret().and_then(|()| b.end_function())?;
    b.entry_point(ExecutionModel::Vertex, main, "main", interface);
    Ok(b.module().assemble())
}

fn begin_entry(b: &mut Builder) -> Ran<Id> {
    let void = b.type_void();
    let signature = b.type_function(void, []);
    let function = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    Ok(function)
}

fn global(b: &mut Builder, class: StorageClass, ty: Id) -> Id {
    let (pointer, id) = (b.type_pointer(None, class, ty), b.id());
    let variable = dr::Instruction::new(Op::Variable, Some(pointer), Some(id), vec![Operand::StorageClass(class)]);
    b.module_mut().types_global_values.push(variable);
    id
}

fn builtin(b: &mut Builder, class: StorageClass, ty: Id, builtin: BuiltIn) -> Id {
    let id = global(b, class, ty);
    b.decorate(id, Decoration::BuiltIn, [Operand::BuiltIn(builtin)]);
    id
}

fn place_point(b: &mut Builder) -> Ran<[Id; 2]> {
    let float = b.type_float(32, None);
    let (vector, [zero, one]) =
        (b.type_vector(float, 4), [0.0_f32, 1.0].map(|it| b.constant_bit32(float, it.to_bits())));
    let centre = b.constant_composite(vector, [zero, zero, zero, one]);
    let [position, size] = [(vector, BuiltIn::Position), (float, BuiltIn::PointSize)]
        .map(|(ty, it)| builtin(b, StorageClass::Output, ty, it));
    b.store(position, centre, None, [])?;
    b.store(size, one, None, [])?;
    Ok([position, size])
}

/// The module without its stage's interface, its entry points, and what only those need.
fn stripped(module: &Module, entry: &Entry) -> Ran<dr::Module> {
    let mut ours = dr::load_words(&module.words).map_err(|_| unsupported())?;
    let is_staged = |class| matches!(class, StorageClass::Input | StorageClass::Output);
    let variables = module
        .globals()
        .filter_map(|at| Some((at, module.pointer(at.ty).filter(|it| at.op == Op::Variable && is_staged(it.0))?)));
    let is_struct = |ty| module.op_of(ty) == Op::TypeStruct;
    let staged = Vec::from_iter(
        variables.flat_map(|(at, (_, ty))| [Some(at.id), Some(ty).filter(|&ty| is_struct(ty))]).flatten(),
    );
    ours.annotations
        .retain(|it| !matches!(it.operands.first(), Some(Operand::IdRef(target)) if staged.contains(target)));
    for operand in ours.types_global_values.iter_mut().filter_map(|it| it.operands.first_mut()) {
        if matches!(operand, Operand::StorageClass(class) if is_staged(*class)) {
            *operand = Operand::StorageClass(StorageClass::Private);
        }
    }
    let is_idle =
        |capability| IDLE_CAPABILITIES.contains(&capability) || capability == Capability::StorageInputOutput16;
    ours.capabilities.retain(|it| !matches!(it.operands[..], [Operand::Capability(capability)] if is_idle(capability)));
    ours.extensions.retain(
        |it| !matches!(&it.operands[..], [Operand::LiteralString(name)] if IDLE_EXTENSIONS.contains(&name.as_str())),
    );
    ours.execution_modes.retain(|it| {
        matches!(it.operands[..], [Operand::IdRef(of), Operand::ExecutionMode(mode), ..] if of == entry.function && KEPT_MODES.contains(&mode))
    });
    ours.entry_points.clear();
    Ok(ours)
}

struct Stager<'a> {
    module: &'a Module,
    dispatch: &'a Dispatch,
    b: Builder,
    uint: Id,
    interface: Vec<Id>,
}

impl Staged {
    pub fn new(module: &Module, entry: &Entry, model: ExecutionModel, dispatch: &Dispatch) -> Ran<Self> {
        let mut b = Builder::new_from_module(stripped(module, entry)?);
        let lists_all = module.minor >= 4;
        b.extension("SPV_KHR_storage_buffer_storage_class");
        if module.has(Capability::StorageInputOutput16) {
            [Capability::Int16, Capability::Float16].into_iter().for_each(|capability| b.capability(capability));
        }
        let (uint, main) = (b.type_int(32, 0), begin_entry(&mut b)?);
        let mut stager = Stager {
            module,
            dispatch,
            b,
            uint,
            interface: if lists_all { entry.interface.into() } else { Vec::new() },
        };
        let of_class = |class| {
            let variables = entry.interface.iter().filter_map(|&id| module.definition(id));
            Vec::from_iter(variables.filter(|at| module.pointer(at.ty).is_some_and(|it| it.0 == class)))
        };
        stager.fill(&of_class(StorageClass::Input), model)?;
        let void = stager.b.type_void();
        stager.b.function_call(void, None, entry.function, [])?;
        let slot = Slot {
            set: 0,
            binding: dispatch
                .resources
                .iter()
                .map(|it| it.slot.binding.saturating_add(1))
                .fold(first_unused_binding(module), u32::max),
            index: 0,
        };
        let (buffer, outputs) = stager.copy_out(&of_class(StorageClass::Output), slot)?;
        let Stager { mut b, mut interface, .. } = stager;
        interface.extend(lists_all.then_some(buffer));
        b.ret().and_then(|()| b.end_function())?;
        b.entry_point(model, main, entry.name.as_str(), interface);
        b.module_mut().execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(main));
        let (mut dispatch, bytes) = (dispatch.clone(), vec![0; 8 * (outputs.len() + 1)]);
        dispatch.resources.push(Resource { slot, shape: Shape::Buffer, usage: Usage::Writable, bytes });
        Ok(Self { words: b.module().assemble(), dispatch, outputs })
    }

    /// What the shader as it was would have left behind.
    pub fn finish(&self, mut outcome: Outcome) -> Outcome {
        let buffer = outcome.resources.pop().unwrap_or_default();
        let mut values = buffer.bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        outcome.discarded = values.next() == Some(0);
        let scalars = self
            .outputs
            .iter()
            .zip(values)
            .filter_map(|(&(slot, index, width), bits)| Some((slot?, index, Some(bits & mask(width)))));
        Outcome { outputs: StageOutput::gather(scalars), ..outcome }
    }
}

impl Stager<'_> {
    fn number(&mut self, number: u32) -> Id {
        self.b.constant_bit32(self.uint, number)
    }

    fn pointee(&self, variable: Instruction) -> Id {
        self.module.pointer(variable.ty).map_or(0, |pointer| pointer.1)
    }

    fn scalars(&self, variable: Instruction) -> Ran<Vec<StageScalar>> {
        Ok(StagePart::scalars(&self.module.stage_parts(variable).ok_or_else(unsupported)?).collect())
    }

    /// The types of the members, elements, columns or components.
    fn parts(&self, ty: Id) -> Option<Vec<Id>> {
        match self.module.ty(ty) {
            Type::Struct(members) => Some(members.into()),
            Type::Array { element, length } => Some(vec![element; self.module.default_value(length)? as usize]),
            Type::Vector { component: part, count } | Type::Matrix { column: part, count } => {
                Some(vec![part; count as usize])
            }
            _ => None,
        }
    }

    fn fill(&mut self, inputs: &[Instruction], model: ExecutionModel) -> Ran {
        let (module, dispatch) = (self.module, self.dispatch);
        let of_subgroup = |input: &Instruction| {
            let builtin = BuiltIn::from_u32(module.decoration(input.id, Decoration::BuiltIn)?)?;
            let is_given = dispatch.inputs.iter().any(|given| given.slot == StageSlot::BuiltIn(builtin as u32));
            (format!("{builtin:?}").starts_with("Subgroup") && !is_given).then_some(builtin)
        };
        for (input, kind) in inputs.iter().filter_map(|input| Some((*input, of_subgroup(input)?))) {
            let ty = self.pointee(input);
            let real = builtin(&mut self.b, StorageClass::Input, ty, kind);
            if model == ExecutionModel::Fragment {
                self.b.decorate(real, Decoration::Flat, []);
            }
            self.b.copy_memory(input.id, real, None, None, [])?;
            self.interface.push(real);
        }
        let given = Vec::from_iter(inputs.iter().copied().filter(|input| of_subgroup(input).is_none()));
        if model == ExecutionModel::Vertex {
            self.interface.extend(place_point(&mut self.b)?);
            return self.fill_lane(&given, 0);
        }
        let (lane, after, blocks) = (self.lane()?, self.b.id(), [(); 4].map(|()| self.b.id()));
        self.b.selection_merge(after, SelectionControl::NONE)?;
        self.b.switch(lane, blocks[0], (1..).map(Operand::LiteralBit32).zip(blocks[1..].iter().copied()))?;
        for (lane, block) in blocks.into_iter().enumerate() {
            self.b.begin_block(Some(block))?;
            self.fill_lane(&given, lane)?;
            self.b.branch(after)?;
        }
        Ok(self.b.begin_block(Some(after)).map(drop)?)
    }

    /// Of the quad, whose first pixel is the only one.
    fn lane(&mut self) -> Ran<Id> {
        let (uint, float) = (self.uint, self.b.type_float(32, None));
        let vector = self.b.type_vector(float, 4);
        let position = builtin(&mut self.b, StorageClass::Input, vector, BuiltIn::FragCoord);
        self.interface.push(position);
        let b = &mut self.b;
        let position = b.load(vector, None, position, None, [])?;
        let mut whole =
            |axis| b.composite_extract(float, None, position, [axis]).and_then(|at| b.convert_f_to_u(uint, None, at));
        let (x, y) = (whole(0)?, whole(1)?);
        Ok(b.i_add(uint, None, y, y).and_then(|row| b.i_add(uint, None, row, x))?)
    }

    fn fill_lane(&mut self, inputs: &[Instruction], lane: usize) -> Ran {
        for &input in inputs {
            let dispatch = self.dispatch;
            let mut bits = self
                .scalars(input)?
                .into_iter()
                .map(|(slot, index, width)| dispatch.input(lane, slot, index) & mask(width));
            let value = self.constant(self.pointee(input), &mut bits)?;
            self.b.store(input.id, value, None, [])?;
        }
        Ok(())
    }

    fn constant(&mut self, ty: Id, bits: &mut dyn Iterator<Item = u64>) -> Ran<Id> {
        if let Some(parts) = self.parts(ty) {
            let parts = parts.into_iter().map(|part| self.constant(part, bits)).collect::<Ran<Vec<_>>>()?;
            return Ok(self.b.constant_composite(ty, parts));
        }
        let (Numeric { class, width, signed, .. }, bits) =
            self.module.numeric(ty).zip(bits.next()).ok_or_else(unsupported)?;
        Ok(match (class, width) {
            (Class::Bool, _) if bits == 0 => self.b.constant_false(ty),
            (Class::Bool, _) => self.b.constant_true(ty),
            (_, 64) => self.b.constant_bit64(ty, bits),
            _ => self.b.constant_bit32(ty, if signed { sign_extend(bits, width) as u32 } else { bits as u32 }),
        })
    }

    /// Gives the buffer's variable, and what its scalars stand for.
    fn copy_out(&mut self, outputs: &[Instruction], slot: Slot) -> Ran<(Id, Vec<StageScalar>)> {
        let b = &mut self.b;
        let (pair, [array, block]) = (b.type_vector(self.uint, 2), [b.id(), b.id()]);
        b.type_runtime_array_id(Some(array), pair);
        b.type_struct_id(Some(block), [array]);
        let (buffer, pointer) =
            (global(b, StorageClass::StorageBuffer, block), b.type_pointer(None, StorageClass::StorageBuffer, pair));
        b.decorate(block, Decoration::Block, []);
        b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
        for (target, kind, number) in [
            (array, Decoration::ArrayStride, 8),
            (buffer, Decoration::DescriptorSet, slot.set),
            (buffer, Decoration::Binding, slot.binding),
        ] {
            b.decorate(target, kind, [Operand::LiteralBit32(number)]);
        }
        let (zero, one, mut meanings) = (self.number(0), self.number(1), Vec::new());
        let mut values = vec![self.b.constant_composite(pair, [one, one])];
        for &output in outputs {
            let ty = self.pointee(output);
            let value = self.b.load(ty, None, output.id, None, [])?;
            self.flatten((value, ty), pair, &mut values)?;
            meanings.extend(self.scalars(output)?);
        }
        for (index, value) in (0..).zip(values) {
            let index = self.number(index);
            let place = self.b.access_chain(pointer, None, buffer, [zero, index])?;
            self.b.store(place, value, None, [])?;
        }
        Ok((buffer, meanings))
    }

    /// Adds the bits of each scalar, as a `pair` of words.
    fn flatten(&mut self, (value, ty): (Id, Id), pair: Id, values: &mut Vec<Id>) -> Ran {
        if let Some(parts) = self.parts(ty) {
            return (0..).zip(parts).try_for_each(|(index, part)| {
                let value = self.b.composite_extract(part, None, value, [index])?;
                self.flatten((value, part), pair, values)
            });
        }
        let (uint, zero, one) = (self.uint, self.number(0), self.number(1));
        let (b, width) = (&mut self.b, self.module.numeric(ty).ok_or_else(unsupported)?.width);
        let word = match width {
            64 => {
                values.push(b.bitcast(pair, None, value)?);
                return Ok(());
            }
            1 => b.select(uint, None, value, one, zero)?,
            32 => b.bitcast(uint, None, value)?,
            _ => {
                let narrow = b.type_int(width, 0);
                b.bitcast(narrow, None, value).and_then(|bits| b.u_convert(uint, None, bits))?
            }
        };
        values.push(b.composite_construct(pair, None, [word, zero])?);
        Ok(())
    }
}
