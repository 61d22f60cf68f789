//! Declarations.

use super::stmt::is_simple;
use super::{Printer, Style};
use crate::syntax::ast::*;
use crate::syntax::precedence::Precedence;

fn is_definition(item: &Item) -> bool {
    match item {
        Item::Function(function) => function.body.is_some(),
        Item::Struct(item) => item.members.is_some(),
        Item::ConstantBlock(_) | Item::Namespace(_) => true,
        _ => false,
    }
}

impl Printer {
    pub(super) fn items(&mut self, items: &[Item]) {
        for (index, item) in items.iter().enumerate() {
            let stands_apart = index > 0 && (is_definition(item) || is_definition(&items[index - 1]));
            if stands_apart && self.indent == 0 && self.style == Style::Spacious {
                self.put("\n");
            }
            self.line();
            self.item(item);
        }
    }

    pub(super) fn item(&mut self, item: &Item) {
        match item {
            Item::Variable(variable) => self.variable(variable),
            Item::Function(function) => self.function(function),
            Item::Struct(item) => self.structure(item),
            Item::Enum(item) => self.enumeration(item),
            Item::Alias(alias) => self.alias(alias),
            Item::ConstantBlock(block) => {
                self.attributes(&block.attributes);
                self.put(if block.is_texture { "tbuffer " } else { "cbuffer " });
                self.put(&block.name.text);
                self.register(block.register);
                self.members(&block.members);
            }
            Item::Namespace(namespace) => {
                self.put(if namespace.name.text.is_empty() { "namespace" } else { "namespace " });
                self.put(&namespace.name.text);
                return self.members(&namespace.items);
            }
            Item::UsingNamespace(path) | Item::Using(path) => {
                self.put(if matches!(item, Item::Using(_)) { "using " } else { "using namespace " });
                self.path(path);
            }
            Item::StaticAssert(condition, message) => {
                self.enclosed("_Static_assert(", std::slice::from_ref(condition), ", ");
                self.string(message);
                self.put(")");
            }
        }
        if !matches!(item, Item::Function(function) if function.body.is_some()) {
            self.put(";");
        }
    }

    fn members(&mut self, members: &[Item]) {
        let start = self.out.len();
        self.put(" ");
        self.braces(|printer| printer.items(members));
        if !members.iter().any(is_definition) {
            self.join_from(start);
        }
    }

    /// Each attribute and a space.
    pub(super) fn attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            let is_double = attribute.name.text.contains("::");
            self.put(if is_double { "[[" } else { "[" });
            self.put(&attribute.name.text);
            if !attribute.arguments.is_empty() {
                self.enclosed("(", &attribute.arguments, ")");
            }
            self.put(if is_double { "]] " } else { "] " });
        }
    }

    fn modifiers(&mut self, modifiers: &[Modifier]) {
        for modifier in modifiers {
            self.put(modifier.keyword());
            self.put(" ");
        }
    }

    fn template(&mut self, template: &Option<Vec<TemplateParameter>>) {
        let Some(parameters) = template else { return };
        self.put("template <");
        self.separated(parameters, |printer, parameter| {
            printer.template(&parameter.template);
            match &parameter.ty {
                Some(ty) => printer.type_name(ty),
                None if parameter.template.is_some() => printer.put("class"),
                None => printer.put("typename"),
            }
            printer.spaced_name(&parameter.name);
            if let Some(default) = &parameter.default {
                printer.put(" = ");
                printer.template_argument(default);
            }
        });
        self.close_angle();
        self.put(" ");
    }

    fn spaced_name(&mut self, name: &Name) {
        if !name.text.is_empty() {
            self.put(" ");
            self.put(&name.text);
        }
    }

    fn variable(&mut self, variable: &Variable) {
        self.attributes(&variable.attributes);
        self.modifiers(&variable.modifiers);
        self.path(&variable.ty.path);
        self.put(if variable.name.text.is_empty() { "" } else { " " });
        self.declarator(variable);
    }

    /// A variable from its name on.
    pub(super) fn declarator(&mut self, variable: &Variable) {
        self.origin(variable.name.span);
        self.put(&variable.name.text);
        self.dimensions(&variable.ty);
        if let Some(width) = &variable.bit_width {
            self.put(" : ");
            self.expr(width, Precedence::Conditional);
        }
        self.semantic(&variable.semantic);
        self.register(variable.register);
        if let Some(PackOffset { row, component }) = variable.pack_offset {
            let component = ["", ".y", ".z", ".w"][component as usize % 4];
            self.put_fmt(format_args!(" : packoffset(c{row}{component})"));
        }
        if let Some(initializer) = variable.initializer.as_ref().filter(|_| !variable.is_defined_outside) {
            self.put(" = ");
            self.expr(initializer, Precedence::Assign);
        }
    }

    fn semantic(&mut self, semantic: &Option<Name>) {
        if let Some(semantic) = semantic {
            self.put(" :");
            self.spaced_name(semantic);
        }
    }

    fn register(&mut self, register: Option<Register>) {
        let Some(Register { slot, space }) = register else { return };
        match (slot, space) {
            (Some((letter, number)), 0) => self.put_fmt(format_args!(" : register({letter}{number})")),
            (Some((letter, number)), _) => self.put_fmt(format_args!(" : register({letter}{number}, space{space})")),
            (None, _) => self.put_fmt(format_args!(" : register(space{space})")),
        }
    }

    fn function(&mut self, function: &Function) {
        self.template(&function.template);
        self.attributes(&function.attributes);
        if !function.attributes.is_empty() {
            self.out.pop();
            self.line();
        }
        self.modifiers(&function.modifiers);
        self.origin(function.name.span());
        if function.name.last().name.text == "operator" {
            self.path(&function.name);
            self.put(" ");
            self.path(&function.result.path);
        } else {
            self.path(&function.result.path);
            self.put(" ");
            self.path(&function.name);
        }
        self.put("(");
        self.separated(&function.parameters, Self::variable);
        self.put(")");
        self.dimensions(&function.result);
        self.put(if function.is_const { " const" } else { "" });
        self.semantic(&function.semantic);
        if let Some(body) = &function.body {
            let start = self.out.len();
            self.put(" ");
            self.block(body);
            if matches!(&body[..], [only] if is_simple(only)) {
                self.join_from(start);
            }
        }
    }

    fn structure(&mut self, item: &Struct) {
        self.template(&item.template);
        self.put(if item.is_class { "class " } else { "struct " });
        self.attributes(&item.attributes);
        self.put(&item.name.text);
        if let Some(arguments) = &item.specialization {
            self.template_arguments(arguments);
        }
        if let Some(base) = &item.base {
            self.put(" : ");
            self.type_name(base);
        }
        if let Some(members) = &item.members {
            self.members(members);
        }
        for member in item.members.iter().flatten() {
            if let Item::Variable(variable) = member
                && variable.is_defined_outside
            {
                self.put(";");
                self.line();
                let mut definition =
                    Variable { attributes: Vec::new(), is_defined_outside: false, ..Variable::clone(variable) };
                definition.modifiers.retain(|&modifier| modifier != Modifier::Static);
                let plain = |parameter: &TemplateParameter| TemplateParameter { default: None, ..parameter.clone() };
                self.template(&item.template.as_ref().map(|all| all.iter().map(plain).collect()));
                let names =
                    item.template.as_ref().map(|all| Vec::from_iter(all.iter().map(|it| it.name.text.as_str())));
                let arguments = names.map(|names| format!("<{}>", names.join(", "))).unwrap_or_default();
                definition.name.text = format!("{}{arguments}::{}", item.name.text, variable.name.text).into();
                self.variable(&definition);
            }
        }
    }

    fn enumeration(&mut self, item: &Enum) {
        self.put(if item.is_scoped { "enum class" } else { "enum" });
        self.spaced_name(&item.name);
        if let Some(ty) = &item.underlying {
            self.put(" : ");
            self.type_name(ty);
        }
        if item.values.is_empty() {
            return self.put(" {}");
        }
        self.put(" { ");
        self.separated(&item.values, |printer, (name, value)| {
            printer.put(&name.text);
            if let Some(value) = value {
                printer.put(" = ");
                printer.expr(value, Precedence::Conditional);
            }
        });
        self.put(" }");
    }

    fn alias(&mut self, alias: &Alias) {
        self.template(&alias.template);
        if alias.is_typedef {
            self.attributes(&alias.attributes);
            self.put("typedef ");
            self.modifiers(&alias.modifiers);
            self.path(&alias.ty.path);
            self.spaced_name(&alias.name);
            self.dimensions(&alias.ty);
        } else {
            self.put_fmt(format_args!("using {} ", alias.name.text));
            self.attributes(&alias.attributes);
            self.put("= ");
            self.modifiers(&alias.modifiers);
            self.type_name(&alias.ty);
        }
    }
}
