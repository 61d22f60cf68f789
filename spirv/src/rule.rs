//! The validator's rules. A rule's name is part of a finding's signature, so it never changes.

use std::fmt;

use crate::Position;

macro_rules! rules {
    ($($variant:ident $name:literal $explanation:literal;)*) => {
        /// A family of checks on a module.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $(#[doc = $explanation] $variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            /// The stable kebab-case name.
            pub fn name(self) -> &'static str {
                match self { $(Rule::$variant => $name,)* }
            }

            /// What the rule demands, in a sentence.
            pub fn explanation(self) -> &'static str {
                match self { $(Rule::$variant => $explanation,)* }
            }
        }
    };
}

rules! {
    BinaryForm "binary-form" "A module is a header and whole instructions, each with the operands of its opcode.";
    Limit "limit" "A module stays within SPIR-V's universal limits.";
    Version "version" "The environment takes the module's SPIR-V version, and that version has all that it uses.";
    IdDefinition "id-definition" "Every id is below the bound, defined once, and defined before it is used.";
    IdKind "id-kind" "An id is used as what it is: a type, a value, a label or a function.";
    Dominance "dominance" "A value is used only in its own function, where its definition dominates the use.";
    SectionOrder "section-order" "Instructions stand in their section of the module, function or block.";
    Capability "capability" "A module declares the capabilities and extensions that it uses, and Vulkan allows them.";
    DuplicateType "duplicate-type" "A type other than a struct, an array or a pointer is declared only once.";
    TypeDeclaration "type-declaration" "A type has a legal width, length and members.";
    Constant "constant" "A constant has the constituents that its type needs.";
    Decoration "decoration" "A decoration is on a target that can take it, once.";
    OperandType "operand-type" "An instruction's operands and result have the types that it works on.";
    Composite "composite" "Building, reading and changing a composite keeps to its bounds and member types.";
    Variable "variable" "A variable is a pointer in its own storage class, which allows its type and initialiser.";
    LoadStore "load-store" "A load, store or copy goes through a pointer to exactly the type of its value.";
    ReadOnlyStore "read-only-store" "Nothing stores to an input, a push constant, a uniform block or a handle.";
    AccessChain "access-chain" "An access chain's indices fit its base; its result has their type and the base's class.";
    LogicalPointer "logical-pointer" "Logical pointers are not stored, chosen, cast or passed beyond what is allowed.";
    PhysicalPointer "physical-pointer" "Device addresses are 64 bits wide, and each access states an alignment.";
    Atomic "atomic" "An atomic works on a scalar of its own type, in memory that invocations share.";
    Synchronization "synchronization" "Scopes and memory semantics are constants that Vulkan allows in that place.";
    Image "image" "An image instruction fits the image's dimensions, sampled type and use.";
    TexelPointer "texel-pointer" "A texel pointer is an Image pointer to the sampled type of an image variable.";
    CopyLogical "copy-logical" "OpCopyLogical copies between different types of the same shape.";
    Function "function" "Parameters, arguments and results match the function's type, and no function recurses.";
    LayoutMissing "layout-missing" "Types in buffers state every offset, stride and matrix orientation.";
    LayoutForbidden "layout-forbidden" "Types outside buffers carry no offsets or strides.";
    LayoutAlignment "layout-alignment" "Offsets and strides are multiples of the alignment of what they place.";
    LayoutOverlap "layout-overlap" "Members and elements overlap neither each other nor an aggregate's padding.";
    LayoutStraddle "layout-straddle" "Without the scalar layout, a vector does not straddle 16 bytes needlessly.";
    Block "block" "A buffer variable is a struct decorated as a block, and blocks do not nest.";
    Binding "binding" "Every descriptor has a set and a binding.";
    BuiltIn "builtin" "A builtin has its own type, direction and stage, and appears once in an interface.";
    EntryPoint "entry-point" "An entry point is a void function with the modes and instructions of its stage.";
    Interface "interface" "An entry point lists, once each, the global variables that it uses.";
    Location "location" "Stage inputs and outputs have locations that do not collide.";
    ControlFlow "control-flow" "Blocks end in a branch to blocks of their function, and follow their dominators.";
    Phi "phi" "A phi has one value of its type for each predecessor of its block.";
    StructuredControlFlow "structured-control-flow" "Selections and loops declare merges, nest, and exit properly.";
}

/// A rule that a module breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    /// What is wrong here. It may hold ids and numbers.
    pub detail: String,
    /// The detail without its numbers, and so the same in every module that breaks the rule in this way. In the place of
    /// an id stands `%_`, or what kind of thing it is where that is the fault. It is part of a signature, so to reword a
    /// detail is to rename a bug.
    pub reason: String,
    /// `None` where the fault is in the header or in the module as a whole.
    pub position: Option<Box<Position>>,
}

impl Violation {
    pub(crate) fn of_module(rule: Rule, detail: impl Into<String>) -> Violation {
        let detail = detail.into();
        Violation { rule, reason: crate::reason::without_ids(&detail), detail, position: None }
    }

    /// The opcode at fault, or `module`.
    pub fn opcode(&self) -> &str {
        self.position.as_ref().map_or("module", |position| &position.opcode)
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule.name(), self.detail)?;
        self.position.as_ref().map_or(Ok(()), |position| write!(f, " ({position})"))
    }
}

impl std::error::Error for Violation {}
