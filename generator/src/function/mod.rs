//! Functions and methods. One is made for the call that first needs it, and called again wherever what it touches
//! allows. A callee never reaches an argument by a second route: what the arguments name is hidden from its body.

mod call;
mod define;
mod name;
mod plan;
mod template;

use std::rc::Rc;

use hlslsmith_hlsl::syntax::ast::{Expr, Path};
use hlslsmith_hlsl::types::Space;

pub use define::Returning;

use crate::place::{Borrow, Objects, Place, Rights, Step, View};
use crate::types::{Record, Ty};

/// What a function needs of the space of `this`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pin {
    #[default]
    Free,
    /// One where atomics work.
    Shared,
    /// The one that it was made for, which its pointer types spell out.
    Exact,
}

/// A finished function, as its callers see it.
pub struct Callable {
    form: Form,
    parameters: Vec<Parameter>,
    result: Option<Ty>,
    receiver: Option<Receiver>,
    /// How many of the last parameters have defaults.
    defaults: usize,
    /// Its arguments always have exactly the parameters' types, so that it may be overloaded.
    is_exact: bool,
    /// It is a template whose argument is deduced, so its arguments are exact too.
    is_deduced: bool,
    /// Of the global objects.
    reads: Objects,
    writes: Objects,
    /// Of the phase in which it was made.
    epoch: u32,
    /// How many structs stand above it.
    level: usize,
    cost: u32,
    /// The parts that it stores to, of `this` (none) and of its parameters.
    stores: Vec<(Option<usize>, Vec<Step>)>,
}

#[derive(Clone, PartialEq)]
enum Form {
    /// A function or a static method.
    Free(Path),
    Method(Path),
    Operator(&'static str),
}

#[derive(Clone)]
enum Parameter {
    In(Ty),
    Out(Ty),
    InOut(Ty),
    /// An `inout` that ends equal to the one before it, so that one variable can be passed for both.
    Twin(Ty),
    /// A resource or a pointer, which gives this view.
    Handle(Box<View>),
}

struct Receiver {
    record: Rc<Record>,
    /// What the body relies on.
    rights: Rights,
    is_const: bool,
    pin: Pin,
    space: Space,
}

/// What has been found for a parameter.
enum Argument {
    /// Any value will do, and is made last.
    Later,
    /// A struct or an array to copy.
    Copy(Place),
    Reference(Place),
    /// With the place that a pointer leads to.
    Handle(Box<Borrow>, Option<Place>),
}

impl Argument {
    /// The memory that the callee gets at through it.
    fn object(&self) -> Objects {
        match self {
            Argument::Later => Objects::NONE,
            Argument::Copy(place) | Argument::Reference(place) => place.view.object,
            Argument::Handle(borrow, _) => borrow.view.object,
        }
    }
}

/// An expression that may have effects.
pub struct Call {
    pub expr: Expr,
    pub result: Option<Ty>,
    pub writes: Objects,
    /// Some of what it stores to.
    pub written: Vec<Place>,
}

/// What a call site asks for.
struct Request<'a> {
    is_method: bool,
    /// Whether the call may write anything.
    may_write: bool,
    accepts: &'a dyn Fn(Option<&Ty>) -> bool,
    /// The result of a new function.
    result: Option<Ty>,
}

/// A function that is about to be made, and the arguments of its first call.
struct Plan {
    result: Option<Ty>,
    may_write: bool,
    receiver: Option<(Place, Rc<Record>)>,
    /// The struct of which it is a static method.
    owner: Option<Rc<Record>>,
    parameters: Vec<Parameter>,
    arguments: Vec<Argument>,
    /// How many structs stand above its body.
    level: usize,
    is_operator: bool,
    /// The struct of a method, if the method may name it.
    own: Option<Rc<Record>>,
    /// Some argument is not of its parameter's type.
    converts: bool,
}
