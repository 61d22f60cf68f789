//! What is known while a case is being built, and the way that choices are made.

use std::mem;
use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::syntax::ast::Stmt;

use crate::Config;
use crate::dice::{Dice, Entropy};
use crate::function::{Callable, Pin, Returning};
use crate::library::{Choice, Object, Tame};
use crate::memory::Memory;
use crate::module::Module;
use crate::observe::{Recent, Sink};
use crate::place::{Objects, View};
use crate::stage::Grid;
use crate::swarm::{Kind, Swarm};
use crate::types::Palette;

pub struct Generator {
    entropy: Entropy,
    pub dice: Dice,
    swarm: Swarm,
    size: f32,
    pub options: Options,
    pub grid: Grid,
    pub palette: Palette,
    pub memory: Memory,
    pub sinks: Vec<Sink>,
    pub callables: Vec<Rc<Callable>>,
    /// What the library has for this case, in a list for each feature.
    pub library: Vec<Vec<Choice>>,
    pub objects: Vec<Object>,
    pub tame: Tame,
    /// Whether the case may ask for maximal reconvergence.
    pub may_reconverge: bool,
    /// Whether a wild case already has something that is not run, or not defined. From then on no value need be.
    pub is_unrun: bool,
    pub module: Module,
    pub frame: Frame,
    /// The number of the declaration or top-level statement under way. Names are made from it, so that a change in
    /// one renames nothing in the others.
    pub unit: u32,
    names: Vec<(&'static str, u32)>,
}

/// The function whose body is being built.
#[derive(Default)]
pub struct Frame {
    pub views: Vec<Rc<View>>,
    /// The statements of the innermost block so far.
    pub block: Vec<Stmt>,
    pub recent: Vec<Recent>,
    /// How many local objects are in scope.
    pub locals: u32,
    /// The global objects that the function may name.
    pub reachable: Objects,
    /// Objects that must not be touched just now: an unsequenced operand writes them, or an argument names them.
    pub hidden: Objects,
    pub reads: Objects,
    pub writes: Objects,
    /// Whether the function may write anything but its own variables.
    pub has_effects: bool,
    /// How many structs are declared above the function.
    pub level: usize,
    /// How many calls lead here.
    pub depth: u32,
    /// How many blocks are open.
    pub nesting: u32,
    /// How many argument lists are open.
    pub arguments: u32,
    /// How many subscripts are open.
    pub subscripts: u32,
    /// The expression under way only steers: it is an index or a condition.
    pub is_steering: bool,
    /// Whether the operands of operators on integers are to be literals.
    pub takes_literals: bool,
    /// At most how often the current statement runs in a call, and how many statements a call runs.
    pub trips: u32,
    pub cost: u32,
    pub exits: Exits,
    /// What the function needs of the space of `this`.
    pub pin: Pin,
    /// The local that sums up what a function without sinks has stored.
    pub digest: Option<String>,
}

/// The jumps that are legal just now.
#[derive(Clone, Default)]
pub struct Exits {
    pub can_break: bool,
    pub can_continue: bool,
    pub can_return: Option<Returning>,
}

/// One way to build a `T` from an `A`. It applies if the case has the features that it needs and `build` gives
/// something. A `build` that gives nothing has emitted nothing and defined no function.
pub struct Row<A: ?Sized, T> {
    needs: &'static [Feature],
    weight: u32,
    build: fn(&mut Generator, &A) -> Option<T>,
}

pub const fn row<A: ?Sized, T>(
    needs: &'static [Feature],
    weight: u32,
    build: fn(&mut Generator, &A) -> Option<T>,
) -> Row<A, T> {
    Row { needs, weight, build }
}

const MOST_ROWS: usize = 48;

impl Generator {
    pub fn new(entropy: Entropy, config: &Config) -> Generator {
        let mut dice = entropy.root();
        let swarm = Swarm::draw(config, &entropy, &mut entropy.next_child(&mut dice));
        let options = swarm.options(config, &mut entropy.next_child(&mut dice));
        Generator {
            entropy,
            dice,
            swarm,
            size: config.weights.size,
            options,
            grid: Grid::default(),
            palette: Palette::default(),
            memory: Memory::default(),
            sinks: Vec::new(),
            callables: Vec::new(),
            library: Vec::new(),
            objects: Vec::new(),
            tame: Tame::default(),
            may_reconverge: crate::flags::allows(config.drawn_flags.others, Options::RECONVERGE),
            is_unrun: false,
            module: Module::default(),
            frame: Frame { has_effects: true, trips: 1, reachable: Objects::GLOBALS, ..Frame::default() },
            unit: 0,
            names: Vec::new(),
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.swarm.features.contains(feature)
    }

    pub fn has_all(&self, features: &[Feature]) -> bool {
        features.iter().all(|&feature| self.has(feature))
    }

    /// How many objects or statements to make, from so many to so many where steering has not shrunk the cases.
    pub fn amount(&mut self, least: u32, most: u32) -> u32 {
        ((self.dice.between(least, most) as f32 * self.size).ceil() as u32).clamp(1, most)
    }

    /// Whether its calls from the library are defined.
    pub fn is_tame(&self) -> bool {
        self.swarm.kind == Kind::Tame
    }

    pub fn is_wild(&self) -> bool {
        self.swarm.kind == Kind::Wild
    }

    pub fn is_to_have_error(&self) -> bool {
        self.swarm.has_error
    }

    pub fn favours(&self, feature: Feature) -> bool {
        self.swarm.favoured.contains(feature)
    }

    /// Whether to use `feature` here, which is usually done `percent` times in a hundred.
    pub fn wants(&mut self, feature: Feature, percent: u32) -> bool {
        let percent = if self.favours(feature) { percent.max((percent * self.swarm.favour).min(70)) } else { percent };
        self.dice.chance(percent) && self.has(feature)
    }

    /// Tries rows, drawn by weight, until one applies.
    pub fn choose<A: ?Sized, T>(&mut self, rows: &[Row<A, T>], argument: &A) -> Option<T> {
        let mut weights = [0; MOST_ROWS];
        let weights = &mut weights[..rows.len()];
        for (weight, row) in weights.iter_mut().zip(rows).filter(|(_, row)| self.has_all(row.needs)) {
            *weight = row.weight * if row.needs.iter().any(|&need| self.favours(need)) { self.swarm.favour } else { 1 };
        }
        loop {
            let position = self.dice.weighted(weights)?;
            match (rows[position].build)(self, argument) {
                None => weights[position] = 0,
                built => return built,
            }
        }
    }

    /// Runs `build` as the next node of the tree of decisions, with dice of its own.
    pub fn node<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let child = self.entropy.next_child(&mut self.dice);
        let parent = mem::replace(&mut self.dice, child);
        let built = build(self);
        self.dice = parent;
        built
    }

    /// A new name: `v7`, then `v7a`, `v7b` and so on.
    pub fn fresh(&mut self, prefix: &'static str) -> String {
        let mut earlier = self.names.iter().filter(|&&used| used == (prefix, self.unit)).count();
        self.names.push((prefix, self.unit));
        let mut name = format!("{prefix}{}", self.unit);
        while earlier > 0 {
            name.push(char::from(b'a' + ((earlier - 1) % 26) as u8));
            earlier = (earlier - 1) / 26;
        }
        name
    }

    pub fn emit(&mut self, statement: impl Into<Stmt>) {
        self.frame.cost += self.frame.trips;
        let mut statement = statement.into();
        self.add_hint(&mut statement);
        self.frame.block.push(statement);
    }

    /// Runs `build` with `objects` out of reach.
    pub fn hiding<T>(&mut self, objects: Objects, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.frame.hidden;
        self.frame.hidden = before | objects;
        let built = build(self);
        self.frame.hidden = before;
        built
    }

    /// Runs `build` for an index or a condition, whose reads do not carry a value to an output.
    pub fn steering<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = mem::replace(&mut self.frame.is_steering, true);
        let built = build(self);
        self.frame.is_steering = before;
        built
    }

    /// The statements that `build` emits, as a scope. What they stored and nobody read is observed at its end.
    pub fn block(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = mem::take(&mut self.frame.block);
        let (views, locals) = (self.frame.views.len(), self.frame.locals);
        self.frame.nesting += 1;
        build(self);
        self.leave_scope(Objects::outside(locals));
        self.frame.nesting -= 1;
        self.frame.views.truncate(views);
        self.frame.locals = locals;
        mem::replace(&mut self.frame.block, outer)
    }
}
