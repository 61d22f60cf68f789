//! The entry point: a function that carries the stage's inputs and outputs to and from the one that the user wrote.

use super::body::Body;
use super::builtins::{self, BuiltinUse};
use super::declare::DeclarationId;
use super::faults::CallSite;
use super::scope::Symbol;
use super::{Checker, Result, attributes, error, past_limit, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::limits;
use crate::options::Stage;
use crate::program::{Argument, Direction, Entry, Expr, ExprKind, Global, GlobalId, Interface, Place, Stmt};
use crate::source::Span;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Scalar, Shape, Space, Type};

/// What a parameter, a result or a member of either says about its place in the interface.
#[derive(Clone, Copy)]
struct Port<'a> {
    semantic: Option<&'a ast::Name>,
    attributes: &'a [ast::Attribute],
    modifiers: &'a [Modifier],
    span: Span,
}

impl<'a> Port<'a> {
    fn of(variable: &'a ast::Variable) -> Self {
        let ast::Variable { semantic, attributes, modifiers, name, .. } = variable;
        Port { semantic: semantic.as_ref(), attributes, modifiers, span: name.span }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn entry_point(&mut self) -> Result<Entry> {
        let (declaration, syntax) = self.find_entry()?;
        let span = syntax.name.span();
        let threads = self.apply_entry_attributes(syntax)?;
        let function = self.plain_function(declaration, span)?;
        self.body.facts.calls.push(CallSite { callee: function, span, object: None });

        let mut statements = std::mem::take(&mut self.initializers);
        let (mut arguments, mut outputs) = (Vec::new(), Vec::new());
        for (parameter, variable) in self.functions[function].parameters.clone().into_iter().zip(&syntax.parameters) {
            let ty = self.functions[function].locals[parameter.local].ty;
            let (local, place) = self.body.local(&variable.name.text, ty, variable.name.span);
            statements.push(Stmt::Declare(local, None));
            if parameter.direction != Direction::Out {
                self.connect(Space::Input, Port::of(variable), place.clone(), &mut statements)?;
            }
            if parameter.direction == Direction::In {
                arguments.push(Argument::Value(Expr::load(place)));
            } else {
                outputs.push((Port::of(variable), place.clone()));
                arguments.push(Argument::Place(place));
            }
        }
        let ty = self.functions[function].result;
        let call = Expr { kind: ExprKind::Call { function, this: None, arguments }, ty, span };
        if ty == Type::Void {
            statements.push(Stmt::Eval(call));
        } else {
            let (local, place) = self.body.local("result", ty, span);
            statements.push(Stmt::Declare(local, Some(call)));
            let (semantic, attributes) = (syntax.semantic.as_ref(), &syntax.attributes[..]);
            outputs.insert(0, (Port { semantic, attributes, modifiers: &syntax.modifiers, span }, place));
        }
        for (port, place) in outputs {
            self.connect(Space::Output, port, place, &mut statements)?;
        }
        let body = std::mem::replace(&mut self.body, Body::of_entry());
        let function = self.add_function(body, self.options.entry.clone(), Vec::new(), statements, span);
        Ok(Entry { function, threads })
    }

    fn find_entry(&self) -> Result<(DeclarationId, &'a ast::Function)> {
        let name = &self.options.entry;
        let Some(Symbol::Functions(candidates)) = self.find_in(self.root, name) else {
            return error(Span::default(), format!("there is no entry point named `{name}`"));
        };
        let declaration = &self.declarations.functions[candidates[candidates.len() - 1]];
        let span = declaration.syntax.name.span();
        match declaration.definition {
            _ if candidates.len() > 1 => error(span, format!("the entry point `{name}` is overloaded")),
            Some((syntax, _)) if syntax.template.is_none() => Ok((candidates[0], syntax)),
            _ => error(span, format!("the entry point `{name}` must have a body and be no template")),
        }
    }

    /// Gives the size of a workgroup.
    fn apply_entry_attributes(&mut self, syntax: &'a ast::Function) -> Result<[u32; 3]> {
        if let Some(mode) = attributes::find(&syntax.attributes, "vk::spvexecutionmode") {
            let words = self.attribute_numbers(mode)?;
            attributes::add_once(&mut self.requirements.execution_modes, words);
        }
        self.uses_if(self.options.stage == Stage::Vertex, Feature::Vertex);
        self.uses_if(self.options.stage == Stage::Pixel, Feature::Pixel);
        let attribute = match (attributes::find(&syntax.attributes, "numthreads"), self.options.stage) {
            (Some(attribute), Stage::Compute) => attribute,
            (None, Stage::Compute) => {
                return error(syntax.name.span(), "a compute shader needs `[numthreads(x, y, z)]`");
            }
            (Some(attribute), _) => return error(attribute.name.span, "only a compute shader has `numthreads`"),
            (None, _) => return Ok([1; 3]),
        };
        let span = attribute.name.span;
        let Ok(threads @ [(1..), (1..), (1..)]) = <[u32; 3]>::try_from(self.attribute_numbers(attribute)?) else {
            return error(span, "`numthreads` takes three positive numbers");
        };
        let total: u128 = threads.into_iter().map(u128::from).product();
        if total > limits::GROUP_THREADS.into() {
            return past_limit(span, limits::GROUP_THREADS, "threads in a group");
        }
        self.uses_if(total > 1, Feature::Threads);
        Ok(threads)
    }

    /// Adds the copies between `place` and the interface variables that stand for it.
    fn connect(&mut self, space: Space, port: Port<'a>, place: Place, statements: &mut Vec<Stmt>) -> Result<()> {
        if let Type::Struct(id) = place.ty {
            self.uses(Feature::StageStruct);
            if port.semantic.is_some() {
                return unsupported(port.span, "a semantic on a whole struct");
            }
            for (index, syntax) in (0..).zip(self.declarations.structs[id.index()].members.clone()) {
                let member = self.member_at(place.clone(), index, port.span);
                match syntax {
                    Some(variable) if variable.bit_width.is_some() => {
                        return unsupported(variable.name.span, "a bit-field as a stage input or output");
                    }
                    Some(variable) => self.connect(space, Port::of(variable), member, statements)?,
                    None => self.connect(space, port, member, statements)?,
                }
            }
        } else if let Some(global) = self.interface_variable(space, port, place.ty)? {
            let variable = self.global_place(global, port.span);
            let (to, from) = if space == Space::Input { (place, variable) } else { (variable, place) };
            let value = Expr::load(from).converted(to.ty);
            statements.push(Stmt::Eval(Expr::assign(to, value)));
        }
        Ok(())
    }

    /// `None` after an error has been reported.
    fn interface_variable(&mut self, space: Space, port: Port<'a>, ty: Type) -> Result<Option<GlobalId>> {
        let Some(semantic) = port.semantic else {
            return error(port.span, "an input or output of the entry point needs a semantic");
        };
        let upper = semantic.text.to_ascii_uppercase();
        let kind = upper.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_vertex_input = self.options.stage == Stage::Vertex && space == Space::Input;
        let builtin = match attributes::find(port.attributes, "vk::builtin") {
            Some(attribute) => {
                let name = attributes::string(attribute, 0)?;
                Some(
                    builtins::named(name)
                        .map_or_else(|| unsupported(semantic.span, format!("the builtin {name}")), Ok)?,
                )
            }
            None if is_vertex_input && kind == "SV_POSITION" => None,
            None if kind == "SV_TARGET" || !kind.starts_with("SV_") => None,
            None => match builtins::of_semantic(kind, space) {
                None => return unsupported(semantic.span, format!("the semantic `{}`", semantic.text)),
                known => known,
            },
        };
        let Some(builtin) = builtin else {
            let target = (kind == "SV_TARGET").then(|| upper[kind.len()..].parse().unwrap_or(0));
            return self.located_variable(space, port, semantic, target, ty).map(Some);
        };
        self.uses(Feature::SystemValue);
        self.uses_if(kind == "SV_DEPTH", Feature::DepthOutput);
        let used = BuiltinUse { builtin, space, name: &semantic.text, span: semantic.span };
        let diagnostic = match (used.misuse(self.options.stage)?, self.builtin_type_for(used, ty)?) {
            (None, Some(ty)) => return Ok(Some(self.builtin_variable(used, ty))),
            (Some(misuse), _) => misuse,
            (None, None) => {
                let message = format!("`{}` cannot have the type {}", semantic.text, self.quote(ty));
                Diagnostic::new(Code::BuiltinType, semantic.span, message)
            }
        };
        self.report(diagnostic);
        Ok(None)
    }

    /// A variable with a location. `target` is the index of an `SV_Target`.
    fn located_variable(
        &mut self,
        space: Space,
        port: Port<'a>,
        semantic: &ast::Name,
        target: Option<u32>,
        ty: Type,
    ) -> Result<GlobalId> {
        let stage = self.options.stage;
        if stage == Stage::Compute || target.is_some() != (stage == Stage::Pixel && space == Space::Output) {
            let direction = if space == Space::Input { "input" } else { "output" };
            return error(
                semantic.span,
                format!("`{}` is no {direction} of the {} stage", semantic.text, stage.name()),
            );
        }
        let (scalar, shape) = match ty {
            Type::Numeric(scalar, shape @ (Shape::Scalar | Shape::Vector(_))) if scalar.bytes() == 4 => (scalar, shape),
            _ => return unsupported(port.span, format!("{} as a stage input or output", self.quote(ty))),
        };
        let written = self.number_of(port.attributes, "vk::location")?.or(target);
        let neighbours = || {
            self.globals.values().filter(|global| global.space == space).filter_map(|global| match global.interface {
                Some(Interface::Location { location, .. }) => Some((location, global)),
                _ => None,
            })
        };
        let location = written.or(neighbours().map(|(location, _)| location.saturating_add(1)).max()).unwrap_or(0);
        let clashes =
            |(taken, other): &(u32, &Global)| *taken == location || other.name.eq_ignore_ascii_case(&semantic.text);
        if let Some((_, other)) = neighbours().find(clashes) {
            let message = format!("`{}` has the semantic or the location of another variable", semantic.text);
            return Err(Diagnostic::new(Code::Type, semantic.span, message).with_note(other.span, "the other one"));
        }
        let is_interpolated = stage == Stage::Pixel && space == Space::Input;
        let flat = is_interpolated && (!scalar.is_float() || port.modifiers.contains(&Modifier::NoInterpolation));
        let stored = Type::Numeric(if scalar == Scalar::Bool { Scalar::U32 } else { scalar }, shape);
        Ok(self.globals.push(Global {
            interface: Some(Interface::Location { location, flat }),
            decorations: Vec::new(),
            ..Global::plain(semantic.text.to_string(), stored, space, semantic.span)
        }))
    }
}
