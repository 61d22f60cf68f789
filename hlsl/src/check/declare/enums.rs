//! Enums.

use crate::check::expr::Term;
use crate::check::scope::{ScopeId, ScopeKind, Symbol};
use crate::check::{Checker, Result, error};
use crate::features::Feature;
use crate::program::Expr;
use crate::syntax::ast;
use crate::types::{Enum, Scalar, Shape, Type};

pub(in crate::check) struct EnumInfo {
    pub scope: ScopeId,
    /// `enum class`, which becomes a number only by a cast.
    pub is_scoped: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_enum(&mut self, syntax: &'a ast::Enum) -> Result<()> {
        self.uses(Feature::Enum);
        let scalar = match &syntax.underlying {
            None => Scalar::I32,
            Some(name) => match self.type_name(name)? {
                Type::Numeric(scalar, Shape::Scalar) if scalar.is_integer() => scalar,
                _ => return error(name.path.span(), "an enum must be based on an integer type"),
            },
        };
        let name = &syntax.name;
        let scope = self.new_scope(ScopeKind::Members, self.scope, Some(&name.text));
        let ty = Type::Enum(self.types.enums.push(Enum { name: self.qualified(&name.text) }), scalar);
        self.declarations.enums.push(EnumInfo { scope, is_scoped: syntax.is_scoped });
        if !name.text.is_empty() {
            self.define_type(name, ty.into())?;
        }
        let mut next = 0;
        for (name, given) in &syntax.values {
            let value = match given {
                Some(given) => self.within(scope, |checker| checker.constant_integer(given))?,
                None => next,
            };
            next = value + 1;
            let constant = |ty| Symbol::Term(Term::Value(Expr::constant(scalar.wrap(value), ty, name.span)));
            // Until the enum is complete its values are plain numbers, so that later ones can be computed from them.
            self.within(scope, |checker| checker.define(name, constant(Type::scalar(scalar))))?;
            if !syntax.is_scoped {
                self.define(name, constant(ty))?;
            }
        }
        for (name, _) in &syntax.values {
            if let Some(Symbol::Term(Term::Value(value))) = self.own_symbol(scope, &name.text) {
                value.ty = ty;
            }
        }
        Ok(())
    }
}
