//! Declarations: of types, variables, functions and templates.

mod descriptors;
mod enums;
mod functions;
mod hidden;
mod objects;
mod offsets;
mod placement;
mod spelled;
mod structs;
mod templates;
mod type_names;
mod unchecked;
mod variables;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::descriptors::Interface;
pub(super) use self::functions::{Callee, Declaration, DeclarationId, Signature};
pub(super) use self::objects::name_in_vk;
pub(super) use self::spelled::VkType;
pub(super) use self::templates::{Bindings, TemplateValue};
pub(super) use self::type_names::Declared;
pub(crate) use self::type_names::numeric_type;
use self::{enums::EnumInfo, structs::StructInfo, templates::StructTemplate};
use super::body::{Instance, Receiver};
use super::scope::{ScopeId, ScopeKind, Symbol};
use super::{Checker, Result, error};
use crate::diagnostic::Diagnostic;
use crate::features::Feature;
use crate::program::{FunctionId, GlobalId};
use crate::source::Span;
use crate::syntax::ast::{self, Item};
use crate::types::{StructId, Type};
use crate::{Arena, Handle};

pub(super) type StructTemplateId = Handle<StructTemplate<'static>>;

/// A declaration, and the instance of the function that it is in.
type StaticLocal = (Option<Instance>, *const ast::Variable);

/// What the checker knows of declarations beyond what the program keeps.
#[derive(Default)]
pub(super) struct Declarations<'a> {
    /// One for each struct of the program.
    pub structs: Vec<StructInfo<'a>>,
    /// Every declaration of the file has been seen.
    pub is_complete: bool,
    /// One for each enum of the program.
    pub enums: Vec<EnumInfo>,
    pub functions: Arena<Declaration<'a>, Declaration<'static>>,
    struct_templates: Arena<StructTemplate<'a>, StructTemplate<'static>>,
    struct_instances: FxHashMap<(StructTemplateId, Vec<TemplateValue>), StructId>,
    /// The struct templates and specialisations that have an instance.
    defined_templates: FxHashSet<*const ast::Struct>,
    /// By the address of the alias, the scope that declares it, and the arguments.
    alias_instances: FxHashMap<(*const ast::Alias, ScopeId, Vec<TemplateValue>), Declared>,
    /// The alias templates that have been template arguments.
    passed_aliases: Vec<(&'a ast::Alias, ScopeId)>,
    function_instances: FxHashMap<(DeclarationId, Vec<TemplateValue>), (ScopeId, Rc<Signature>)>,
    /// `None` while the body is being checked.
    bodies: FxHashMap<(Instance, Option<Receiver>), Option<FunctionId>>,
    /// A static local and its flag of initialisation, shared by the copies of a method.
    static_locals: FxHashMap<StaticLocal, (GlobalId, Option<GlobalId>)>,
    /// `static const` locals that are initialised on first pass, and so are not constant in the program.
    pub read_only_statics: FxHashSet<GlobalId>,
    /// Declared builtins that this stage lacks. Using one is an error.
    pub foreign_builtins: FxHashMap<GlobalId, Diagnostic>,
    /// The alignment that `vk::BufferPointer<T>` has for each `T`. It must not change when `T` is completed.
    default_alignments: FxHashMap<Type, u32>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_items(&mut self, items: &'a [Item]) -> Result<()> {
        items.iter().try_for_each(|item| self.declare_item(item))
    }

    /// Declares anything but a local or a member of a struct that lives in its objects.
    pub(super) fn declare_item(&mut self, item: &'a Item) -> Result<()> {
        match item {
            Item::Variable(variable) => self.declare_global(variable),
            Item::Function(function) => self.declare_function(function, None),
            Item::Struct(syntax) => self.nested(syntax.name.span, |checker| checker.declare_struct(syntax)),
            Item::Enum(syntax) => self.declare_enum(syntax),
            Item::Alias(alias) => self.declare_alias(alias),
            Item::ConstantBlock(block) => self.declare_constant_block(block),
            Item::Namespace(namespace) => self.declare_namespace(namespace),
            Item::UsingNamespace(path) => {
                self.uses(Feature::Using);
                let Some(Symbol::Namespace(namespace)) = self.resolve(path)? else {
                    return error(path.span(), format!("`{}` is not a namespace", path.last().name.text));
                };
                self.extend_scope(self.scope, namespace);
                Ok(())
            }
            Item::Using(path) => {
                self.uses(Feature::Using);
                let name = &path.last().name;
                let symbol = self.resolve(path)?.ok_or_else(|| self.undeclared(name))?;
                self.define(name, symbol)
            }
            Item::StaticAssert(condition, message) => match self.constant_integer(condition)? {
                0 => error(condition.span, format!("static assertion failed: {message}")),
                _ => Ok(()),
            },
        }
    }

    fn declare_namespace(&mut self, namespace: &'a ast::Namespace) -> Result<()> {
        self.uses(Feature::Namespace);
        let name = &namespace.name;
        let scope = match self.own_symbol(self.scope, &name.text) {
            Some(&mut Symbol::Namespace(scope)) => scope,
            _ => {
                let scope = self.new_scope(ScopeKind::Namespace, self.scope, Some(&name.text));
                self.define(name, Symbol::Namespace(scope))?;
                if name.text.is_empty() {
                    self.extend_scope(self.scope, scope);
                }
                scope
            }
        };
        self.nested(name.span, |checker| checker.within(scope, |checker| checker.declare_items(&namespace.items)))
    }

    fn declare_alias(&mut self, alias: &'a ast::Alias) -> Result<()> {
        self.uses(if alias.is_typedef { Feature::Alias } else { Feature::Using });
        if alias.template.is_some() {
            self.uses(Feature::AliasTemplate);
            return self.define(&alias.name, Symbol::AliasTemplate(alias, self.scope));
        }
        let declared = self.aliased_type(alias)?;
        match self.own_symbol(self.scope, &alias.name.text) {
            Some(Symbol::Type(earlier)) if earlier.ty == declared.ty => Ok(()),
            _ => self.define_type(&alias.name, declared),
        }
    }

    fn aliased_type(&mut self, alias: &'a ast::Alias) -> Result<Declared> {
        self.apply_attributes(&alias.attributes)?;
        self.declared_type(&alias.ty, &alias.modifiers)
    }

    fn define_type(&mut self, name: &'a ast::Name, declared: Declared) -> Result<()> {
        if self.scopes[self.scope].kind != ScopeKind::Block {
            self.named_types.push((self.qualified(&name.text), declared.ty));
        }
        self.define(name, Symbol::Type(declared))
    }

    /// Declares what DXC has in `vk::`, and our two extensions.
    pub(super) fn declare_vk_namespace(&mut self) {
        const SCOPES: [&str; 6] = [
            "CrossDeviceScope",
            "DeviceScope",
            "WorkgroupScope",
            "SubgroupScope",
            "InvocationScope",
            "QueueFamilyScope",
        ];
        let nowhere = Span::default();
        let vk = self.new_scope(ScopeKind::Namespace, self.root, Some("vk"));
        self.define_in(self.root, "vk", nowhere, Symbol::Namespace(vk));
        for (name, ty) in VkType::ALL {
            self.define_in(vk, name, nowhere, Symbol::VkType(ty));
        }
        for (name, function) in super::call::VkFunction::ALL {
            self.define_in(vk, name, nowhere, Symbol::VkFunction(function));
        }
        for (value, name) in (0..).zip(SCOPES) {
            let term = super::expr::Term::Value(crate::program::Expr::uint(value, nowhere));
            self.define_in(vk, name, nowhere, Symbol::Term(term));
        }
    }
}
