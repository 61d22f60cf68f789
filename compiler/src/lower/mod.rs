//! Typed program to intermediate form. The result is valid as it stands: no optimisation is needed to make it legal.
//!
//! Lowering goes on after an error, with undefined values, and reports the first. Every recursion that could be long
//! looks at [`Lowerer::has_failed`].

mod atomic;
mod bits;
mod builder;
mod bytes;
mod call;
mod convert;
mod expression;
mod flatten;
mod handle;
mod image;
mod inline_spirv;
mod intrinsic;
mod laid_out;
mod linear;
mod location;
mod lvalue;
mod memory;
mod operator;
mod rounds;
mod statement;
mod target;
mod texture;
mod types;
mod variable_pointers;
mod variables;
mod wave;

use std::rc::Rc;

use hlslsmith_hlsl::Arena;
use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::layout::{Layout, Memory};
use hlslsmith_hlsl::program::{self, Program};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Type, TypeId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::call::Instance;
use self::location::Location;
use self::rounds::Handles;
use self::variables::Home;
use crate::ir::{Block, FunctionId, Member, Module, TyId, VariableId};
use crate::usual;

/// Instructions that lowering may produce, in all its rounds.
const INSTRUCTION_LIMIT: usize = 1 << 21;

struct Lowerer<'a> {
    program: &'a Program,
    module: Module,
    handles: &'a mut Handles,
    /// What is left of [`INSTRUCTION_LIMIT`].
    budget: &'a mut usize,
    error: Option<Diagnostic>,
    plain_types: FxHashMap<Type, TyId>,
    laid_out_types: FxHashMap<(Type, Memory), Member>,
    byte_layouts: FxHashMap<Type, Rc<Layout>>,
    /// The targets of device pointers that are not laid out yet.
    unresolved_targets: Vec<TypeId>,
    variables: FxHashMap<Home, VariableId>,
    instances: FxHashMap<Instance, FunctionId>,
    /// Instances that are called but have no body yet.
    pending: Vec<(Instance, FunctionId)>,
    frame: Frame,
    /// Where new statements go.
    block: Block,
    /// The expression being lowered, for errors.
    span: Span,
}

/// The function being lowered.
struct Frame {
    source: program::FunctionId,
    this: Option<Location>,
    owned: Vec<VariableId>,
    /// The aliases in scope.
    aliases: Vec<(program::LocalId, Location)>,
}

pub fn lower(program: &Program) -> Result<Module, Diagnostic> {
    program.require_run()?;
    let (mut handles, mut budget) = (Handles::default(), INSTRUCTION_LIMIT);
    loop {
        let module = Lowerer::new(program, &mut handles, &mut budget).run()?;
        if !handles.end_round() {
            return Ok(module);
        }
    }
}

impl<'a> Lowerer<'a> {
    fn new(program: &'a Program, handles: &'a mut Handles, budget: &'a mut usize) -> Self {
        Lowerer {
            program,
            module: Module { variables: Arena::with_capacity(usual::VARIABLES), ..Module::default() },
            handles,
            budget,
            error: None,
            plain_types: FxHashMap::with_capacity_and_hasher(usual::TYPES, FxBuildHasher),
            laid_out_types: FxHashMap::default(),
            byte_layouts: FxHashMap::default(),
            unresolved_targets: Vec::new(),
            variables: FxHashMap::with_capacity_and_hasher(usual::VARIABLES, FxBuildHasher),
            instances: FxHashMap::default(),
            pending: Vec::new(),
            frame: Frame { source: program.entry.function, this: None, owned: Vec::new(), aliases: Vec::new() },
            block: Block::new(),
            span: program.functions[program.entry.function].span,
        }
    }

    fn run(mut self) -> Result<Module, Diagnostic> {
        self.declare_interface();
        self.instance(Instance { source: self.program.entry.function, this: None }, &[]);
        let mut order = Vec::new();
        while let Some((instance, id)) = self.pending.pop().filter(|_| !self.has_failed()) {
            order.push((instance.source == self.program.entry.function, instance.source, id));
            self.function(instance, id);
        }
        self.resolve_addresses();
        // The program lists callees before their callers.
        order.sort();
        self.module.order = order.into_iter().map(|(.., id)| id).collect();
        self.error.map_or(Ok(self.module), Err)
    }

    fn fail(&mut self, code: Code, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Diagnostic::new(code, self.span, message));
    }

    fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    fn spend(&mut self, instructions: usize) {
        *self.budget = self.budget.saturating_sub(instructions);
        if *self.budget == 0 && !self.has_failed() {
            self.fail(Code::Limit, format!("the shader needs more than the limit of {INSTRUCTION_LIMIT} instructions"));
        }
    }
}
