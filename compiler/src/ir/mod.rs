//! The intermediate form: SPIR-V instructions in a tree of structured statements.
//!
//! Invariants that every pass keeps:
//! - A value is defined once, and used only later in its own block or in blocks nested there. There are no phis.
//! - A logical pointer is never a value that is stored or passed. Each [`Access`] names its variable, so what an
//!   instruction may touch can be read off the instruction.
//! - No function is recursive, so a Function variable needs one home at a time. A callee may therefore name a variable
//!   that a caller [owns](Function::owned); the emitter passes it down as a parameter.

mod types;
mod values;
mod walk;

use std::sync::Arc;

use hlslsmith_hlsl::program::{Decoration, DescriptorId, Interface};
use hlslsmith_hlsl::{Arena, Handle};
use rspirv::spirv::{Capability, Op, StorageClass};
use smallvec::{SmallVec, smallvec};
pub use types::{Elements, Member, Struct, Ty, TyId, Types, sampled_scalar};
pub use values::{Constant, Value, Values};
pub use walk::each_instruction;

pub type VariableId = Handle<Variable>;
pub type FunctionId = Handle<Function>;
pub type Block = Vec<Statement>;
// Most of these lists are short, and allocating each would take a tenth of the time of a case.
pub type Operands = SmallVec<[Operand; 2]>;
pub type Indices = SmallVec<[Value; 4]>;

#[derive(Default)]
pub struct Module {
    pub types: Types,
    pub values: Values,
    pub variables: Arena<Variable>,
    pub functions: Arena<Function>,
    /// The functions that the entry point reaches, callees first. The entry point is last.
    pub order: Vec<FunctionId>,
    /// Whether a computed index into an array of descriptors may differ between threads.
    pub non_uniform: bool,
    /// What operands need, beyond what their opcodes do.
    pub capabilities: Vec<Capability>,
}

pub struct Variable {
    pub name: String,
    pub class: StorageClass,
    pub ty: TyId,
    pub initializer: Option<Value>,
    pub role: Role,
    pub decorations: Vec<Decoration>,
}

/// How the application knows a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Internal,
    Interface(Interface),
    /// Several variables view one byte-address buffer where it is reached in several widths.
    Descriptor(DescriptorId),
    /// It starts as the specialisation constant with this id and default.
    Specialized {
        id: u32,
        default: u64,
    },
}

pub struct Function {
    pub name: String,
    pub parameters: Vec<Value>,
    pub result: TyId,
    /// The Function variables whose contents no caller needs.
    pub owned: Vec<VariableId>,
    pub body: Block,
}

#[derive(Clone)]
pub enum Statement {
    Instruction(Instruction),
    If {
        condition: Value,
        then: Block,
        otherwise: Block,
    },
    /// `step` is where `Continue` goes. It sees no value of `body`, never jumps out, and may define `repeat_while`.
    Loop {
        body: Block,
        step: Block,
        repeat_while: Option<Value>,
    },
    Switch {
        selector: Value,
        cases: Vec<Case>,
    },
    /// Leaves the innermost loop or switch.
    Break,
    Continue,
    Return(Option<Value>),
    /// Ends the thread with this opcode.
    Stop(Op),
}

/// Falls through into the next case.
#[derive(Clone)]
pub struct Case {
    pub values: Vec<u64>,
    pub is_default: bool,
    pub body: Block,
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub result: Option<Value>,
    pub operands: Operands,
    /// Whether it matters even when nothing uses its result.
    pub has_effect: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Value),
    Literal(u32),
    Type(TyId),
    Pointer(Box<Access>),
    Function(FunctionId),
    /// The extended instruction set `GLSL.std.450`.
    Glsl,
    /// One that inline SPIR-V names.
    Set(Arc<String>),
}

/// An access chain.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub base: Base,
    /// Each is a `uint`.
    pub indices: Indices,
    /// What the chain leads to.
    pub ty: TyId,
    /// Where the source held a pointer: after this many indices, to this type. The chain is emitted in two parts.
    pub pointer: Option<(usize, TyId)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Variable(VariableId),
    /// A PhysicalStorageBuffer pointer.
    Address(Value),
}

impl Access {
    pub fn new(base: Base, ty: TyId) -> Access {
        Access { base, indices: Indices::new(), ty, pointer: None }
    }

    pub fn variable(&self) -> Option<VariableId> {
        match self.base {
            Base::Variable(variable) => Some(variable),
            Base::Address(_) => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Value(value)
    }
}

impl From<Access> for Operand {
    fn from(access: Access) -> Operand {
        Operand::Pointer(Box::new(access))
    }
}

impl Instruction {
    pub fn load(result: Value, from: Access) -> Instruction {
        Instruction { op: Op::Load, result: Some(result), operands: smallvec![from.into()], has_effect: false }
    }

    pub fn store(to: Access, value: Value) -> Instruction {
        Instruction { op: Op::Store, result: None, operands: smallvec![to.into(), value.into()], has_effect: true }
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Pointer(access) => Some(&**access),
            _ => None,
        })
    }

    pub fn callee(&self) -> Option<FunctionId> {
        match self.operands.first() {
            Some(&Operand::Function(callee)) => Some(callee),
            _ => None,
        }
    }
}

impl Module {
    pub fn class_of(&self, access: &Access) -> StorageClass {
        access.variable().map_or(StorageClass::PhysicalStorageBuffer, |variable| self.variables[variable].class)
    }

    pub fn whole(&self, variable: VariableId) -> Access {
        Access::new(Base::Variable(variable), self.variables[variable].ty)
    }

    pub fn new_local(&mut self, name: &str, ty: TyId) -> VariableId {
        let (class, role) = (StorageClass::Function, Role::Internal);
        self.variables.push(Variable { name: name.into(), class, ty, initializer: None, role, decorations: Vec::new() })
    }
}
