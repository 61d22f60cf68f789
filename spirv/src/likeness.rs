//! Runs two modules of one shader on the same made-up inputs, for when nothing says what the right values are.
//!
//! Compilers may round differently. So floats need only be near each other, and a scalar counts only where every module
//! that is trusted agrees on it, also when the inputs are nudged in their last places.

use std::fmt;
use std::ops::Range;

use half::f16;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};

use crate::dispatch::number;
use crate::module::{Class, Id, Image, Instruction, MatrixLayout, Module, StagePart, Type};
use crate::reflect::{descriptor_count, descriptor_kind, reflect};
use crate::{
    Component, DescriptorKind, Dispatch, ExecutionError, Options, Outcome, Resource, Sampler, Shape, Slot, StageSlot,
    StageValue, Texels,
};

/// In a runtime array.
const ELEMENTS: usize = 1024;
const DESCRIPTORS: u32 = 4;
const SIDE: u32 = 16;
const MOST_SCALARS: usize = 1 << 16;
const MOST_STEPS: u64 = 20_000_000;
/// As a share of the value, or of 1 if that is more.
const TOLERANCE: f64 = 1.0 / 256.0;

/// What the new module does otherwise than those that are trusted.
#[derive(Clone, Debug, PartialEq)]
pub struct Unlikeness(String);

impl fmt::Display for Unlikeness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where a scalar lies.
#[derive(Clone)]
enum Place {
    Bytes(usize, Range<usize>),
    Output(StageSlot, usize),
}

#[derive(Clone, Copy)]
struct Kind {
    class: Class,
    width: u32,
}

impl Kind {
    fn real(self, bits: u64) -> Option<f64> {
        (self.class == Class::Float).then(|| match self.width {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        })
    }

    fn are_alike(self, one: u64, other: u64, tolerance: f64) -> bool {
        let is_near = |(a, b): (f64, f64)| {
            (a - b).abs() <= tolerance * a.abs().max(1.0) * if self.width == 16 { 8.0 } else { 1.0 }
        };
        self.real(one).zip(self.real(other)).map_or(one == other, is_near)
    }

    fn show(self, bits: u64) -> String {
        self.real(bits).map_or(bits.to_string(), |real| (real as f32).to_string())
    }
}

/// The bytes of each.
type Scalars = Vec<(Range<usize>, Kind)>;

struct Maker<'m> {
    module: &'m Module,
    rng: ChaCha8Rng,
    is_nudged: bool,
    dispatch: Dispatch,
    results: Vec<(Place, Kind)>,
}

/// Gives how many scalars are alike in `new` and `trusted`, on the inputs that `seed` stands for.
pub(crate) fn compare(
    new: &Module,
    trusted: &[Module],
    seed: u64,
) -> Result<Result<usize, Unlikeness>, ExecutionError> {
    let first = trusted.first().ok_or_else(|| ExecutionError::Mismatch("no module is trusted".into()))?;
    let (ours, theirs) = (reflect(new).descriptors, reflect(first).descriptors);
    if !ours.iter().all(|one| {
        theirs.iter().any(|other| (&one.name, one.set, one.binding) == (&other.name, other.set, other.binding))
    }) {
        return Err(ExecutionError::Mismatch("the two builds bind resources differently".into()));
    }
    let [plain, nudged] = [false, true].map(|is_nudged| Maker::make(first, seed, is_nudged));
    let (plain, nudged) = (plain?, nudged?);
    let options = Options { max_steps: MOST_STEPS, is_lenient: true, ..Options::default() };
    let runs = trusted.iter().map(|module| (module, &plain.dispatch)).chain([(first, &nudged.dispatch)]);
    let olds = runs
        .map(|(module, dispatch)| crate::execute::execute(module, dispatch, &options))
        .collect::<Result<Vec<_>, _>>()?;
    if olds.iter().any(|old| old.trap.is_some() || old.discarded != olds[0].discarded) {
        return Ok(Ok(0));
    }
    let outcome = crate::execute::execute(new, &plain.dispatch, &options)?;
    if outcome.discarded != olds[0].discarded {
        return Ok(Err(Unlikeness(format!("the pixel is {}discarded", if outcome.discarded { "" } else { "not " }))));
    }
    let mut compared = usize::from(outcome.discarded);
    for (place, kind) in &plain.results {
        let agree = |bits: &u64| {
            olds.iter().all(|old| read(old, place).is_some_and(|old| kind.are_alike(*bits, old, TOLERANCE / 64.0)))
        };
        let Some(old) = read(&olds[0], place).filter(agree) else { continue };
        let (name, is_written) = match place {
            Place::Output(slot, index) => (format!("scalar {index} of the output at {slot:?}"), true),
            Place::Bytes(resource, bytes) => {
                let Resource { slot, bytes: before, .. } = &plain.dispatch.resources[*resource];
                (
                    format!("byte {} at set {}, binding {}", bytes.start, slot.set, slot.binding),
                    number(&before[bytes.clone()]) != old,
                )
            }
        };
        match read(&outcome, place) {
            Some(got) if kind.are_alike(old, got, TOLERANCE) => compared += usize::from(is_written),
            got => {
                let got = got.map_or("an undefined value".into(), |bits| kind.show(bits));
                return Ok(Err(Unlikeness(format!("{name} gets {got}, not {}", kind.show(old)))));
            }
        }
    }
    Ok(Ok(compared))
}

fn read(outcome: &Outcome, place: &Place) -> Option<u64> {
    match place {
        Place::Output(slot, index) => {
            *outcome.outputs.iter().find(|it| it.slot == *slot && !outcome.discarded)?.scalars.get(*index)?
        }
        Place::Bytes(resource, bytes) => {
            let memory = &outcome.resources[*resource];
            (number(&memory.undefined[bytes.clone()]) == 0).then(|| number(&memory.bytes[bytes.clone()]))
        }
    }
}

fn too_large() -> ExecutionError {
    ExecutionError::Unsupported("making up so large an input".into())
}

impl<'m> Maker<'m> {
    fn make(module: &'m Module, seed: u64, is_nudged: bool) -> Result<Self, ExecutionError> {
        let mut maker = Maker {
            module,
            rng: ChaCha8Rng::seed_from_u64(seed),
            is_nudged,
            dispatch: Dispatch::default(),
            results: Vec::new(),
        };
        for variable in module.globals().filter(|at| at.op == Op::Variable) {
            let Some((class, ty)) = module.pointer(variable.ty) else { continue };
            match descriptor_kind(variable) {
                Some(kind) => maker.descriptor(variable, kind, ty),
                None if matches!(class, StorageClass::Input | StorageClass::Output) => {
                    maker.stage_variable(variable, class, ty)
                }
                None => Some(()),
            }
            .ok_or_else(too_large)?;
        }
        Ok(maker)
    }

    fn draw(&mut self, kind: Kind) -> u64 {
        let (drawn, nudge) = (self.rng.next_u32(), if self.is_nudged { 3 } else { 0 });
        let real = f64::from(50 + drawn % 950) / 1000.0;
        match (kind.class, kind.width) {
            (Class::Float, 16) => f16::from_f64(real).to_bits().into(),
            (Class::Float, 32) => u64::from((real as f32).to_bits()) + nudge,
            (Class::Float, _) => real.to_bits() + nudge,
            (Class::Bool, _) => u64::from(drawn % 2),
            (Class::Int, _) => u64::from(drawn % 4),
        }
    }

    /// In the order of the scalars. A runtime array counts as its first element.
    fn kinds(&self, ty: Id, all: &mut Vec<Kind>) -> Option<()> {
        (all.len() < MOST_SCALARS).then_some(())?;
        self.module.visit()?;
        let (part, count) = match self.module.ty(ty) {
            Type::Struct(members) => return members.iter().try_for_each(|&member| self.kinds(member, all)),
            Type::Vector { component: part, count } | Type::Matrix { column: part, count } => (part, count.into()),
            Type::Array { element, length } => (element, self.module.default_value(length)?),
            Type::RuntimeArray { element } => (element, 1),
            _ => {
                let numeric = self.module.numeric(ty).filter(|it| matches!(it.width, 1 | 8 | 16 | 32 | 64));
                all.push(
                    numeric
                        .map_or(Kind { class: Class::Int, width: 64 }, |it| Kind { class: it.class, width: it.width }),
                );
                return Some(());
            }
        };
        (0..count).try_for_each(|_| self.kinds(part, all))
    }

    fn stage_variable(&mut self, variable: Instruction, class: StorageClass, ty: Id) -> Option<()> {
        let mut kinds = Vec::new();
        self.kinds(ty, &mut kinds)?;
        for ((slot, index, _), kind) in StagePart::scalars(&self.module.stage_parts(variable)?).zip(kinds) {
            match slot {
                Some(slot) if class == StorageClass::Output => self.results.push((Place::Output(slot, index), kind)),
                Some(slot @ StageSlot::Location(_)) => {
                    let (bits, inputs) = (self.draw(kind), &mut self.dispatch.inputs);
                    if inputs.last().is_none_or(|last| last.slot != slot) {
                        inputs.push(StageValue { slot, scalars: vec![0; index] });
                    }
                    inputs.last_mut()?.scalars.push(bits);
                }
                _ => {}
            }
        }
        Some(())
    }

    fn descriptor(&mut self, variable: Instruction, kind: DescriptorKind, ty: Id) -> Option<()> {
        let (module, usage) = (self.module, crate::bound::usage(variable, kind));
        let decoration = |kind| module.decoration(variable.id, kind).unwrap_or(0);
        let inner = module.innermost(ty);
        let inner = if let Type::SampledImage { image } = module.ty(inner) { image } else { inner };
        for index in 0..descriptor_count(module, ty).unwrap_or(DESCRIPTORS).min(DESCRIPTORS) {
            let slot =
                Slot { set: decoration(Decoration::DescriptorSet), binding: decoration(Decoration::Binding), index };
            if matches!(kind, DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler) {
                let sampler =
                    Sampler { magnifies_linearly: true, minifies_linearly: true, comparison: 1, ..Sampler::default() };
                self.dispatch.resources.push(Resource {
                    slot,
                    shape: Shape::Sampler(sampler),
                    usage,
                    bytes: Vec::new(),
                });
            }
            let (shape, scalars) = match module.ty(inner) {
                Type::Image(image) => self.texels(image)?,
                Type::Struct(_) => (Shape::Buffer, self.block(inner)?),
                _ => continue,
            };
            let mut bytes = vec![0; scalars.iter().map(|(range, _)| range.end).max().filter(|&end| end < 16 << 20)?];
            for (range, kind) in scalars {
                bytes[range.clone()].copy_from_slice(self.draw(kind).to_le_bytes().get(..range.len())?);
                let place = Place::Bytes(self.dispatch.resources.len(), range);
                self.results.extend((usage == crate::Usage::Writable).then_some((place, kind)));
            }
            match kind {
                DescriptorKind::PushConstants => self.dispatch.push_constants = bytes,
                _ => self.dispatch.resources.push(Resource { slot, shape, usage, bytes }),
            }
        }
        (self.results.len() < 64 * MOST_SCALARS).then_some(())
    }

    fn texels(&self, image: Image) -> Option<(Shape, Scalars)> {
        let numeric = self.module.numeric(image.texel).filter(|it| it.width == 32)?;
        let (class, mut extent) = (numeric.class, [1; 3]);
        extent[..(image.coordinates() as usize).min(3)].fill(SIDE);
        extent[2] = if image.dim == Dim::DimCube { 6 } else { extent[2].min(4) };
        let texels = Texels::plain(extent, if class == Class::Float { Component::F32 } else { Component::U32 }, 4);
        let scalars =
            (0..4 * extent.iter().product::<u32>() as usize).map(|at| (4 * at..4 * at + 4, Kind { class, width: 32 }));
        Some((Shape::Texels(texels), scalars.collect()))
    }

    fn block(&self, ty: Id) -> Option<Scalars> {
        let (module, mut kinds, mut scalars) = (self.module, Vec::new(), Vec::new());
        self.kinds(ty, &mut kinds)?;
        module
            .place_scalars(
                (ty, MatrixLayout::default()),
                &|length| module.default_value(length),
                MOST_SCALARS,
                &mut scalars,
            )
            .ok()?;
        let stride = match module.ty(ty) {
            Type::Struct(&[only]) if module.op_of(only) == Op::TypeRuntimeArray => {
                module.decoration(only, Decoration::ArrayStride)
            }
            _ => None,
        };
        let count = stride.map_or(1, |_| ELEMENTS.min(MOST_SCALARS / scalars.len().max(1)));
        let starts = (0..count).map(|element| element * stride.unwrap_or(0) as usize);
        let placed = |start: usize| {
            scalars.iter().map(move |it| start + it.offset as usize..start + (it.offset as usize + it.size as usize))
        };
        Some(starts.flat_map(|start| placed(start).zip(kinds.iter().copied())).collect())
    }
}
