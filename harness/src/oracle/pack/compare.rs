//! Unpacks what a run left behind, and finds the first scalar that is not the reference's. Padding is never looked at.

use hlslsmith_hlsl::case::Stored;
use hlslsmith_hlsl::types::Scalar;
use hlslsmith_interpreter::{Final, Mismatch, Outcome, Promise};
use hlslsmith_spirv::{self as spirv, Memory, Region, StageSlot};

use super::{Packed, Placement};
use crate::model::Symptom;

pub(crate) struct Difference {
    pub mismatch: Mismatch,
    pub symptom: Symptom,
    /// Only an `expect` line vouches for the value.
    pub is_unpromised: bool,
}

/// One scalar after a run.
#[derive(Clone, Copy)]
pub(crate) struct Got {
    pub bits: u64,
    /// The bits that have no defined value.
    pub undefined: u64,
}

impl Got {
    const NOTHING: Got = Got { bits: 0, undefined: u64::MAX };

    fn is_right(self, expected: Final, stored: Stored) -> bool {
        // Any word but zero reads as true.
        let bits = if stored.scalar == Scalar::Bool { (self.bits != 0).into() } else { self.bits };
        let matters = expected.meaningful & stored.fields.unwrap_or(u64::MAX);
        matters == 0
            || expected.promise == Promise::Nobody
            || self.undefined & matters == 0 && expected.accepts(stored, bits)
    }
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Packed<'_> {
    /// The scalars of the object at `index`; `None` for one that a run cannot change.
    pub fn unpack(&self, index: usize, run: &spirv::Outcome) -> Option<Vec<Got>> {
        let count = self.case.objects[index].initial.len();
        match &self.placements[index] {
            Placement::Bytes(region, shape) => {
                let memory = memory_of(*region, run)?;
                let read = |range: std::ops::Range<usize>| {
                    let undefined = memory.undefined.get(range.clone()).map_or(0, word);
                    memory.bytes.get(range).map_or(Got::NOTHING, |bytes| Got { bits: word(bytes), undefined })
                };
                Some(shape.ranges().take(count).map(read).collect())
            }
            Placement::Output(slots) => {
                let read = |&(slot, count): &(StageSlot, usize)| {
                    let scalars = run.outputs.iter().find(|output| output.slot == slot).map(|output| &output.scalars);
                    let bits = (0..count).map(move |at| scalars?.get(at).copied()?);
                    bits.map(|bits| bits.map_or(Got::NOTHING, |bits| Got { bits, undefined: 0 }))
                };
                (!run.discarded).then(|| slots.iter().flat_map(read).collect())
            }
            Placement::Input => None,
        }
    }

    /// Read-only objects are compared too: they must come back as they went in.
    pub fn first_difference(
        &self,
        expected: &Outcome,
        run: &spirv::Outcome,
        skips_addresses: bool,
    ) -> Option<Difference> {
        if expected.discarded != run.discarded && !expected.coverage.leaves_discard_open {
            let fate = |discarded| if discarded { "a discard" } else { "no discard" }.to_owned();
            let mismatch =
                Mismatch { place: "the pixel".into(), expected: fate(expected.discarded), got: fate(run.discarded) };
            return Some(Difference { mismatch, symptom: Symptom::WrongValue, is_unpromised: false });
        }
        let types = &self.case.program.types;
        let objects = self.case.objects.iter().zip(&expected.objects).enumerate();
        let first = |promise| {
            objects.clone().find_map(|(index, (object, finals))| {
                let got = self.unpack(index, run)?;
                let is_wrong = |((got, expected), stored): ((&Got, &Final), Stored)| {
                    expected.promise == promise
                        && !(got.is_right(*expected, stored) || skips_addresses && expected.is_address)
                };
                let at = got.iter().zip(finals).zip(object.stored(types)).position(is_wrong)?;
                let is_undefined = got[at].undefined & finals[at].meaningful != 0;
                let mismatch = Mismatch {
                    place: object.place(types, at),
                    expected: finals[at].show(object.stored(types).nth(at)?),
                    got: if is_undefined { "an undefined value".into() } else { object.show(types, at, got[at].bits) },
                };
                let symptom = match (is_undefined, finals[at].bits) {
                    (false, _) => Symptom::WrongValue,
                    (true, 0) => Symptom::UndefinedZero,
                    (true, _) => Symptom::Undefined,
                };
                Some(Difference { mismatch, symptom, is_unpromised: promise == Promise::Expectation })
            })
        };
        first(Promise::Specification)
            .or_else(|| (!self.case.header.expects.is_empty()).then(|| first(Promise::Expectation))?)
    }
}

fn memory_of(region: Region, run: &spirv::Outcome) -> Option<&Memory> {
    match region {
        Region::Resource(index) => run.resources.get(index),
        Region::Device(index) => run.device_memory.get(index),
        Region::PushConstants => None,
    }
}
