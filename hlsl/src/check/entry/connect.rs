//! For a shader that is run: the variables of its interface, and the code that copies from and to them around the call.

use super::Written;
use super::ports::{Leaf, Source};
use crate::check::builtins::BuiltinUse;
use crate::check::faults::CallSite;
use crate::check::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{Argument, Direction, Expr, ExprKind, Global, GlobalId, Interface, Place, Slot, Stmt};
use crate::types::{Scalar, Type};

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
        for leaf in leaves {
            let Some(global) = self.interface_variable(leaf)? else { continue };
            let span = leaf.declared.span;
            let whole = places[if let Source::Parameter(at) = leaf.source { at } else { places.len() - 1 }].clone();
            let place = leaf.path.iter().fold(whole, |place, &member| self.member_at(place, member, span));
            let variable = self.global_place(global, span);
            let (to, from) = if leaf.is_input() { (place, variable) } else { (variable, place) };
            let value = Expr::load(from).converted(to.ty);
            statements.push(Stmt::Eval(Expr::assign(to, value)));
        }
        Ok(())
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
            (Slot::Location { location: Some(location), .. }, Type::Numeric(scalar, shape)) => {
                let stored = Type::Numeric(if scalar == Scalar::Bool { Scalar::U32 } else { scalar }, shape);
                let interface = Some(Interface::Location { location, interpolation: leaf.port.interpolation });
                Ok(Some(self.globals.push(Global { interface, ..Global::plain(name.clone(), stored, space, span) })))
            }
            (Slot::Location { .. }, _) => {
                self.only_checks(Feature::WideStageData, span);
                Ok(None)
            }
        }
    }
}
