//! Overload resolution. As in DXC, the candidate whose conversions cost least in sum wins.

use crate::check::declare::{Bindings, Callee, DeclarationId, TemplateValue};
use crate::check::expr::{Cost, Term};
use crate::check::{Checker, Result, error};
use crate::diagnostic::{Code, Diagnostic};
use crate::program::{Direction, Place};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Shape, Type};

/// Lower is better. Fields break ties in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    cost: Cost,
    /// A `const` method for a writable object, or the reverse.
    has_other_constness: bool,
    is_template: bool,
    /// Parameters that take any type at all. A template with fewer is the more specialised.
    open_parameters: usize,
}

/// Why a candidate cannot be called.
type Refusal = Diagnostic;

impl<'a> Checker<'a> {
    pub(super) fn choose(
        &mut self,
        overloads: &[DeclarationId],
        explicit: Option<&[TemplateValue]>,
        arguments: &[Term],
        object: Option<&Place>,
        span: Span,
    ) -> Result<Callee> {
        self.weigh(overloads.len(), span)?;
        let is_read_only = match object {
            Some(object) => !self.is_writable(object),
            None => self.body.receiver.is_some_and(|receiver| !receiver.is_writable),
        };
        let (mut viable, mut refusals) = (Vec::new(), Vec::new());
        for &id in overloads {
            let declaration = &self.declarations.functions[id];
            let syntax = declaration.syntax;
            if declaration.since > self.horizon {
                continue;
            }
            match self.candidate(id, explicit, arguments, span) {
                Ok((callee, cost)) => {
                    let (is_template, open_parameters) = (syntax.template.is_some(), open_parameters(syntax));
                    viable.push((
                        Rank {
                            cost,
                            has_other_constness: syntax.is_const != is_read_only,
                            is_template,
                            open_parameters,
                        },
                        callee,
                    ));
                }
                Err(refusal) if refusal.code == Code::Limit => return Err(refusal),
                Err(refusal) => refusals.push((syntax, refusal)),
            }
        }
        viable.sort_by_key(|(rank, _)| *rank);
        if let [(best, _), (next, second), ..] = &viable[..] {
            // DXC may find a matrix as good a match for a vector as a vector is.
            let is_matrix = |ty: Type| {
                ty.numeric()
                    .filter(|(_, shape)| shape.components() > 1)
                    .map(|(_, shape)| matches!(shape, Shape::Matrix(..)))
            };
            let is_reshaped = |(term, &(ty, _)): (&Term, &(Type, _))| {
                is_matrix(term.ty()).zip(is_matrix(ty)).is_some_and(|(from, to)| from != to)
            };
            let reshapes = arguments.iter().zip(&second.signature.parameters).any(is_reshaped);
            self.doubts_if(reshapes && best.cost.is_near(next.cost), span);
        }
        let declared_at = |callee: &Callee| self.declarations.functions[callee.declaration].syntax.name.span();
        match &viable[..] {
            [(best, first), (next, second), ..] if best == next => {
                let ambiguous = Diagnostic::new(Code::Type, span, "this call is ambiguous");
                Err(ambiguous
                    .with_note(declared_at(first), "it could mean this")
                    .with_note(declared_at(second), "or this"))
            }
            [(_, callee), ..] => Ok(callee.clone()),
            [] => Err(self.no_match(refusals, arguments, span)),
        }
    }

    fn no_match(&self, mut refusals: Vec<(&ast::Function, Refusal)>, arguments: &[Term], span: Span) -> Diagnostic {
        const MOST_NOTES: usize = 5;
        if refusals.len() == 1 {
            let (syntax, refusal) = refusals.remove(0);
            return refusal
                .with_note(syntax.name.span(), format!("`{}` is declared here", syntax.name.last().name.text));
        }
        let types: Vec<_> = arguments.iter().map(|argument| self.types.name(argument.ty())).collect();
        let is_for_pointer = refusals.iter().any(|(_, refusal)| refusal.code == Code::LogicalPointer);
        let code = if is_for_pointer { Code::LogicalPointer } else { Code::Type };
        let diagnostic = Diagnostic::new(code, span, format!("no overload takes ({})", types.join(", ")));
        let explain = |diagnostic: Diagnostic, (syntax, refusal): (&ast::Function, Refusal)| {
            diagnostic.with_note(syntax.name.span(), refusal.message)
        };
        refusals.into_iter().take(MOST_NOTES).fold(diagnostic, explain)
    }

    fn candidate(
        &mut self,
        id: DeclarationId,
        explicit: Option<&[TemplateValue]>,
        arguments: &[Term],
        span: Span,
    ) -> Result<(Callee, Cost)> {
        let syntax = self.declarations.functions[id].syntax;
        let name = &syntax.name.last().name.text;
        let lacks_default = |parameter: &ast::Variable| parameter.initializer.is_none();
        if syntax.parameters.get(arguments.len()..).is_none_or(|omitted| omitted.iter().any(lacks_default)) {
            return error(
                span,
                format!("`{name}` takes {} argument(s), not {}", syntax.parameters.len(), arguments.len()),
            );
        }
        let callee = match self.plain_callee(id) {
            Some(_) if explicit.is_some() => return error(span, format!("`{name}` is not a template")),
            Some(callee) => callee,
            None => self.deduced_callee(id, explicit.unwrap_or_default(), arguments, span)?,
        };
        let mut total = Cost::default();
        for (argument, &(ty, direction)) in arguments.iter().zip(&callee.signature.parameters) {
            let from = argument.ty();
            let cost = match direction {
                Direction::In => self.cost(argument, ty),

                Direction::Out => self.type_cost(ty, from),
                Direction::InOut => {
                    self.type_cost(from, ty).zip(self.type_cost(ty, from)).map(|(inward, outward)| inward + outward)
                }
            };
            let Some(cost) = cost else {
                let code = if matches!((from, ty), (Type::Pointer(..), Type::Pointer(..))) {
                    Code::LogicalPointer
                } else {
                    Code::Type
                };
                return Err(Diagnostic::new(
                    code,
                    argument.span(),
                    format!("`{name}` needs {} here, not {}", self.quote(ty), self.quote(from)),
                ));
            };
            total = total + cost;
        }
        Ok((callee, total))
    }

    fn deduced_callee(
        &mut self,
        id: DeclarationId,
        explicit: &[TemplateValue],
        arguments: &[Term],
        span: Span,
    ) -> Result<Callee> {
        let declaration = &self.declarations.functions[id];
        let (syntax, scope) = (declaration.syntax, declaration.scope);
        let Some(mut bindings) = Bindings::new(syntax.template.as_deref().unwrap_or_default(), explicit) else {
            return error(span, "too many template arguments");
        };
        // A literal has a say only where no typed argument has had one.
        for literals in [false, true] {
            for (argument, parameter) in arguments.iter().zip(&syntax.parameters) {
                if matches!(argument, Term::Literal(..)) == literals
                    && !self
                        .within_template(scope, |checker| checker.deduce(&mut bindings, &parameter.ty, argument.ty()))
                    && !literals
                {
                    let message = format!(
                        "{} contradicts what an earlier argument says of the template",
                        self.quote(argument.ty())
                    );
                    return error(argument.span(), message);
                }
            }
        }
        self.template_callee(id, bindings, span)
    }
}

fn open_parameters(syntax: &ast::Function) -> usize {
    let template = syntax.template.as_deref().unwrap_or_default();
    let is_open = |ty: &ast::TypeName| {
        ty.dimensions.is_empty() && template.iter().any(|known| known.name.text == ty.path.last().name.text)
    };
    syntax.parameters.iter().filter(|parameter| is_open(&parameter.ty)).count()
}
