//! The syntax tree: what was written, with names unresolved and types unchecked.
//!
//! Parentheses are not kept, and a declaration of several names becomes one [`Variable`] each. A tree from the parser
//! is at most [`crate::limits::NESTING`] deep. Trees built by hand use default spans.

use smallvec::SmallVec;

use crate::source::Span;

/// A string that needs no allocation if it is as short as most names.
pub type Text = compact_str::CompactString;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

/// A declaration: in a file, a namespace, a struct or a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Variable(Box<Variable>),
    Function(Box<Function>),
    Struct(Box<Struct>),
    Enum(Box<Enum>),
    Alias(Box<Alias>),
    ConstantBlock(Box<ConstantBlock>),
    Namespace(Namespace),
    /// `using namespace a::b;`
    UsingNamespace(Path),
    /// `using a::b;`
    Using(Path),
    /// `_Static_assert(condition, "message");`
    StaticAssert(Expr, String),
}

/// `[name(arguments)]`, or `[[name(arguments)]]`. The name includes its namespace: `vk::binding`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

/// A keyword before a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modifier {
    Static,
    Const,
    GroupShared,
    Uniform,
    Extern,
    Inline,
    Export,
    Precise,
    Volatile,
    GloballyCoherent,
    RowMajor,
    ColumnMajor,
    In,
    Out,
    InOut,
    NoInterpolation,
    NoPerspective,
    Linear,
    Centroid,
    Sample,
    Point,
    Line,
    LineAdj,
    Triangle,
    TriangleAdj,
    Vertices,
    Indices,
    Primitives,
    Payload,
}

/// A global, a local, a parameter (whose name may be empty) or a data member.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub ty: TypeName,
    pub name: Name,
    pub bit_width: Option<Expr>,
    pub semantic: Option<Name>,
    pub register: Option<Register>,
    pub pack_offset: Option<PackOffset>,
    /// For a parameter, its default.
    pub initializer: Option<Expr>,
    /// A static member whose definition, with any initialiser, follows its struct.
    pub is_defined_outside: bool,
}

/// `register(u3, space1)`, or `register(space1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// The lower-case letter and the number.
    pub slot: Option<(char, u32)>,
    pub space: u32,
}

/// `packoffset(c2.y)` is row 2, component 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackOffset {
    pub row: u32,
    pub component: u32,
}

/// A type as written. `unsigned int` is kept as `uint`; `typename` and `template` before a name are dropped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeName {
    pub path: Path,
    /// Array sizes, outermost first, `None` for `[]`. A declaration writes them after its name.
    pub dimensions: Vec<Option<Expr>>,
}

/// `a::b<T>::c`. It has at least one segment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// Starts with `::`.
    pub absolute: bool,
    /// Nearly every path has one, and a case has hundreds of paths.
    pub segments: SmallVec<[Segment; 1]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    pub name: Name,
    pub arguments: Option<Vec<TemplateArgument>>,
}

/// A bare path may be filed as either kind; the checker goes by what it names.
#[derive(Clone, Debug, PartialEq)]
pub enum TemplateArgument {
    Type(TypeName),
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemplateParameter {
    pub name: Name,
    /// The type of a value parameter; `None` for `typename`.
    pub ty: Option<TypeName>,
    pub default: Option<TemplateArgument>,
    /// Its own parameters, if it stands for a template.
    pub template: Option<Vec<TemplateParameter>>,
}

/// A function, a method, or a prototype of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// Empty for `template <>`.
    pub template: Option<Vec<TemplateParameter>>,
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub result: TypeName,
    /// Has several segments where a method is defined outside its struct, and template arguments in an explicit
    /// specialisation. Operators are named `operator+`, `operator[]`, `operator()`; a conversion is named `operator`
    /// and converts to `result`.
    pub name: Path,
    pub parameters: Vec<Variable>,
    /// `const` follows the parameters.
    pub is_const: bool,
    pub semantic: Option<Name>,
    pub body: Option<Vec<Stmt>>,
}

/// A struct or a class. `struct S {} s;` becomes this and a [`Variable`]; the parser names an unnamed struct.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Struct {
    pub template: Option<Vec<TemplateParameter>>,
    pub attributes: Vec<Attribute>,
    pub is_class: bool,
    pub name: Name,
    /// The arguments after the name of a full or partial specialisation.
    pub specialization: Option<Vec<TemplateArgument>>,
    pub base: Option<TypeName>,
    /// `None` in a forward declaration.
    pub members: Option<Vec<Item>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enum {
    /// `enum class`.
    pub is_scoped: bool,
    /// Empty for an unnamed enum.
    pub name: Name,
    pub underlying: Option<TypeName>,
    pub values: Vec<(Name, Option<Expr>)>,
}

/// `typedef T name;`, or `using name = T;`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alias {
    pub template: Option<Vec<TemplateParameter>>,
    pub attributes: Vec<Attribute>,
    pub is_typedef: bool,
    pub modifiers: Vec<Modifier>,
    pub name: Name,
    pub ty: TypeName,
}

/// `cbuffer Name : register(b0) { members }`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConstantBlock {
    /// `tbuffer`.
    pub is_texture: bool,
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub register: Option<Register>,
    pub members: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Namespace {
    pub name: Name,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    /// `[unroll]`, `[branch]` and the like.
    pub attributes: Vec<Attribute>,
    pub kind: StmtKind,
    pub span: Span,
}

/// The body of a branch or a loop is a list and a scope, whether or not it was written with braces.
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Item(Item),
    Expr(Expr),
    Block(Vec<Stmt>),
    /// `else if` is an `otherwise` of one statement; no `else` is an empty one.
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// `init` is one expression statement, or declarations of one type.
    For {
        init: Vec<Stmt>,
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Vec<Stmt>,
    },
    While {
        condition: Expr,
        body: Vec<Stmt>,
    },
    DoWhile {
        body: Vec<Stmt>,
        condition: Expr,
    },
    Switch {
        selector: Expr,
        cases: Vec<SwitchCase>,
    },
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

/// A run of labels (`None` is `default`) and the statements up to the next label.
#[derive(Clone, Debug, PartialEq)]
pub struct SwitchCase {
    pub labels: Vec<Option<Expr>>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    Path(Path),
    This,
    /// A data member, a swizzle or a method. The path has several segments in `object.Base::member`.
    Member(Box<Expr>, Path),
    Index(Box<Expr>, Box<Expr>),
    /// A call; or a constructor or conversion, where the callee is a path that names a type.
    Call(Box<Expr>, Vec<Expr>),
    Cast(Box<TypeName>, Box<Expr>),
    SizeOf(Box<TemplateArgument>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `=`, or with an operator `+=` and the like.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `{ a, b }`, in an initialiser.
    List(Vec<Expr>),
}

/// Numbers are never negative: `-1` is a negation.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// `is_decimal` matters to the type in HLSL 202x.
    Int {
        value: u64,
        suffix: IntSuffix,
        is_decimal: bool,
    },
    Float {
        value: f64,
        suffix: FloatSuffix,
    },
    String(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntSuffix {
    None,
    U,
    L,
    UL,
    LL,
    ULL,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    H,
    F,
    L,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    LogicalAnd,
    LogicalOr,
    Comma,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
            Self::Comma => ",",
        }
    }
}

impl Path {
    /// The segment that names the thing itself.
    pub fn last(&self) -> &Segment {
        self.segments.last().expect("a path has a segment")
    }

    pub fn last_mut(&mut self) -> &mut Segment {
        self.segments.last_mut().expect("a path has a segment")
    }

    /// The name, if the path is one name with no template arguments.
    pub fn as_name(&self) -> Option<&str> {
        match &self.segments[..] {
            [Segment { name, arguments: None }] if !self.absolute => Some(&name.text),
            _ => None,
        }
    }

    /// From the first name to the last.
    pub fn span(&self) -> Span {
        let end = self.last().name.span;
        Span { start: self.segments[0].name.span.start.min(end.start), end: end.end }
    }
}

impl Modifier {
    pub const ALL: [Modifier; 29] = {
        use Modifier::*;
        [
            Static,
            Const,
            GroupShared,
            Uniform,
            Extern,
            Inline,
            Export,
            Precise,
            Volatile,
            GloballyCoherent,
            RowMajor,
            ColumnMajor,
            In,
            Out,
            InOut,
            NoInterpolation,
            NoPerspective,
            Linear,
            Centroid,
            Sample,
            Point,
            Line,
            LineAdj,
            Triangle,
            TriangleAdj,
            Vertices,
            Indices,
            Primitives,
            Payload,
        ]
    };

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Const => "const",
            Self::GroupShared => "groupshared",
            Self::Uniform => "uniform",
            Self::Extern => "extern",
            Self::Inline => "inline",
            Self::Export => "export",
            Self::Precise => "precise",
            Self::Volatile => "volatile",
            Self::GloballyCoherent => "globallycoherent",
            Self::RowMajor => "row_major",
            Self::ColumnMajor => "column_major",
            Self::In => "in",
            Self::Out => "out",
            Self::InOut => "inout",
            Self::NoInterpolation => "nointerpolation",
            Self::NoPerspective => "noperspective",
            Self::Linear => "linear",
            Self::Centroid => "centroid",
            Self::Sample => "sample",
            Self::Point => "point",
            Self::Line => "line",
            Self::LineAdj => "lineadj",
            Self::Triangle => "triangle",
            Self::TriangleAdj => "triangleadj",
            Self::Vertices => "vertices",
            Self::Indices => "indices",
            Self::Primitives => "primitives",
            Self::Payload => "payload",
        }
    }
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
        }
    }

    pub fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}
