//! Variables other than descriptors: locals, statics, group memory, push constants and declared builtins.

use super::Declared;
use super::placement::Site;
use crate::check::builtins::BuiltinUse;
use crate::check::expr::Term;
use crate::check::scope::Symbol;
use crate::check::{Checker, Result, attributes, error, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{
    BuiltIn, Decoration, Expr, Global, GlobalId, Intrinsic, Place, PlaceKind, Specialized, Stmt, UnaryOp,
};
use crate::source::Span;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Resource, Scalar, Shape, Space, Type};

impl Global {
    pub(in crate::check) fn plain(name: String, ty: Type, space: Space, span: Span) -> Global {
        Global {
            name,
            ty,
            space,
            is_const: false,
            is_aliased: false,
            interface: None,
            parts: Vec::new(),
            decorations: Vec::new(),
            span,
        }
    }
}

fn is_builtin(decoration: &Decoration) -> bool {
    decoration.number == spirv::Decoration::BuiltIn as u32
}

pub(super) fn is_aliased(variable: &ast::Variable) -> bool {
    attributes::find(&variable.attributes, "vk::aliased_pointer").is_some()
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn global_place(&self, id: GlobalId, span: Span) -> Place {
        Place { kind: PlaceKind::Global(id), ty: self.globals[id].ty, space: self.globals[id].space, span }
    }

    /// The variable's type, and its initial value. An array may take its length from that.
    fn typed_initializer(&mut self, variable: &'a ast::Variable) -> Result<(Declared, Option<Expr>)> {
        let span = variable.name.span;
        if let ([None, inner @ ..], Some(initializer)) = (&variable.ty.dimensions[..], &variable.initializer) {
            let declared = self.element_type(&variable.ty, &variable.modifiers)?;
            let element = self.with_dimensions(declared.ty, inner, span)?;
            let value = self.unsized_initializer(element, initializer)?;
            return Ok((Declared { ty: value.ty, ..declared }, Some(value)));
        }
        let declared = self.declared_type(&variable.ty, &variable.modifiers)?;
        self.require_complete(declared.ty, span)?;
        let value = variable.initializer.as_ref().map(|value| self.initializer(declared.ty, value)).transpose()?;
        Ok((declared, value))
    }

    /// For `auto`, which only the latest compilers have.
    fn deduced(&mut self, variable: &'a ast::Variable, initializer: &'a ast::Expr) -> Result<(Declared, Option<Expr>)> {
        self.only_checks(Feature::Alias, variable.name.span);
        self.doubts.push(variable.name.span);
        let term = self.term(initializer)?;
        let value = self.value(term)?;
        Ok((Declared { is_const: variable.modifiers.contains(&Modifier::Const), ..value.ty.into() }, Some(value)))
    }

    pub(in crate::check) fn declare_local(&mut self, variable: &'a ast::Variable, out: &mut Vec<Stmt>) -> Result<()> {
        let name = &variable.name;
        if variable.modifiers.contains(&Modifier::GroupShared) {
            return error(name.span, "a `groupshared` variable must be declared outside functions");
        }
        self.apply_attributes(&variable.attributes)?;
        self.doubt_placement(variable, Site::Local);
        self.note_storage_class(variable, Space::Function)?;
        if variable.modifiers.contains(&Modifier::Static) {
            return self.declare_static_local(variable, out);
        }
        // The name is in scope in its own initialiser, unless that is needed to find its type.
        let is_deduced = variable.ty.path.as_name() == Some("auto") && self.find("auto").is_none();
        let (declared, counted) = match (variable.ty.dimensions.first(), &variable.initializer) {
            (None, Some(initializer)) if is_deduced => self.deduced(variable, initializer)?,
            (Some(None), _) => self.typed_initializer(variable)?,
            _ => (self.declared_type(&variable.ty, &variable.modifiers)?, None),
        };
        self.require_complete(declared.ty, name.span)?;
        self.note_variable(declared.ty);
        let (local, place) = self.body.local(&name.text, declared.ty, name.span);
        self.body.locals[local].is_aliased = is_aliased(variable);
        self.body.locals[local].is_precise = variable.modifiers.contains(&Modifier::Precise);
        self.define(name, Symbol::Local(Term::Place(place), self.body.number))?;
        if !self.contents(declared.ty).has_layout() {
            self.body.declared_at.insert(local, self.body.branches);
        }
        let value = match (counted, &variable.initializer) {
            (None, Some(initializer)) => Some(self.initializer(declared.ty, initializer)?),
            (counted, _) => counted,
        };
        if declared.is_const {
            self.body.read_only.insert(local);
            if let Some(constant) = value.as_ref().and_then(|value| self.evaluate(value)) {
                self.body.constants.insert(local, constant);
            }
        }
        out.push(Stmt::Declare(local, value));
        Ok(())
    }

    /// A static local is a global. Unless its value is a constant, it is initialised on first pass, under a flag.
    fn declare_static_local(&mut self, variable: &'a ast::Variable, out: &mut Vec<Stmt>) -> Result<()> {
        let span = variable.name.span;
        let (declared, mut value) = self.typed_initializer(variable)?;
        self.uses_if(!declared.is_const, Feature::StaticLocal);
        self.note_static(declared, value.is_some());
        let is_early = value.as_ref().is_none_or(|value| self.is_constant(value));
        let key = (self.body.instance, std::ptr::from_ref(variable));
        let (global, flag) = match self.declarations.static_locals.get(&key) {
            Some(&known) => known,
            None => {
                let is_const = declared.is_const && is_early;
                let global =
                    self.add_static(variable, Declared { is_const, ..declared }, value.take_if(|_| is_early))?;
                if declared.is_const {
                    self.declarations.read_only_statics.insert(global);
                }
                let made = (global, (!is_early).then(|| self.add_flag(&variable.name)));
                *self.declarations.static_locals.entry(key).or_insert(made)
            }
        };
        let place = self.global_place(global, span);
        if let (Some(flag), Some(value)) = (flag, value) {
            let flag = self.global_place(flag, span);
            let condition = Expr::unary(UnaryOp::Not, Expr::load(flag.clone()));
            let then = [Expr::assign(place.clone(), value), Expr::assign(flag, Expr::constant(1, Type::BOOL, span))];
            out.push(Stmt::If { condition, then: then.map(Stmt::Eval).into(), otherwise: Vec::new() });
        }
        self.define(&variable.name, Symbol::Term(Term::Place(place)))
    }

    fn add_flag(&mut self, name: &ast::Name) -> GlobalId {
        let flag =
            self.globals.push(Global::plain(format!("{}.ready", name.text), Type::BOOL, Space::Private, name.span));
        let clear = Expr::assign(self.global_place(flag, name.span), Expr::constant(0, Type::BOOL, name.span));
        self.initializers.push(Stmt::Eval(clear));
        flag
    }

    fn note_static(&mut self, declared: Declared, has_value: bool) {
        self.uses(if declared.is_const { Feature::StaticConst } else { Feature::Static });
        self.uses_if(!has_value && !declared.is_const, Feature::ImplicitZero);
        self.note_variable(declared.ty);
    }

    fn add_global(&mut self, variable: &'a ast::Variable, ty: Type, space: Space) -> Result<GlobalId> {
        let decorations = self.apply_attributes(&variable.attributes)?;
        if decorations.iter().any(is_builtin) {
            self.only_checks(Feature::OtherInlineSpirv, variable.name.span);
        }
        let global = Global::plain(self.qualified(&variable.name.text), ty, space, variable.name.span);
        Ok(self.globals.push(Global { decorations, is_aliased: is_aliased(variable), ..global }))
    }

    fn add_static(&mut self, variable: &'a ast::Variable, declared: Declared, value: Option<Expr>) -> Result<GlobalId> {
        let global = self.add_global(variable, declared.ty, Space::Private)?;
        self.globals[global].is_const = declared.is_const;
        if let Some(value) = value {
            if let Some(constant) = self.evaluate(&value).filter(|_| declared.is_const) {
                self.constants.insert(global, constant);
            }
            let place = self.global_place(global, variable.name.span);
            self.initializers.push(Stmt::Eval(Expr::assign(place, value)));
        }
        Ok(global)
    }

    fn note_storage_class(&mut self, variable: &'a ast::Variable, space: Space) -> Result<()> {
        let class = self.number_of(&variable.attributes, "vk::ext_storage_class")?;
        if class.is_some_and(|class| class != space.storage_class() as u32) {
            self.only_checks(Feature::OtherInlineSpirv, variable.name.span);
        }
        Ok(())
    }

    /// A variable outside functions, or a static member.
    pub(super) fn declare_global(&mut self, variable: &'a ast::Variable) -> Result<()> {
        self.doubt_placement(variable, Site::Global);
        let has = |modifier| variable.modifiers.contains(&modifier);
        let attribute = |name| attributes::find(&variable.attributes, name);
        let global = if let Some(input) = attribute("vk::ext_builtin_input") {
            let number = self.attribute_number(input, 0)?;
            return self.declare_builtin(variable, number, Space::Input);
        } else if let Some(output) = attribute("vk::ext_builtin_output") {
            let number = self.attribute_number(output, 0)?;
            return self.declare_builtin(variable, number, Space::Output);
        } else if let Some(number) = self.decorated_input(variable)? {
            self.uses(Feature::DecoratedBuiltin);
            return self.declare_builtin(variable, number, Space::Input);
        } else if variable.ty.path.as_name() == Some("string") && self.find("string").is_none() {
            return self.declare_string(variable);
        } else if let Some(id) = attribute("vk::constant_id") {
            self.declare_specialized(variable, id)?
        } else if has(Modifier::GroupShared) {
            self.declare_group_shared(variable)?
        } else if has(Modifier::Static) {
            self.note_storage_class(variable, Space::Private)?;
            let (declared, value) = self.in_entry_point(|checker| checker.typed_initializer(variable))?;
            self.note_static(declared, value.is_some());
            self.add_static(variable, declared, value)?
        } else if attribute("vk::push_constant").is_some() {
            self.declare_push_constants(variable)?
        } else if attribute("vk::ext_storage_class").is_some() {
            self.only_checks(Feature::OtherInlineSpirv, variable.name.span);
            let ty = self.type_name(&variable.ty)?;
            self.add_global(variable, ty, Space::Private)?
        } else {
            return self.declare_uniform(variable);
        };
        self.define(&variable.name, Symbol::Term(Term::Place(self.global_place(global, variable.name.span))))
    }

    fn declare_specialized(&mut self, variable: &'a ast::Variable, id: &'a ast::Attribute) -> Result<GlobalId> {
        let name = &variable.name;
        self.uses(Feature::SpecConstant);
        let (declared, value) = self.in_entry_point(|checker| checker.typed_initializer(variable))?;
        let is_plain =
            matches!(declared.ty, Type::Numeric(_, Shape::Scalar)) && !variable.modifiers.contains(&Modifier::Static);
        let Some(value) = value.filter(|value| is_plain && self.is_constant(value)) else {
            return error(
                name.span,
                "a specialisation constant is a scalar with a constant default, and is not `static`",
            );
        };
        let Some(default) = self.bits_of(&value) else {
            return unsupported(value.span, "a default that is computed from floats");
        };
        let id = self.attribute_number(id, 0)?;
        let operands = vec![Expr::constant(default, declared.ty, value.span)];
        let value = Expr::intrinsic(Intrinsic::Specialized(id), operands, declared.ty);
        let global = self.add_static(variable, Declared { is_const: false, ..declared }, Some(value))?;
        let scalar = self.globals[global].ty.numeric().map_or(Scalar::U32, |(scalar, _)| scalar);
        self.specialized.push(Specialized { name: name.text.to_string(), id, scalar, default });
        self.declarations.read_only_statics.insert(global);
        Ok(global)
    }

    fn declare_group_shared(&mut self, variable: &'a ast::Variable) -> Result<GlobalId> {
        self.uses(Feature::GroupShared);
        self.note_storage_class(variable, Space::Workgroup)?;
        let (Declared { ty, .. }, value) = self.in_entry_point(|checker| checker.typed_initializer(variable))?;
        if let Some(value) = value {
            // DXC ignores it, with a warning.
            self.only_checks(Feature::GroupShared, value.span);
            self.doubts.push(value.span);
        }
        if !self.contents(ty).has_layout() {
            return error(variable.name.span, "group memory cannot hold resources or logical pointers");
        }
        self.note_stored(ty);
        self.add_global(variable, ty, Space::Workgroup)
    }

    fn declare_push_constants(&mut self, variable: &'a ast::Variable) -> Result<GlobalId> {
        self.uses(Feature::PushConstant);
        let span = variable.name.span;
        self.refuse_binding(variable)?;
        let (Type::Struct(id) | Type::Resource(Resource::Constant(id))) = self.type_name(&variable.ty)? else {
            return error(span, "push constants must be a struct");
        };
        self.require_layout(Type::Struct(id), span)?;
        if let Some(first) = self.globals.values().find(|global| global.space == Space::PushConstant) {
            let diagnostic = Diagnostic::new(Code::Type, span, "a shader can have only one block of push constants");
            return Err(diagnostic.with_note(first.span, "the first is declared here"));
        }
        self.add_global(variable, Type::Struct(id), Space::PushConstant)
    }

    /// The builtin of a `static const` that has the decoration `BuiltIn` and the storage class `Input`.
    fn decorated_input(&mut self, variable: &'a ast::Variable) -> Result<Option<u32>> {
        let is_input =
            self.number_of(&variable.attributes, "vk::ext_storage_class")? == Some(Space::Input.storage_class() as u32);
        if !is_input || ![Modifier::Static, Modifier::Const].iter().all(|it| variable.modifiers.contains(it)) {
            return Ok(None);
        }
        let decoration = self.apply_attributes(&variable.attributes)?.into_iter().find(is_builtin);
        Ok(decoration.and_then(|decoration| decoration.literals.first().copied()))
    }

    fn declare_builtin(&mut self, variable: &'a ast::Variable, number: u32, space: Space) -> Result<()> {
        let (name, is_input) = (&variable.name, space == Space::Input);
        self.uses(if is_input { Feature::BuiltinInput } else { Feature::BuiltinOutput });
        let Some(builtin) = BuiltIn::from_u32(number) else {
            return error(name.span, format!("{number} is not the number of a builtin"));
        };
        let declared = self.declared_type(&variable.ty, &variable.modifiers)?;
        let used = BuiltinUse { builtin, space, name: &name.text, span: name.span };
        let is_both = is_input && attributes::find(&variable.attributes, "vk::ext_builtin_output").is_some();
        let is_misdeclared = !variable.modifiers.contains(&Modifier::Static) || declared.is_const != is_input;
        let malformed = if is_misdeclared || is_both || variable.initializer.is_some() {
            let rule = if is_input {
                "an input builtin must be `static const`"
            } else {
                "an output builtin must be `static`, not `const`,"
            };
            Some(Diagnostic::new(
                Code::BuiltinDirection,
                name.span,
                format!("{rule} with one direction and no initialiser"),
            ))
        } else {
            self.builtin_type_error(used, declared.ty)?
        };
        let global = match (used.misuse(self.options.stage)?, malformed) {
            (None, None) => {
                let global = self.builtin_variable(used, declared.ty);
                let decorations = self.apply_attributes(&variable.attributes)?;
                self.globals[global].decorations.extend(decorations.into_iter().filter(|it| !is_builtin(it)));
                global
            }
            // A plain static stands in, so that the check can go on.
            (misuse, malformed) => {
                let stand_in =
                    self.globals.push(Global::plain(name.text.to_string(), declared.ty, Space::Private, name.span));
                match (misuse, malformed) {
                    (Some(misuse), None) if used.suits_some_stage() => {
                        self.declarations.foreign_builtins.insert(stand_in, misuse);
                    }
                    (misuse, malformed) => misuse.or(malformed).into_iter().for_each(|error| self.report(error)),
                }
                stand_in
            }
        };
        // A builtin has one variable. A second declaration may differ from the first in signedness.
        let place = self.global_place(global, name.span);
        let term = match place.ty == declared.ty {
            true => Term::Place(place),
            false if is_input && declared.ty.numeric().is_some() => {
                Term::Value(Expr::load(place).converted(declared.ty))
            }
            false => return error(name.span, format!("{builtin:?} was declared before as {}", self.quote(place.ty))),
        };
        self.define(name, Symbol::Term(term))
    }
}
