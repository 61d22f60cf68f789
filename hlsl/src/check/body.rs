//! The function being checked, and what is remembered about each one afterwards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::faults::{CallSite, Fault};
use crate::Arena;
use crate::program::{Expr, ExprKind, Function, FunctionId, Local, LocalId, Parameter, Place, PlaceKind, Stmt};
use crate::source::Span;
use crate::types::{Space, StructId, Type};

/// The object that one copy of a method is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Receiver {
    pub owner: StructId,
    pub space: Space,
    pub is_writable: bool,
}

/// Which instance of which function a body belongs to, whatever its receiver. Static locals are shared within one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Instance(pub super::scope::ScopeId, pub super::declare::DeclarationId);

#[derive(Default)]
pub(super) struct Facts {
    pub calls: Vec<CallSite>,
    pub faults: Vec<Fault>,
    /// Whether a call can change anything but its result and its `out` arguments.
    pub has_effects: bool,
    pub writes_object: bool,
    /// The length of the longest chain of calls from here.
    pub height: usize,
}

pub(super) struct Body {
    /// Tells this body's locals from those of a function around it.
    pub number: u32,
    pub instance: Option<Instance>,
    pub receiver: Option<Receiver>,
    pub result: Type,
    pub locals: Arena<Local>,
    pub read_only: FxHashSet<LocalId>,
    /// The outputs of a mesh shader.
    pub write_only: FxHashSet<LocalId>,
    /// How many of the locals are parameters.
    pub parameters: usize,
    /// The values of the constant integer locals.
    pub constants: FxHashMap<LocalId, i128>,
    /// For a local that holds a resource or a pointer, `branches` where it was declared.
    pub declared_at: FxHashMap<LocalId, u32>,
    /// Locals that the checker made for itself.
    hidden: Vec<LocalId>,
    /// How many branches, loops and conditional operands enclose the code being checked.
    pub branches: u32,
    /// The loops and switches around it, innermost last.
    pub breakable: Vec<Breakable>,
    /// Counts the side effects checked so far.
    pub effects: u32,
    pub facts: Facts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breakable {
    Loop,
    Switch,
}

impl Body {
    pub fn of_entry() -> Self {
        Body::new(0, None, None, Type::Void)
    }

    pub fn new(number: u32, instance: Option<Instance>, receiver: Option<Receiver>, result: Type) -> Self {
        Body {
            number,
            instance,
            receiver,
            result,
            locals: Arena::default(),
            read_only: FxHashSet::default(),
            write_only: FxHashSet::default(),
            parameters: 0,
            constants: FxHashMap::default(),
            declared_at: FxHashMap::default(),
            hidden: Vec::new(),
            branches: 0,
            breakable: Vec::new(),
            effects: 0,
            facts: Facts::default(),
        }
    }

    pub fn local(&mut self, name: &str, ty: Type, span: Span) -> (LocalId, Place) {
        let id = self.locals.push(Local {
            name: name.into(),
            ty,
            is_aliased: false,
            is_precise: false,
            is_hidden: false,
            span,
        });
        (id, Place { kind: PlaceKind::Local(id), ty, space: Space::Function, span })
    }

    /// A local that lives as long as the function.
    pub fn hidden_local(&mut self, ty: Type, span: Span) -> Place {
        let (id, place) = self.local("temporary", ty, span);
        self.locals[id].is_hidden = true;
        self.hidden.push(id);
        place
    }
}

impl Checker<'_> {
    pub(super) fn add_function(
        &mut self,
        body: Body,
        name: String,
        parameters: Vec<Parameter>,
        mut statements: Vec<Stmt>,
        span: Span,
    ) -> FunctionId {
        statements.splice(0..0, body.hidden.iter().map(|&local| Stmt::Declare(local, None)));
        let writes_object = body.facts.writes_object;
        self.facts.push(body.facts);
        self.functions.push(Function {
            name,
            this: body.receiver.map(|receiver| (Type::Struct(receiver.owner), receiver.space)),
            writes_object,
            parameters,
            result: body.result,
            locals: body.locals,
            body: statements,
            span,
        })
    }

    /// Adds to `steps` the evaluation of `value`, and gives an expression that reads the result any number of times.
    pub(super) fn hold(&mut self, steps: &mut Vec<Expr>, value: Expr) -> Expr {
        let place = self.body.hidden_local(value.ty, value.span);
        steps.push(Expr::assign(place.clone(), value));
        Expr::load(place)
    }

    /// Adds to `steps` the evaluation of the indices and the pointer of `place`, which then names the same memory
    /// whatever is stored meanwhile.
    pub(super) fn hold_indices(&mut self, steps: &mut Vec<Expr>, place: &mut Place) {
        let (resource, index) = match &mut place.kind {
            PlaceKind::Member(base, _) | PlaceKind::BitField(base, _) | PlaceKind::Swizzle(base, _) => {
                return self.hold_indices(steps, base);
            }
            PlaceKind::Index(base, index) => {
                self.hold_indices(steps, base);
                (None, index)
            }
            PlaceKind::Deref(pointer) => return self.hold_pointer(steps, pointer),
            PlaceKind::Element { buffer: resource, index }
            | PlaceKind::Bytes { buffer: resource, offset: index }
            | PlaceKind::Texel { image: resource, coordinate: index } => (Some(&mut resource.kind), index),
            _ => return,
        };
        let of_resource = if let Some(ExprKind::Descriptor(_, index)) = resource { index.as_mut() } else { None };
        for index in of_resource.into_iter().chain([index]).filter(|index| !matches!(index.kind, ExprKind::Constant(_)))
        {
            **index = self.hold(steps, Expr::clone(index));
        }
    }

    fn hold_pointer(&mut self, steps: &mut Vec<Expr>, pointer: &mut Expr) {
        match &mut pointer.kind {
            ExprKind::AddressOf(place) => self.hold_indices(steps, place),
            // A number is never stored over a pointer variable, and it is the variable that is `restrict` or not.
            ExprKind::Load(place) if matches!(place.kind, PlaceKind::Local(_) | PlaceKind::Global(_)) => {}
            _ => *pointer = self.hold(steps, pointer.clone()),
        }
    }

    /// Checks another function in the middle of this one, and gives its body back.
    pub(super) fn in_body<T>(&mut self, body: Body, run: impl FnOnce(&mut Self) -> T) -> (Body, T) {
        let mut outer = Some(std::mem::replace(&mut self.body, body));
        if self.entry_body.is_none() {
            self.entry_body = outer.take();
        }
        let result = run(self);
        let outer = outer.or_else(|| self.entry_body.take()).expect("the entry point's body was put aside above");
        (std::mem::replace(&mut self.body, outer), result)
    }

    /// Checks code that the entry point will run. A template's static member can come up in the middle of any body.
    pub(super) fn in_entry_point<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let Some(entry) = self.entry_body.take() else { return run(self) };
        let outer = std::mem::replace(&mut self.body, entry);
        let result = run(self);
        self.entry_body = Some(std::mem::replace(&mut self.body, outer));
        result
    }

    /// Checks code that may be skipped.
    pub(super) fn in_branch<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.body.branches += 1;
        let result = run(self);
        self.body.branches -= 1;
        result
    }
}
