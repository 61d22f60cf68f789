//! Calls from the library's table, and the objects that they act on. In a wild case the values of operands are
//! free, and results are used bare. A [`tame`] case is defined.

mod call;
mod contents;
mod inexact;
mod objects;
mod oddments;
mod tame;

use hlslsmith_hlsl::features::{Feature, Role};
use hlslsmith_hlsl::library::{self, ClassId, Form, Signature};
use hlslsmith_hlsl::program::Direction;
use hlslsmith_hlsl::stage::Stage;

pub use self::call::members_of;
pub use self::objects::Object;
pub use self::tame::Tame;
use crate::expr::{Value, Want};
use crate::place::Objects;
use crate::state::Generator;

/// A signature, with the class whose method it is.
pub type Choice = (&'static Signature, Option<ClassId>);

impl Generator {
    /// What the current stage can call, in a list for each feature.
    pub fn open_library(&mut self) {
        self.library.clear();
        let features = Role::Extended.features().filter(|feature| self.has(feature));
        if features.is_empty() {
            return;
        }
        let is_class = |class: &ClassId| self.has(class.feature) || class.name == "RWStructuredBuffer";
        let owners = Vec::from_iter(ClassId::all().filter(is_class).map(Some).chain([None]));
        for signature in library::signatures() {
            if !features.contains(signature.feature) || !self.can_call(signature) {
                continue;
            }
            let is_tame = self.is_tame();
            for &class in owners
                .iter()
                .filter(|&&class| signature.belongs_to(class) && (!is_tame || tame::can_be_tame((signature, class))))
            {
                match self.library.iter_mut().find(|list| list[0].0.feature == signature.feature) {
                    Some(list) => list.push((signature, class)),
                    None => self.library.push(vec![(signature, class)]),
                }
            }
        }
    }

    fn can_call(&self, signature: &Signature) -> bool {
        let stage = self.options.stage;
        let needs_quads = tame::needs_quad(signature) && stage != Stage::Pixel;
        !signature.is_placed
            && signature.since <= self.options.model
            && signature.stages.contains(stage)
            && (!needs_quads || stage == Stage::Compute && self.grid.is_of_quads())
            && signature.companions.iter().all(|feature| self.has(feature))
    }

    fn draw_choice(&mut self) -> Option<Choice> {
        // That feature has no list of its own.
        if self.favours(Feature::WaveEquality) && self.wants(Feature::WaveEquality, 6) {
            return self.library.iter().flatten().copied().find(|choice| choice.0.name == "WaveActiveAllEqual");
        }
        let weight = |list: &Vec<Choice>| {
            // A class repeats the methods of others, but each function has code of its own.
            let breadth = 1 + list.len().ilog2() + list.iter().filter(|(_, class)| class.is_none()).count() as u32 / 6;
            if self.favours(list[0].0.feature) { 8 * breadth } else { breadth }
        };
        let position = self.dice.weighted(&self.library.iter().map(weight).collect::<Vec<_>>())?;
        let choice = self.dice.pick(&self.library[position]);
        // The reference runs those that the checker types by hand, and would find their operands out of range.
        (self.is_unrun || !choice.0.companions.contains(Feature::Intrinsic)).then_some(choice)
    }

    /// Whether the function under way stands after the globals.
    fn can_name_globals(&self) -> bool {
        self.frame.reachable.contains(Objects::SINKS) && !self.frame.hidden.meets(Objects::SINKS)
    }

    /// However far steering has shrunk a case, it makes some calls.
    pub fn library_statements(&mut self) {
        for _ in 0..if self.library.is_empty() { 0 } else { 3 } {
            self.node(Generator::library_statement);
        }
    }

    pub fn library_statement(&mut self) -> Option<()> {
        let choice = self.has_sinks().then(|| (0..4).find_map(|_| self.draw_choice())).flatten()?;
        if self.is_tame() {
            return self.tame_call(choice);
        }
        let plan = self.plan_call(choice, None)?;
        // What stands in the entry point itself is sure to be checked.
        self.is_unrun |= self.frame.depth == 0 && !choice.0.companions.contains(Feature::Intrinsic);
        self.frame.writes |= Objects::SINKS;
        self.call_as_statement(plan);
        Some(())
    }

    /// A call that needs no statement before it.
    pub fn library_value(&mut self, want: &Want) -> Option<Value> {
        let plan = (0..if self.can_name_globals() && !self.library.is_empty() && !self.is_tame() { 4 } else { 0 })
            .find_map(|_| {
                let choice @ (signature, class) = self.draw_choice()?;
                let is_plain = |it: &library::Parameter| {
                    it.is_optional
                        || it.direction == Direction::In && !matches!(it.form, Form::Struct(_) | Form::Record)
                };
                let is_local = class.is_some_and(|class| class.binding.is_none());
                (!is_local && signature.parameters(class).iter().all(is_plain)).then_some(())?;
                self.plan_call(choice, Some(want.num))
            })?;
        self.frame.reads |= Objects::SINKS;
        let value = self.call_as_value(plan, want.depth)?;
        Some(self.convert(value, want.num))
    }
}
