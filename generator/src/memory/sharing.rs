//! Memory that several threads can reach. Barriers cut the entry point into phases, and in each phase an object is in
//! one [`Mode`], which decides the view that threads have of it. No mode allows a race.

use std::mem;
use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, StmtKind};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Space;

use crate::place::{HandleKind, Objects, Place, Rights, View};
use crate::stage::THREAD_ID;
use crate::state::Generator;
use crate::stmt::Atomic;
use crate::types::Ty;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Each thread owns a part: that of the thread whose number is its own xor this.
    Divided(u32),
    /// Each thread reads all of its group's parts.
    Read,
    Tally(Atomic),
    /// One thread of the group owns all of them, and the others keep away.
    Led,
}

pub(super) struct Shared {
    whole: View,
    /// The depth of the array that is divided among threads, and how many elements each has. Zero if it cannot be.
    axis: usize,
    per_thread: u32,
    mode: Mode,
}

impl Shared {
    fn is_group_memory(&self) -> bool {
        self.whole.space == Space::Workgroup
    }
}

/// `ty` with the array at depth `axis` cut to `length`.
fn narrowed(ty: &Ty, axis: usize, length: u32) -> Ty {
    match ty {
        Ty::Array(element, _) if axis == 0 => Ty::Array(element.clone(), length),
        Ty::Array(element, count) => Ty::array(narrowed(element, axis - 1, length), *count),
        _ => unreachable!("what is divided is an array"),
    }
}

fn with_constant(op: BinaryOp, left: Expr, right: u32, identity: u32) -> Expr {
    if right == identity { left } else { build::binary(op, left, build::uint(right)) }
}

impl Generator {
    /// Brings into scope a writable object that all groups can reach.
    pub(super) fn share_between_groups(&mut self, whole: View, axis: usize, per_thread: u32) {
        if self.grid.invocations() == 1 {
            self.bring_into_scope(whole);
            return;
        }
        let tally = self.draw_tally(&whole);
        if per_thread == 0 || (tally.is_some() && self.dice.chance(20)) {
            // Nothing orders one group after another, so this holds to the end.
            self.bring_into_scope(View { rights: tally.map_or(Rights::Read, Rights::Tally), ..whole });
        } else {
            self.share(Shared { whole, axis, per_thread, mode: Mode::Divided(0) });
        }
    }

    fn share(&mut self, shared: Shared) -> Rc<View> {
        let view = Rc::new(self.view_of(&shared));
        if shared.mode != Mode::Led {
            self.bring_into_scope(view.clone());
        }
        self.memory.phased |= shared.whole.object;
        self.memory.shared.push(shared);
        view
    }

    fn draw_tally(&mut self, view: &View) -> Option<Atomic> {
        let has_route =
            view.kind() != Some(HandleKind::Address) && (view.space != Space::Image || self.has(Feature::ImageAtomic));
        (self.has(Feature::Atomic) && has_route).then(|| self.dice.pick(&Atomic::COMMUTATIVE))
    }

    /// The thread's number within its group.
    fn lane(&self) -> Expr {
        let mask = if self.grid.groups() > 1 { self.grid.threads() - 1 } else { u32::MAX };
        with_constant(BinaryOp::BitAnd, build::name(THREAD_ID), mask, u32::MAX)
    }

    fn view_of(&self, shared: &Shared) -> View {
        let (threads, id) = (self.grid.threads(), build::name(THREAD_ID));
        let part = match shared.mode {
            Mode::Divided(turn) => {
                let id = if shared.is_group_memory() { self.lane() } else { id };
                Some((with_constant(BinaryOp::BitXor, id, turn, 0), 1))
            }
            _ if shared.is_group_memory() || self.grid.groups() == 1 => None,
            _ => Some((build::binary(BinaryOp::Subtract, id, self.lane()), threads)),
        };
        let rights = match shared.mode {
            Mode::Divided(_) | Mode::Led => Rights::Own,
            Mode::Read => Rights::Read,
            Mode::Tally(op) => Rights::Tally(op),
        };
        let mut view = View { rights, ..shared.whole.clone() };
        if let Some((first_thread, owners)) = part {
            view.ty = narrowed(&view.ty, shared.axis, owners * shared.per_thread);
            view.window = Some((shared.axis, with_constant(BinaryOp::Multiply, first_thread, shared.per_thread, 1)));
            view.through |= Objects::THREAD;
        }
        view
    }

    /// The first statements of the entry point.
    pub fn initialize_group_memory(&mut self) {
        self.memory.leader = self.dice.below(self.grid.threads());
        for (whole, per_thread) in mem::take(&mut self.memory.unset) {
            self.node(|g| {
                if g.grid.threads() == 1 {
                    let view = Rc::new(whole);
                    g.fill(Place::whole(&view));
                    g.bring_into_scope(view);
                    return;
                }
                let mode = if per_thread.is_some() { Mode::Divided(0) } else { Mode::Led };
                let shared = Shared { whole, axis: 0, per_thread: per_thread.unwrap_or(0), mode };
                let place = Place::whole(&Rc::new(g.view_of(&shared)));
                if mode == Mode::Led {
                    g.as_leader(|g| g.fill(place))
                } else {
                    g.fill(place)
                }
                g.share(shared);
            });
        }
        if self.memory.shared.iter().any(|shared| shared.mode == Mode::Led) {
            self.node(Generator::next_phase);
        }
    }

    fn as_leader(&mut self, build: impl FnOnce(&mut Self)) {
        let condition = build::binary(BinaryOp::Equal, self.lane(), build::uint(self.memory.leader));
        let then = self.block(build);
        self.emit(StmtKind::If { condition, then, otherwise: Vec::new() });
    }

    /// A block that only the leader runs, in which it may use what is led.
    pub fn lead(&mut self) -> Option<()> {
        let led = self.memory.shared.iter().filter(|shared| shared.mode == Mode::Led && self.is_top_level());
        let views: Vec<Rc<View>> = led.map(|shared| Rc::new(View { weight: 12, ..self.view_of(shared) })).collect();
        let objects = views.iter().map(|view| view.object).reduce(|all, object| all | object)?;
        self.memory.epoch += 1;
        self.as_leader(|g| {
            for view in &views {
                g.bring_into_scope(view.clone());
                g.exercise(view);
            }
            g.body();
            g.settle(|recent| recent.place.objects().meets(objects));
        });
        self.memory.epoch += 1;
        Some(())
    }

    /// A barrier that changes no rights.
    pub fn fence(&mut self) -> Option<()> {
        let memory = match self.options.stage {
            Stage::Compute => self.dice.pick(&["Group", "Device", "All"]),
            _ => return None,
        };
        let waits = (self.grid.threads() == 1 || self.is_top_level()) && self.dice.chance(50);
        self.frame.has_effects.then(|| self.barrier(memory, waits))
    }

    fn barrier(&mut self, memory: &str, waits: bool) {
        self.frame.writes |= Objects::SINKS;
        self.emit(build::call(
            format!("{memory}MemoryBarrier{}", if waits { "WithGroupSync" } else { "" }).as_str(),
            Vec::new(),
        ));
    }

    /// A barrier, after which the memory that it orders is shared out anew.
    pub fn next_phase(&mut self) -> Option<()> {
        if !self.is_top_level() || self.grid.threads() == 1 || self.memory.shared.is_empty() {
            return None;
        }
        let has_group_memory = self.memory.shared.iter().any(Shared::is_group_memory);
        let (orders_group, orders_device) = (has_group_memory, !has_group_memory || self.dice.chance(45));
        let is_ordered = |shared: &Shared| if shared.is_group_memory() { orders_group } else { orders_device };
        // Where one thread is still to use something, it cannot pass to another.
        let keeps_leader = self.memory.shared.iter().any(|shared| shared.mode == Mode::Led && !is_ordered(shared));
        let (ordered, others): (Vec<Shared>, _) = mem::take(&mut self.memory.shared).into_iter().partition(is_ordered);
        let objects = ordered.iter().fold(Objects::NONE, |all, shared| all | shared.whole.object);
        let is_tallied = |place: &Place| matches!(place.view.rights, Rights::Tally(_)) && place.view.is_global;
        let tallied: Vec<Place> =
            self.frame.recent.iter().map(|it| it.place.clone().fixed_prefix()).filter(is_tallied).collect();
        self.settle(|recent| recent.place.objects().meets(objects));
        self.frame.views.retain(|view| !view.object.meets(objects));
        self.barrier(
            if !orders_device {
                "Group"
            } else if orders_group {
                "All"
            } else {
                "Device"
            },
            true,
        );
        self.memory.shared = others;
        self.memory.epoch += 1;
        if !keeps_leader {
            self.memory.leader = self.dice.below(self.grid.threads());
        }
        for shared in ordered {
            let view = self.node(|g| {
                let mode = g.next_mode(&shared);
                g.share(Shared { mode, ..shared })
            });
            for place in tallied.iter().filter(|place| place.view.object == view.object) {
                self.remember(Place { view: view.clone(), ..place.clone() });
            }
            if self.frame.views.last().is_some_and(|last| Rc::ptr_eq(last, &view)) && self.dice.chance(60) {
                self.node(|g| g.exercise(&view));
            }
        }
        Some(())
    }

    fn next_mode(&mut self, shared: &Shared) -> Mode {
        let tally = self.draw_tally(&shared.whole);
        let weights =
            [4 * shared.per_thread.min(1), 3, 3 * u32::from(tally.is_some()), 2 * u32::from(self.has(Feature::Branch))];
        match (self.dice.weighted(&weights), tally) {
            // The total is worth a look.
            _ if matches!(shared.mode, Mode::Tally(_)) => Mode::Read,
            (Some(0), _) => Mode::Divided(self.dice.below(self.grid.threads())),
            (Some(2), Some(op)) => Mode::Tally(op),
            (Some(3), _) => Mode::Led,
            _ => Mode::Read,
        }
    }

    /// One more barrier, if group memory holds totals that nobody has seen.
    pub fn finish_tallies(&mut self) {
        if self.memory.shared.iter().any(|shared| shared.is_group_memory() && matches!(shared.mode, Mode::Tally(_))) {
            self.next_phase();
        }
    }
}
