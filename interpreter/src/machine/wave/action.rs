//! What the lanes of a wave or a quad compute together.

use hlslsmith_hlsl::program::{Among, BinaryOp, Combination, Derivative, Grain, Wave};
use hlslsmith_hlsl::types::Scalar;

use super::Lane;
use crate::cell::Cell;
use crate::code::{Collective, Slot, Together};
use crate::machine::Machine;
use crate::number::{self, Binary, Estimate, Unary, mask};
use crate::{Stop, Undefined};

impl Machine<'_> {
    fn of(&self, lane: Lane, slot: Slot) -> Cell {
        self.cells[(lane.area + slot) as usize]
    }

    fn give(&mut self, lane: Lane, slot: Slot, cell: Cell) {
        self.cells[(lane.area + slot) as usize] = cell;
    }

    fn inactive(&mut self) -> Cell {
        self.ledger.unspecified(Undefined::InactiveLane, "the lane that this reads takes no part")
    }

    /// `lanes` are in order. For an operation of a quad, they are of one quad.
    pub(super) fn act(&mut self, collective: &Collective, lanes: &[Lane]) -> Result<(), Stop> {
        let Collective { action, count, dst, value, .. } = *collective;
        self.steps += lanes.len() as u64 * u64::from(count);
        match action {
            Together::Wave(Wave::IsFirstLane) => {
                lanes.iter().for_each(|&lane| self.give(lane, dst, Cell::new((lane.index == lanes[0].index).into())));
            }
            Together::Wave(Wave::Ballot) => {
                let words = self.ballot(lanes, |this, lane| Ok(this.of(lane, value)))?;
                lanes.iter().for_each(|&lane| (dst..).zip(words).for_each(|(dst, word)| self.give(lane, dst, word)));
            }
            Together::Wave(Wave::Match) => {
                for &own in lanes {
                    let words = self.ballot(lanes, |this, other| this.are_equal(collective, 0..count, [own, other]))?;
                    (dst..).zip(words).for_each(|(dst, word)| self.give(own, dst, word));
                }
            }
            _ => {
                for component in 0..count {
                    let results = self.component(collective, component, lanes)?;
                    lanes.iter().zip(results).for_each(|(&lane, result)| self.give(lane, dst + component, result));
                }
            }
        }
        Ok(())
    }

    /// One component of each lane's result.
    fn component(&mut self, collective: &Collective, component: u32, lanes: &[Lane]) -> Result<Vec<Cell>, Stop> {
        let (scalar, value) = (collective.scalar, collective.value + component);
        let read =
            |this: &mut Self, index: Option<u64>| match lanes.iter().find(|lane| Some(lane.index.into()) == index) {
                Some(&source) => this.of(source, value),
                None => this.inactive(),
            };
        let chosen = |this: &Self, lane: Lane| this.ledger.definite(this.of(lane, collective.other), "a lane");
        let each = |this: &mut Self, &lane: &Lane| {
            Ok(match collective.action {
                Together::Wave(Wave::ReadFirst) => this.of(lanes[0], value),
                Together::Wave(Wave::ReadLane) => read(this, chosen(this, lane).ok()),
                Together::Wave(Wave::ReadQuadLane) => {
                    let within = chosen(this, lane).ok().filter(|&within| within < 4);
                    read(this, within.map(|within| u64::from(lane.index & !3) + within))
                }
                Together::Wave(Wave::ReadAcross(bits)) => read(this, Some((lane.index ^ u32::from(bits)).into())),
                Together::Wave(Wave::Combine(combination, _)) => {
                    let members = this.partition(collective.other, lane, lanes);
                    let lower =
                        members.map(|members| Vec::from_iter(members.into_iter().filter(|it| it.index < lane.index)));
                    match lower {
                        Some(lower) => this.combined(combination, scalar, value, &lower)?[lower.len()],
                        None => {
                            this.ledger.unspecified(Undefined::BadOperand, "the masks are no partition of the lanes")
                        }
                    }
                }
                Together::Derivative(derivative) => this.derivative(derivative, (scalar, value), lane, lanes)?,
                Together::Wave(_) => unreachable!("the others give every lane its result at once"),
            })
        };
        match collective.action {
            Together::Wave(Wave::Combine(combination, Among::All)) => {
                Ok(vec![self.combined(combination, scalar, value, lanes)?[lanes.len()]; lanes.len()])
            }
            Together::Wave(Wave::Combine(combination, Among::Lower)) => {
                self.combined(combination, scalar, value, lanes)
            }
            Together::Wave(Wave::AllEqual) => {
                let all = lanes.iter().skip(1).try_fold(Cell::new(1), |all, &other| {
                    let equal = self.are_equal(collective, component..component + 1, [lanes[0], other])?;
                    self.both(all, equal)
                });
                Ok(vec![all?; lanes.len()])
            }
            _ => lanes.iter().map(|lane| each(self, lane)).collect(),
        }
    }

    fn both(&mut self, one: Cell, other: Cell) -> Result<Cell, Stop> {
        number::binary(&mut self.ledger, Binary::Operator(BinaryOp::And), Scalar::Bool, one, other)
    }

    fn are_equal(
        &mut self,
        collective: &Collective,
        mut components: std::ops::Range<u32>,
        pair: [Lane; 2],
    ) -> Result<Cell, Stop> {
        self.steps += 1;
        components.try_fold(Cell::new(1), |all, component| {
            if pair[0].index == pair[1].index {
                return Ok(all);
            }
            let [left, right] = pair.map(|lane| self.of(lane, collective.value + component));
            let equal =
                number::binary(&mut self.ledger, Binary::Operator(BinaryOp::Equal), collective.scalar, left, right)?;
            self.both(all, equal)
        })
    }

    fn ballot(
        &mut self,
        lanes: &[Lane],
        mut vote: impl FnMut(&mut Self, Lane) -> Result<Cell, Stop>,
    ) -> Result<[Cell; 4], Stop> {
        let mut words = [Cell::new(0); 4];
        for &lane in lanes {
            let (vote, word) = (vote(self, lane)?, &mut words[lane.index as usize / 32]);
            *word = Cell::marked(word.bits | vote.bits << (lane.index % 32), word.mark.max(vote.mark));
        }
        Ok(words)
    }

    /// The lanes in the mask of `own`, if it is among them and they all have that mask.
    fn partition(&mut self, masks: Slot, own: Lane, lanes: &[Lane]) -> Option<Vec<Lane>> {
        self.steps += lanes.len() as u64;
        let active = lanes.iter().fold(0u128, |all, lane| all | 1 << lane.index);
        let mask = |lane: Lane| {
            let word = |at: u32| self.ledger.definite(self.of(lane, masks + at), "lanes").ok();
            (0..4).try_fold(0, |all, at| Some(all | u128::from(word(at)?) << (32 * at))).map(|mask| mask & active)
        };
        let ours = mask(own).filter(|mask| mask >> own.index & 1 != 0)?;
        let agrees = |&lane: &Lane| {
            mask(lane).is_some_and(|mask| mask == ours || mask & ours == 0 && ours >> lane.index & 1 == 0)
        };
        lanes.iter().all(agrees).then(|| lanes.iter().copied().filter(|lane| ours >> lane.index & 1 != 0).collect())
    }

    /// What none of `lanes` combine to, what the first does, the first two, and so on to all.
    fn combined(
        &mut self,
        combination: Combination,
        scalar: Scalar,
        value: Slot,
        lanes: &[Lane],
    ) -> Result<Vec<Cell>, Stop> {
        // Sums and products wrap, whatever their signedness.
        let wrapping = match scalar {
            Scalar::I16 => Scalar::U16,
            Scalar::I32 => Scalar::U32,
            Scalar::I64 => Scalar::U64,
            other => other,
        };
        let (op, scalar, identity) = match combination {
            Combination::Sum => (Binary::Operator(BinaryOp::Add), wrapping, 0),
            Combination::Product => (Binary::Operator(BinaryOp::Multiply), wrapping, number::constant(scalar, 1)),
            Combination::Min => (Binary::Min, scalar, 0),
            Combination::Max => (Binary::Max, scalar, 0),
            Combination::And => (Binary::Operator(BinaryOp::And), scalar, mask(scalar)),
            Combination::Or => (Binary::Operator(BinaryOp::Or), scalar, 0),
            Combination::Xor => (Binary::Operator(BinaryOp::Xor), scalar, 0),
        };
        let mut totals = vec![Cell::new(identity)];
        for (at, &lane) in lanes.iter().enumerate() {
            let own = self.of(lane, value);
            totals.push(if at == 0 { own } else { number::binary(&mut self.ledger, op, scalar, totals[at], own)? });
        }
        Ok(totals)
    }

    fn derivative(
        &mut self,
        derivative: Derivative,
        (scalar, value): (Scalar, Slot),
        own: Lane,
        quad: &[Lane],
    ) -> Result<Cell, Stop> {
        let Ok(quad) = <[Lane; 4]>::try_from(quad) else {
            return Ok(self.ledger.unspecified(Undefined::InactiveLane, "not all of the quad reach this derivative"));
        };
        let step = 1 << usize::from(derivative.is_vertical);
        let mut from = |first: usize| {
            let [near, far] = [first, first + step].map(|at| self.of(quad[at], value));
            let difference = number::binary(&mut self.ledger, Binary::Operator(BinaryOp::Subtract), scalar, far, near)?;
            number::unary(&mut self.ledger, Unary::Settle, scalar, difference)
        };
        if derivative.grain == Grain::Fine {
            return from(own.index as usize & 3 & !step);
        }
        let (first, second) = (from(0)?, from(3 & !step)?);
        Ok(match [first, second].into_iter().find(|cell| !cell.mark.is_number()) {
            Some(unspecified) => self.ledger.derived(unspecified.mark),
            None => Estimate::settled(scalar, first).hull(Estimate::settled(scalar, second)).cell(),
        })
    }
}
