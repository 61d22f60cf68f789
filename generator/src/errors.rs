//! Planted errors. Each is one ill-formed statement or declaration in a case that is otherwise well-formed, and marks
//! the lines at which a compiler may report it.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::syntax::ast::{Expr, Stmt};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};
use spirv::BuiltIn;

use crate::expr::Value;
use crate::module::BLAMED;
use crate::place::{Constness, HandleKind, Place, Root, Usage, View, apply};
use crate::stage::declared_builtin;
use crate::state::{Generator, Row, row};
use crate::stmt::Atomic;
use crate::types::{Num, Ty};

const ERRORS: &[Row<(), ()>] = &[
    row(&[MutatingMethod, ReadOnlyMethod], 8, |g, ()| g.store_through_this()),
    row(&[MutatingMethod, ThisAtomic], 4, |g, ()| g.misplaced_atomic(true)),
    row(&[Feature::Atomic], 2, |g, ()| g.misplaced_atomic(false)),
    row(&[BuiltinInput], 1, |g, ()| g.store_to_input()),
    row(&[BuiltinInput], 1, |g, ()| g.builtin_of_other_stage()),
    row(&[BuiltinInput], 1, |g, ()| g.builtin_of_wrong_type()),
    row(&[AddrOf, FunctionTemplate], 4, |g, ()| g.pointer_as_number()),
    row(&[BuiltinOutput], 1, |g, ()| g.input_as_output()),
];

fn blamed(expr: Expr) -> Stmt {
    Stmt { span: BLAMED, ..expr.into() }
}

fn is_read_only_memory(view: &View) -> bool {
    view.constness == Constness::ReadOnly && view.has_layout() && view.has_lvalues()
}

impl Generator {
    /// Does nothing if the case has the makings of no error.
    pub fn plant_error(&mut self) -> Option<()> {
        self.choose(ERRORS, &())
    }

    fn store_through_this(&mut self) -> Option<()> {
        (0..4).find_map(|attempt| {
            if attempt > 0 {
                self.add_read_only_memory();
            }
            let place = self.find_in(Usage::Receiver, is_read_only_memory, |ty| ty.num().is_some())?;
            self.through_methods(&place, |target| build::assign(target, build::name("value")))
        })
    }

    /// On a variable of one thread, or on memory that cannot be written.
    fn misplaced_atomic(&mut self, is_in_method: bool) -> Option<()> {
        let may_be_read_only = !is_in_method || self.has(ReadOnlyMethod);
        let is_unfit = |view: &View| {
            let is_private =
                matches!(view.space, Space::Function | Space::Private) && view.constness == Constness::Mutable;
            (is_private && view.kind() != Some(HandleKind::Pointer)) || (may_be_read_only && is_read_only_memory(view))
        };
        let is_word = |ty: &Ty| {
            ty.num().is_some_and(|num| num.shape == Shape::Scalar && matches!(num.scalar, Scalar::U32 | Scalar::I32))
        };
        let place = self.find_in(Usage::Atomic, is_unfit, is_word)?;
        let function = self.dice.pick(&Atomic::COMMUTATIVE).function();
        if is_in_method {
            return self
                .through_methods(&place, |target| build::call(function.as_str(), vec![target, build::name("value")]));
        }
        let arguments = vec![self.lvalue(&place), self.value(place.ty.num()?, 0).expr];
        self.emit(blamed(build::call(function.as_str(), arguments)));
        Some(())
    }

    /// Calls a new method on a struct round `place`. It hands on to a method of a struct further in, or does the deed.
    fn through_methods(&mut self, place: &Place, deed: impl FnOnce(Expr) -> Expr) -> Option<()> {
        let is_open = |&at: &usize| place.type_after(at).record().is_some_and(|record| record.is_open);
        // The variables that computed indices name are not in scope in a method.
        let fixed = place.steps.iter().rposition(|step| step.is_computed()).map_or(0, |at| at + 1);
        let mut objects: Vec<usize> =
            (fixed.max(place.view.least_steps())..place.steps.len()).filter(is_open).collect();
        while objects.len() > 1 && self.dice.chance(40) {
            objects.remove(self.dice.below(objects.len() as u32) as usize);
        }
        let (&outermost, name) = (objects.first()?, self.fresh("op"));
        let inside = |from: usize, to: usize| {
            apply(build::name(place.steps[from].field().map_or("", |it| &it.name)), &place.steps[from + 1..to])
        };
        let mut statement = deed(inside(*objects.last()?, place.steps.len()));
        for (position, &at) in objects.iter().enumerate().rev() {
            let parameters = vec![build::variable(place.ty.name(), "value", None)];
            let method = build::function(build::ty("void"), &name, parameters, vec![blamed(statement)]);
            self.module.records[place.type_after(at).record()?.number]
                .0
                .members
                .get_or_insert_default()
                .push(method.into());
            statement = match position.checked_sub(1) {
                Some(outer) => {
                    build::method_call(inside(objects[outer], at), name.as_str(), vec![build::name("value")])
                }
                None => {
                    let value = self.value(place.ty.num()?, 0).expr;
                    build::method_call(self.spell_prefix(place, outermost), name.as_str(), vec![value])
                }
            };
        }
        self.emit(blamed(statement));
        Some(())
    }

    fn pointer_as_number(&mut self) -> Option<()> {
        let is_variable = |view: &View| {
            matches!(view.root, Root::Variable(_))
                && matches!(view.space, Space::Function | Space::Private | Space::Workgroup)
        };
        let place = self.find_in(Usage::Address, is_variable, |ty| *ty == Num::uint().into())?;
        let bits = self.bits_of_pointer(&place);
        self.emit(blamed(bits));
        Some(())
    }

    fn store_to_input(&mut self) -> Option<()> {
        let is_declared_input = |view: &View| view.space == Space::Input && matches!(view.root, Root::Variable(_));
        let place = self.find_in(Usage::Receiver, is_declared_input, |_| true)?;
        let (target, value) = (self.lvalue(&place), self.value(place.ty.num()?, 0).expr);
        self.emit(blamed(build::assign(target, value)));
        Some(())
    }

    fn builtin_of_other_stage(&mut self) -> Option<()> {
        let stage = self.dice.pick_from(Stage::RUN.into_iter().filter(|&stage| stage != self.options.stage))?;
        let builtin = self.dice.pick(&self.builtins(stage));
        self.misdeclare(builtin.id, builtin.num, true)
    }

    fn builtin_of_wrong_type(&mut self) -> Option<()> {
        let builtin = self.dice.pick(&self.builtins(self.options.stage));
        let num = match (builtin.num.shape, self.dice.chance(50)) {
            (_, true) if builtin.num.scalar != Scalar::F32 => Num { scalar: Scalar::F32, ..builtin.num },
            (Shape::Scalar, _) => builtin.num.shaped(Shape::Vector(2)),
            _ => builtin.num.shaped(Shape::Scalar),
        };
        self.misdeclare(builtin.id, num, true)
    }

    fn input_as_output(&mut self) -> Option<()> {
        let builtin = self.dice.pick(&self.builtins(self.options.stage));
        self.misdeclare(builtin.id, builtin.num, false)
    }

    /// Declares a builtin wrongly and uses it, since one that is not used may be dropped. A builtin that the case has
    /// already is left alone: the blame would be shared.
    fn misdeclare(&mut self, id: BuiltIn, num: Num, is_input: bool) -> Option<()> {
        let is_declarable = self.allows(num.scalar, num.shape) && (num.scalar != Scalar::Bool || self.has(Bool));
        if !is_declarable || self.grid.reached.contains(&id) {
            return None;
        }
        let name = self.fresh("id");
        let mut variable = declared_builtin(id, &num.into(), &name, is_input);
        variable.name.span = BLAMED;
        self.module.globals.push(variable.into());
        if is_input {
            self.write_number(Value { expr: build::name(name.as_str()), num });
        } else {
            let value = self.value(num, 0).expr;
            self.emit(build::assign(build::name(name.as_str()), value));
        }
        self.frame.block.last_mut()?.span = BLAMED;
        Some(())
    }
}
