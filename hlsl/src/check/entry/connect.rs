//! For a shader that is run: the variables of its interface, and the code that copies from and to them around the call.

use super::Written;
use super::ports::{Leaf, Source, split};
use crate::check::builtins::BuiltinUse;
use crate::check::faults::CallSite;
use crate::check::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{
    Argument, BuiltIn, Direction, Expr, ExprKind, Global, GlobalId, Interface, Place, PlaceKind, Slot, Stmt,
};
use crate::types::{Scalar, Space, Type};

const DISTANCES: [BuiltIn; 2] = [BuiltIn::ClipDistance, BuiltIn::CullDistance];

impl Checker<'_> {
    pub(super) fn connect(&mut self, entry: Written, leaves: &[Leaf], statements: &mut Vec<Stmt>) -> Result<()> {
        let Written { function, syntax, .. } = entry;
        let span = syntax.name.span();
        self.body.facts.calls.push(CallSite { callee: function, span, object: None });
        let (mut arguments, mut places) = (Vec::new(), Vec::new());
        for (parameter, variable) in self.functions[function].parameters.clone().into_iter().zip(&syntax.parameters) {
            let ty = self.functions[function].locals[parameter.local].ty;
            let (local, place) = self.body.local(&variable.name.text, ty, variable.name.span);
            statements.push(Stmt::Declare(local, None));
            arguments.push(match parameter.direction {
                Direction::In => Argument::Value(Expr::load(place.clone())),
                _ => Argument::Place(place.clone()),
            });
            places.push(place);
        }
        let (inputs, outputs) = leaves.split_at(leaves.partition_point(Leaf::is_input));
        self.copy_leaves(inputs, &places, statements)?;
        let ty = self.functions[function].result;
        let call = Expr { kind: ExprKind::Call { function, this: None, arguments }, ty, span };
        if ty == Type::Void {
            statements.push(Stmt::Eval(call));
        } else {
            let (local, place) = self.body.local("result", ty, span);
            statements.push(Stmt::Declare(local, Some(call)));
            places.push(place);
        }
        self.copy_leaves(outputs, &places, statements)
    }

    /// `places` has the parameters, and then the result.
    fn copy_leaves(&mut self, leaves: &[Leaf], places: &[Place], statements: &mut Vec<Stmt>) -> Result<()> {
        for builtin in DISTANCES {
            self.copy_distances(builtin, leaves, places, statements);
        }
        for leaf in leaves.iter().filter(|leaf| DISTANCES.iter().all(|&it| leaf.port.slot != Slot::BuiltIn(it))) {
            let Some(global) = self.interface_variable(leaf)? else { continue };
            let (place, variable) = (self.place_of(leaf, places), self.global_place(global, leaf.declared.span));
            let (to, from) = if leaf.is_input() { (place, variable) } else { (variable, place) };
            let value = Expr::load(from).converted(to.ty);
            statements.push(Stmt::Eval(Expr::assign(to, value)));
        }
        Ok(())
    }

    fn place_of(&self, leaf: &Leaf, places: &[Place]) -> Place {
        let whole = places[if let Source::Parameter(at) = leaf.source { at } else { places.len() - 1 }].clone();
        leaf.path.iter().fold(whole, |place, &member| self.member_at(place, member, leaf.declared.span))
    }

    /// All the leaves of `builtin` share one array, in the order of their indices.
    fn copy_distances(&mut self, builtin: BuiltIn, leaves: &[Leaf], places: &[Place], statements: &mut Vec<Stmt>) {
        let mut parts = Vec::from_iter(leaves.iter().filter(|leaf| leaf.port.slot == Slot::BuiltIn(builtin)));
        parts.sort_by_key(|leaf| split(&leaf.port.semantic).1);
        let Some(&first) = parts.first() else { return };
        let (space, span) = (first.space(), first.span);
        let is_declared =
            |global: &Global| global.interface == Some(Interface::BuiltIn(builtin)) && global.space == space;
        if self.globals.values().any(is_declared) {
            return self.only_checks(Feature::OtherInlineSpirv, span);
        }
        let counts = Vec::from_iter(parts.iter().map(|leaf| self.extent(leaf.ty).scalars));
        let ty = Type::Array(self.types.intern(Type::FLOAT), counts.iter().sum());
        let global = self.builtin_variable(BuiltinUse { builtin, space, name: &first.port.semantic, span }, ty);
        let mut start = 0;
        if space == Space::Output {
            let operands = parts.iter().map(|leaf| Expr::load(self.place_of(leaf, places))).collect();
            statements
                .push(Stmt::Eval(Expr::assign(self.global_place(global, span), Expr::construct(operands, ty, span))));
        }
        for (leaf, count) in parts.into_iter().zip(counts) {
            self.globals[global].parts.push((leaf.port.semantic.clone(), start));
            if space == Space::Input {
                let element = |at| {
                    Expr::load(
                        self.global_place(global, span)
                            .step(Type::FLOAT, |array| PlaceKind::Index(array, Box::new(Expr::uint(at, span)))),
                    )
                };
                let value = Expr::construct((start..start + count).map(element).collect(), leaf.ty, span);
                statements.push(Stmt::Eval(Expr::assign(self.place_of(leaf, places), value)));
            }
            start += count;
        }
    }

    /// `None` after an error has been reported, or if the shader turns out not to be run.
    fn interface_variable(&mut self, leaf: &Leaf) -> Result<Option<GlobalId>> {
        let (name, space, span) = (&leaf.port.semantic, leaf.space(), leaf.span);
        match (leaf.port.slot, leaf.ty) {
            (Slot::BuiltIn(builtin), _) => {
                let used = BuiltinUse { builtin, space, name, span };
                let Some(ty) = self.builtin_type_for(used, leaf.ty)? else {
                    let message = format!("`{name}` cannot have the type {}", self.quote(leaf.ty));
                    self.report(Diagnostic::new(Code::BuiltinType, span, message));
                    return Ok(None);
                };
                Ok(Some(self.builtin_variable(used, ty)))
            }
            (Slot::Location { location: Some(location), .. }, ty) => {
                let stored = self.without_bools(ty);
                let interface = Some(Interface::Location { location, interpolation: leaf.port.interpolation });
                Ok(Some(self.globals.push(Global { interface, ..Global::plain(name.clone(), stored, space, span) })))
            }
            (Slot::Location { .. }, _) => {
                self.only_checks(Feature::OtherSystemValue, span);
                Ok(None)
            }
        }
    }

    fn without_bools(&mut self, ty: Type) -> Type {
        match ty {
            Type::Array(element, length) => {
                let element = self.without_bools(self.types[element]);
                Type::Array(self.types.intern(element), length)
            }
            Type::Numeric(Scalar::Bool, shape) => Type::Numeric(Scalar::U32, shape),
            _ => ty,
        }
    }
}
