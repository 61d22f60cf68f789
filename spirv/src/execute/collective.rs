//! What the lanes of a subgroup or a quad compute together.

use super::cell::{Cell, Lane, Widths};
use super::code::{Action, Collective, Count, Register, Scan, Target};
use super::machine::Invocation;
use super::{float, integer};

/// Lanes that act together, in order.
pub(super) struct Tangle<'a> {
    pub lanes: &'a mut [Invocation],
    /// Lanes in a subgroup.
    pub size: u32,
}

fn apply(lane: Lane, a: Cell, b: Cell, widths: Widths) -> Cell {
    lane(&[a, b, Cell::ZERO, Cell::ZERO], widths).cut_to(widths.result)
}

fn mask_in(invocation: &Invocation, first: Register) -> Option<u128> {
    let words = invocation.registers[first as usize..][..4].iter().rev();
    words.map(|word| word.defined()).try_fold(0, |mask, word| Some(mask << 32 | u128::from(word?)))
}

impl Tangle<'_> {
    pub fn act(self, collective: &Collective) {
        let each = |own| (0..collective.results).map(move |component| (own, component));
        let places = self.lanes.iter().flat_map(each);
        let results =
            Vec::from_iter(places.map(|(own, at)| self.result(collective, own, at).unwrap_or(Cell::UNDEFINED)));
        for (own, results) in self.lanes.iter_mut().zip(results.chunks(collective.results as usize)) {
            own.registers[collective.to as usize..][..results.len()].copy_from_slice(results);
        }
    }

    fn number(&self, invocation: &Invocation) -> u32 {
        invocation.position % self.size
    }

    /// One component of one lane's result.
    fn result(&self, collective: &Collective, own: &Invocation, component: u32) -> Option<Cell> {
        let Collective { action, value, other, width, .. } = *collective;
        let of = |lane: &Invocation| lane.registers[(value + component) as usize];
        let from = |number: u64| self.lanes.iter().find(|lane| u64::from(self.number(lane)) == number).map(of);
        let (number, argument) = (u64::from(self.number(own)), own.registers[other as usize].defined());
        let equal = |compare, lane: &Invocation| {
            let pairs = (value..value + collective.count).map(|at| [own, lane].map(|it| it.registers[at as usize]));
            let tests = pairs.map(|[a, b]| apply(compare, a, b, Widths::converting(width, 1)));
            tests
                .filter(|_| lane.position != own.position)
                .fold(Cell::new(1), |all, one| apply(integer::AND, all, one, Widths::all(1)))
        };
        match action {
            Action::Elect => Some(Cell::new((own.position == self.lanes[0].position).into())),
            Action::Ballot => Some(self.ballot(component, |lane| lane.registers[value as usize])),
            Action::Partition(compare) => Some(self.ballot(component, |lane| equal(compare, lane))),
            Action::AllEqual(compare) => self
                .lanes
                .iter()
                .map(|lane| equal(compare, lane))
                .reduce(|all, one| apply(integer::AND, all, one, Widths::all(1))),
            Action::Read(Target::First) => self.lanes.first().map(of),
            Action::Read(Target::Lane) => from(argument?),
            Action::Read(Target::Xor) => from(number ^ argument?),
            Action::Read(Target::Up) => from(number.checked_sub(argument?)?),
            Action::Read(Target::Down) => from(number.checked_add(argument?)?),
            Action::Read(Target::InQuad) => from(number & !3 | argument.filter(|&within| within < 4)?),
            Action::Combine { lane, identity, scan, is_partitioned } => {
                let members = if is_partitioned { mask_in(own, other)? } else { self.cluster(number, argument?) };
                let members = members & self.scanned(scan, number);
                let values = self.lanes.iter().filter(|it| members >> self.number(it) & 1 != 0).map(of);
                Some(values.reduce(|all, one| apply(lane, all, one, Widths::all(width))).unwrap_or(Cell::new(identity)))
            }
            Action::Count(count) => {
                let mask = mask_in(own, value)? & self.scanned(Scan::Reduce, number);
                Some(Cell::new(match count {
                    Count::Own => (mask >> number) as u64 & 1,
                    Count::Bit => (mask >> argument.filter(|&bit| bit < self.size.into())?) as u64 & 1,
                    Count::Ones(scan) => (mask & self.scanned(scan, number)).count_ones().into(),
                    Count::Lowest => Some(mask.trailing_zeros()).filter(|_| mask != 0)?.into(),
                    Count::Highest => mask.checked_ilog2()?.into(),
                }))
            }
            Action::Derivative { step, is_fine } => {
                let near = number & !if is_fine { u64::from(step) } else { 3 };
                Some(apply(float::SUBTRACT, from(near + u64::from(step))?, from(near)?, Widths::all(width)))
            }
        }
    }

    fn ballot(&self, word: u32, vote: impl Fn(&Invocation) -> Cell) -> Cell {
        let voters = self.lanes.iter().filter(|lane| self.number(lane) / 32 == word);
        voters
            .map(|lane| vote(lane).cut_to(1).map(|bit| bit << (self.number(lane) % 32)))
            .fold(Cell::ZERO, Cell::beside)
    }

    /// The lanes of the cluster that has lane `number`. A size of 0 stands for the subgroup.
    fn cluster(&self, number: u64, size: u64) -> u128 {
        if (1..128).contains(&size) { ((1 << size) - 1) << (number / size * size) } else { u128::MAX }
    }

    /// The lanes that count for lane `number`.
    fn scanned(&self, scan: Scan, number: u64) -> u128 {
        let count = match scan {
            Scan::Reduce => self.size,
            Scan::Inclusive => number as u32 + 1,
            Scan::Exclusive => number as u32,
        };
        u128::MAX.unbounded_shr(128 - count)
    }
}
