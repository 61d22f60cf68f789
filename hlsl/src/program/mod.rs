//! The typed program: what the interpreter runs and the compiler translates.
//!
//! Names, overloads, templates and implicit conversions are gone. Each method exists once for every address space that
//! it is called in. No function is recursive. The entry point is a function made by the checker: it initialises the
//! statics, reads the stage's inputs, calls what the user wrote and stores the stage's outputs.

mod expr;
mod interface;
mod intrinsic;
mod texture;
mod walk;

pub use expr::*;
pub use interface::*;
pub use intrinsic::*;
pub use spirv::BuiltIn;
pub use texture::*;

use crate::diagnostic::{Code, Diagnostic};
use crate::features::{Feature, FeatureSet, Role};
use crate::options::Options;
use crate::source::Span;
use crate::types::{Resource, Scalar, Space, Type, Types};
use crate::{Arena, Handle};

pub type FunctionId = Handle<Function>;
pub type GlobalId = Handle<Global>;
pub type LocalId = Handle<Local>;
pub type DescriptorId = Handle<Descriptor>;

#[derive(Clone, Debug)]
pub struct Program {
    pub options: Options,
    pub types: Types,
    pub globals: Arena<Global>,
    /// In order of declaration, used or not.
    pub descriptors: Arena<Descriptor>,
    /// A callee comes before its callers. Functions that the entry point never reaches are here too.
    pub functions: Arena<Function>,
    pub entry: Entry,
    /// One, but for a library.
    pub entry_points: Vec<EntryPoint>,
    /// The first use of a feature that is only checked. Nothing runs or translates such a program, and its `entry` does not
    /// call the user's.
    pub unrun: Option<(Feature, Span)>,
    /// The first use of what lies beyond the core language, run or not.
    pub extended: Option<(Feature, Span)>,
    pub specialized: Vec<Specialized>,
    pub requirements: Requirements,
    /// What the source uses, in reachable code or not.
    pub features: FeatureSet,
    pub warnings: Vec<Diagnostic>,
    /// The declarations that were parsed but not checked, such as templates that nothing instantiates. They may be
    /// ill-formed.
    pub unchecked: Vec<Span>,
    /// Code that breaks a rule which compilers do not always enforce. A compiler may take it or refuse it.
    pub doubts: Vec<Span>,
    /// Structs, enums and aliases outside functions, by qualified name.
    pub(crate) named_types: Vec<(String, Type)>,
}

impl Program {
    /// Fails with the reason if the program is only checked.
    pub fn require_run(&self) -> Result<(), Diagnostic> {
        self.unrun.map_or(Ok(()), |(feature, span)| {
            let part = if Role::Unrun.features().contains(feature) { "" } else { "this use of " };
            let message = format!("{part}{feature} ({}) is type-checked, but not run", feature.summary());
            Err(Diagnostic::new(Code::Unsupported, span, message))
        })
    }

    /// The numeric type, struct, enum or alias with this name.
    pub fn type_named(&self, name: &str) -> Option<Type> {
        let declared = self.named_types.iter().find(|(known, _)| known == name).map(|&(_, ty)| ty);
        declared.or_else(|| crate::check::numeric_type(name, &self.options))
    }
}

/// The stage is in [`Program::options`].
#[derive(Clone, Debug)]
pub struct Entry {
    /// Takes and returns nothing.
    pub function: FunctionId,
    /// `numthreads`; ones outside the compute stage.
    pub threads: [u32; 3],
    /// `[WaveSize]`.
    pub wave_size: Option<u32>,
    /// Some code takes a derivative, so a group with several rows is cut into quads of two by two.
    pub takes_derivatives: bool,
}

/// A specialisation constant.
#[derive(Clone, Debug)]
pub struct Specialized {
    pub name: String,
    pub id: u32,
    pub scalar: Scalar,
    pub default: u64,
}

/// What inline SPIR-V asks to have in the module.
#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    /// Of the types that are spelled out, used or not.
    pub type_opcodes: std::collections::BTreeSet<u32>,
    /// A mode and its literal operands.
    pub execution_modes: Vec<Vec<u32>>,
    /// `[[vk::ext_decorate]]` on a member of a struct, with the member's index.
    pub member_decorations: Vec<(crate::types::StructId, u32, Decoration)>,
}

/// `[[vk::ext_decorate]]`, or `[[vk::ext_decorate_string]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoration {
    pub number: u32,
    pub literals: Vec<u32>,
    pub strings: Vec<String>,
}

/// A variable outside functions that is no descriptor.
#[derive(Clone, Debug)]
pub struct Global {
    /// A stage input or output that was declared by a semantic is named by it: `SV_Position`, `COLOR0`.
    pub name: String,
    pub ty: Type,
    /// Private, Workgroup, PushConstant, Input or Output. A Private global starts as zero, where its type has one;
    /// the entry point then assigns its initialiser. Workgroup and Output globals start undefined.
    pub space: Space,
    /// `static const`: nothing but the entry point's initialisation may store to it.
    pub is_const: bool,
    /// Declared `[[vk::aliased_pointer]]`.
    pub is_aliased: bool,
    /// Present for Input and Output, whose types are numbers or arrays of them.
    pub interface: Option<Interface>,
    /// Where several semantics share it, as clip distances do: each with the position of its first scalar.
    pub parts: Vec<(String, u32)>,
    pub decorations: Vec<Decoration>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// At most one global for each builtin and direction, with a type that Vulkan allows for it.
    BuiltIn(BuiltIn),
    /// Never of bools. Each element of an array and each row of a matrix has a location of its own.
    Location { location: u32, interpolation: Interpolation },
}

/// A resource, or an array of them, bound by the application.
#[derive(Clone, Debug)]
pub struct Descriptor {
    /// `outer.inner` for a resource in a global struct; `$Globals` for the loose uniform variables.
    pub name: String,
    pub resource: Resource,
    pub count: Count,
    pub set: u32,
    pub binding: u32,
    /// Whether the binding was written as `[[vk::binding]]`, which every compiler reads alike.
    pub is_explicit: bool,
    /// The `register` as written.
    pub register: Option<crate::syntax::ast::Register>,
    /// Declared with `cbuffer`, so that its members are named without it.
    pub is_block: bool,
    /// One of the resources in a global struct.
    pub is_spread: bool,
    /// No documented rule gives its binding.
    pub is_unsettled: bool,
    pub is_coherent: bool,
    /// `[[vk::image_format]]`.
    pub format: Option<spirv::ImageFormat>,
    /// `[[vk::input_attachment_index]]`.
    pub attachment: Option<u32>,
    /// A shader record, which has no set and no binding.
    pub is_record: bool,
    pub source: Source,
    /// The descriptor of its counter, if a shader may use one.
    pub counter: Option<DescriptorId>,
    pub decorations: Vec<Decoration>,
    pub span: Span,
}

/// Why there is a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Declaration,
    /// It holds one `int` for each resource of this descriptor.
    Counter(DescriptorId),
    /// It stands for the entries of the heap with this name that are read as one type. All such share a binding.
    Heap(&'static str),
}

/// How many resources share a binding. Arrays of several dimensions are flattened, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Array(u32),
    Unbounded,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// For a method: the type of its object, and the space that this copy of the method is for.
    pub this: Option<(Type, Space)>,
    /// Whether it stores through `this`, itself or in a method that it calls.
    pub writes_object: bool,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// Parameters included.
    pub locals: Arena<Local>,
    /// May end without a `return` even where there is a result; getting there is undefined.
    pub body: Vec<Stmt>,
    /// Of its name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub local: LocalId,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: Type,
    /// Declared `[[vk::aliased_pointer]]`.
    pub is_aliased: bool,
    pub is_precise: bool,
    /// The checker added it. The source has no such variable.
    pub is_hidden: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// The local begins a new life, uninitialised unless there is a value.
    Declare(LocalId, Option<Expr>),
    /// The lives of these locals end, with a block whose statements stand directly in this list. It does nothing.
    Expire(Vec<LocalId>),
    Eval(Expr),
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// Repeats `body`, then `step`, which is where `continue` goes. The condition is tested before the body, or with
    /// `test_first` off after the step.
    Loop {
        condition: Option<Expr>,
        test_first: bool,
        body: Vec<Stmt>,
        step: Option<Expr>,
        span: Span,
    },
    /// The selector is an integer of 32 or 64 bits. A case falls through into the next.
    Switch {
        selector: Expr,
        cases: Vec<SwitchCase>,
    },
    Break,
    Continue,
    Discard(Span),
    Return(Option<Expr>, Span),
}

#[derive(Clone, Debug)]
pub struct SwitchCase {
    /// Bits, as in [`ExprKind::Constant`]. No value appears twice in a switch.
    pub values: Vec<u64>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}
