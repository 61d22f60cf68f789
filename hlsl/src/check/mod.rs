//! Syntax tree to typed program.
//!
//! Declarations are taken in order. A function's body is checked when it is first called, or at the end, and a method's
//! body once for each address space that it is called in. Most errors end the check at once. The errors of the pointer
//! rules are [`faults`]: checking goes on, and they are reported with the calls that reach them.

mod attributes;
mod body;
mod builtins;
mod call;
mod declare;
mod entry;
mod expr;
mod faults;
mod scope;
mod stmt;
mod usage;

use rustc_hash::FxHashMap;

pub(crate) use self::declare::numeric_type;
use self::{
    body::{Body, Facts},
    declare::{Declarations, Interface},
    scope::{Horizon, Scope, ScopeId},
};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::{Feature, FeatureSet, Role};
use crate::options::Options;
use crate::program::{EntryPoint, Function, Global, GlobalId, Program, Requirements, Specialized, Stmt};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Type, Types};
use crate::{Arena, limits};

/// Why a source is no program.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// At least one.
    pub errors: Vec<Diagnostic>,
    /// What the source was seen to use. Complete where every error is a bad store, a bad atomic or a bad builtin.
    pub features: FeatureSet,
}

impl From<Diagnostic> for Rejection {
    fn from(error: Diagnostic) -> Self {
        Rejection { errors: vec![error], features: FeatureSet::default() }
    }
}

/// Resolves names, types and overloads, and makes the entry point.
pub fn check(file: &ast::File, options: &Options) -> std::result::Result<Program, Rejection> {
    let mut checker = Checker::new(options);
    let entry = checker.declare_items(&file.items).and_then(|()| {
        checker.declarations.is_complete = true;
        checker.check_remaining_bodies()?;
        checker.check_offsets()?;
        checker.add_counters();
        checker.entry_points()
    });
    checker.doubt_newer_features();
    match &entry {
        Ok((_, roots)) => roots.iter().for_each(|&(function, stage)| checker.report_reachable_faults(function, stage)),
        Err(error) => checker.errors.push(error.clone()),
    }
    let features = checker.features.with_needs();
    match entry {
        Ok((entry, _)) if checker.errors.is_empty() => Ok(Program {
            options: options.clone(),
            unchecked: checker.unchecked(file),
            descriptors: checker.interface.bind(options),
            types: checker.types,
            globals: checker.globals,
            functions: checker.functions,
            entry,
            entry_points: checker.entry_points,
            unrun: checker.unrun,
            extended: checker.extended,
            doubts: checker.doubts,
            specialized: checker.specialized,
            requirements: checker.requirements,
            features,
            warnings: checker.warnings,
            named_types: checker.named_types,
        }),
        _ => Err(Rejection { errors: checker.errors, features }),
    }
}

type Result<T> = std::result::Result<T, Diagnostic>;

fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(Code::Type, span, message))
}

fn unsupported<T>(span: Span, what: impl std::fmt::Display) -> Result<T> {
    Err(Diagnostic::new(Code::Unsupported, span, format!("{what} is not supported")))
}

fn past_limit<T>(span: Span, limit: impl std::fmt::Display, what: &str) -> Result<T> {
    Err(Diagnostic::new(Code::Limit, span, format!("this is past the limit of {limit} {what}")))
}

struct Checker<'a> {
    options: &'a Options,

    // The program so far.
    types: Types,
    globals: Arena<Global>,
    functions: Arena<Function>,
    /// One for each function.
    facts: Vec<Facts>,
    interface: Interface,
    /// What the entry point does first.
    initializers: Vec<Stmt>,
    entry_points: Vec<EntryPoint>,
    unrun: Option<(Feature, Span)>,
    extended: Option<(Feature, Span)>,
    doubts: Vec<Span>,
    /// Something takes a derivative, for which a group's threads must come in fours.
    needs_quads: bool,
    /// The most vertices and primitives that a mesh shader is known to ask for, if it asks at all.
    mesh_counts: Option<[i128; 2]>,
    specialized: Vec<Specialized>,
    requirements: Requirements,
    features: FeatureSet,
    named_types: Vec<(String, Type)>,
    warnings: Vec<Diagnostic>,
    /// Errors that did not end the check.
    errors: Vec<Diagnostic>,

    // What names mean.
    scopes: Arena<Scope<'a>, Scope<'static>>,
    root: ScopeId,
    declarations: Declarations<'a>,
    /// The values of the constant integer globals.
    constants: FxHashMap<GlobalId, i128>,
    /// How many names have been declared.
    clock: Horizon,

    // Where the check is.
    scope: ScopeId,
    horizon: Horizon,
    /// Outside functions, the entry point's.
    body: Body,
    /// The entry point's body, while another is being checked.
    entry_body: Option<Body>,
    depth: usize,
    instantiating: usize,
    nodes: usize,
    weighed_overloads: usize,
}

impl<'a> Checker<'a> {
    fn new(options: &'a Options) -> Self {
        let mut scopes = Arena::default();
        let root = scopes.push(Scope::root());
        let mut checker = Checker {
            options,
            types: Types::default(),
            globals: Arena::default(),
            functions: Arena::default(),
            facts: Vec::new(),
            interface: Interface::default(),
            initializers: Vec::new(),
            entry_points: Vec::new(),
            unrun: None,
            extended: None,
            doubts: Vec::new(),
            needs_quads: false,
            mesh_counts: None,
            specialized: Vec::new(),
            requirements: Requirements::default(),
            features: FeatureSet::default(),
            named_types: Vec::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
            scopes,
            root,
            declarations: Declarations::default(),
            constants: FxHashMap::default(),
            clock: Horizon::default(),
            scope: root,
            horizon: Horizon::ALL,
            body: Body::of_entry(),
            entry_body: None,
            depth: 0,
            instantiating: 0,
            nodes: 0,
            weighed_overloads: 0,
        };
        checker.declare_vk_namespace();
        checker.uses_if(options.has_debug_info, Feature::DebugInfo);
        checker
    }

    fn uses(&mut self, feature: Feature) {
        self.features.insert(feature);
    }

    /// For a feature that is not run.
    fn only_checks(&mut self, feature: Feature, span: Span) {
        self.uses(feature);
        self.unrun.get_or_insert((feature, span));
        self.extended.get_or_insert((feature, span));
    }

    /// For a feature of any kind.
    fn uses_at(&mut self, feature: Feature, span: Span) {
        self.uses(feature);
        if Role::Unrun.features().contains(feature) {
            self.only_checks(feature, span);
        } else if Role::Extended.features().contains(feature) {
            self.extended.get_or_insert((feature, span));
        }
    }

    /// DXC refuses some features for an older Vulkan, and takes others through an extension.
    fn doubt_newer_features(&mut self) {
        let is_too_new = self.features.iter().any(|feature| feature.vulkan() > self.options.vulkan);
        self.doubts_if(is_too_new, Span::default());
    }

    fn doubts_if(&mut self, condition: bool, span: Span) {
        if condition && self.doubts.last() != Some(&span) {
            self.doubts.push(span);
        }
    }

    fn uses_if(&mut self, condition: bool, feature: Feature) {
        if condition {
            self.uses(feature);
        }
    }

    /// The type's name in backquotes.
    fn quote(&self, ty: Type) -> String {
        format!("`{}`", self.types.name(ty))
    }

    /// Runs one level of recursion. Calls and templates stack several trees on each other, hence a limit of its own.
    fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        const DEPTH: usize = 2 * limits::NESTING;
        if self.depth >= DEPTH {
            return past_limit(span, DEPTH, "levels of nesting through calls and templates");
        }
        self.spend(1, span)?;
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    /// Runs the instantiation of a template, or the check of a callee.
    fn instantiation<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.instantiating >= limits::CALL_DEPTH {
            return past_limit(span, limits::CALL_DEPTH, "templates and calls inside one another");
        }
        // An instance costs a scope and table entries, far more than an expression does.
        self.spend(16, span)?;
        self.instantiating += 1;
        let result = run(self);
        self.instantiating -= 1;
        result
    }

    fn weigh(&mut self, overloads: usize, span: Span) -> Result<()> {
        self.weighed_overloads += overloads;
        if self.weighed_overloads > limits::WEIGHED_OVERLOADS {
            return past_limit(span, limits::WEIGHED_OVERLOADS, "overloads to weigh, over all calls");
        }
        Ok(())
    }

    /// Counts work against the limit on expansion.
    fn spend(&mut self, nodes: usize, span: Span) -> Result<()> {
        self.nodes += nodes;
        if self.nodes > limits::EXPANDED_NODES {
            return past_limit(span, limits::EXPANDED_NODES, "expressions and declarations after template expansion");
        }
        Ok(())
    }
}
