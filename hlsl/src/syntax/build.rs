//! Short constructors for trees that are built rather than parsed. Every span is nowhere.

use super::ast::*;
use crate::source::Span;

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name { text: text.into(), span: Span::default() }
    }
}

/// `"vk::Literal"` gives two segments.
impl From<&str> for Path {
    fn from(text: &str) -> Path {
        // Most names have one segment, and the generator makes thousands for a case.
        if !text.contains(':') {
            return Name::from(text).into();
        }
        let segments = text.split("::").map(|name| Segment { name: name.into(), arguments: None }).collect();
        Path { absolute: false, segments }
    }
}

impl From<Name> for Path {
    fn from(name: Name) -> Path {
        Segment { name, arguments: None }.into()
    }
}

impl From<Segment> for Path {
    fn from(segment: Segment) -> Path {
        Path { absolute: false, segments: [segment].into() }
    }
}

impl From<Path> for TypeName {
    fn from(path: Path) -> TypeName {
        TypeName { path, dimensions: Vec::new() }
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        Expr { kind, span: Span::default() }
    }
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Stmt {
        Stmt { attributes: Vec::new(), kind, span: Span::default() }
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Stmt {
        StmtKind::Expr(expr).into()
    }
}

impl From<Variable> for Stmt {
    fn from(variable: Variable) -> Stmt {
        StmtKind::Item(variable.into()).into()
    }
}

macro_rules! into_item {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Item {
            fn from(item: $kind) -> Item {
                Item::$kind(Box::new(item))
            }
        }
    )*};
}
into_item!(Variable, Function, Struct, Enum, Alias, ConstantBlock);

/// `name<arguments>`.
pub fn template(name: &str, arguments: Vec<TemplateArgument>) -> Path {
    let mut path = Path::from(name);
    path.last_mut().arguments = Some(arguments);
    path
}

pub fn ty(name: &str) -> TypeName {
    Path::from(name).into()
}

/// An array of `length` of `element`.
pub fn array(mut element: TypeName, length: u32) -> TypeName {
    element.dimensions.insert(0, Some(int(length.into())));
    element
}

pub fn attribute(name: &str, arguments: Vec<Expr>) -> Attribute {
    Attribute { name: name.into(), arguments }
}

pub fn variable(ty: TypeName, name: &str, initializer: Option<Expr>) -> Variable {
    Variable { ty, name: name.into(), initializer, ..Variable::default() }
}

pub fn function(result: TypeName, name: &str, parameters: Vec<Variable>, body: Vec<Stmt>) -> Function {
    Function { result, name: name.into(), parameters, body: Some(body), ..Function::default() }
}

pub fn boolean(value: bool) -> Expr {
    ExprKind::Literal(Literal::Bool(value)).into()
}

/// An integer with no suffix, negated if it is negative.
pub fn int(value: i64) -> Expr {
    signed(value < 0, suffixed(value.unsigned_abs(), IntSuffix::None))
}

/// `7u`.
pub fn uint(value: u32) -> Expr {
    suffixed(value.into(), IntSuffix::U)
}

pub fn suffixed(value: u64, suffix: IntSuffix) -> Expr {
    ExprKind::Literal(Literal::Int { value, suffix, is_decimal: true }).into()
}

/// A float, negated if it is negative.
pub fn float(value: f64, suffix: FloatSuffix) -> Expr {
    signed(value.is_sign_negative(), ExprKind::Literal(Literal::Float { value: value.abs(), suffix }).into())
}

fn signed(is_negative: bool, magnitude: Expr) -> Expr {
    if is_negative { unary(UnaryOp::Negate, magnitude) } else { magnitude }
}

pub fn string(text: &str) -> Expr {
    ExprKind::Literal(Literal::String(text.into())).into()
}

/// A use of a name: `name("x")`, `name("E::A")` or `name(template(...))`.
pub fn name(path: impl Into<Path>) -> Expr {
    ExprKind::Path(path.into()).into()
}

pub fn member(object: Expr, member: impl Into<Path>) -> Expr {
    ExprKind::Member(Box::new(object), member.into()).into()
}

pub fn index(object: Expr, index: Expr) -> Expr {
    ExprKind::Index(Box::new(object), Box::new(index)).into()
}

/// A call of a function, or of a type's constructor.
pub fn call(function: impl Into<Path>, arguments: Vec<Expr>) -> Expr {
    ExprKind::Call(Box::new(name(function)), arguments).into()
}

pub fn method_call(object: Expr, method: impl Into<Path>, arguments: Vec<Expr>) -> Expr {
    ExprKind::Call(Box::new(member(object, method)), arguments).into()
}

pub fn cast(ty: TypeName, value: Expr) -> Expr {
    ExprKind::Cast(Box::new(ty), Box::new(value)).into()
}

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    ExprKind::Unary(op, Box::new(operand)).into()
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    ExprKind::Binary(op, Box::new(left), Box::new(right)).into()
}

pub fn assign(place: Expr, value: Expr) -> Expr {
    ExprKind::Assign(None, Box::new(place), Box::new(value)).into()
}

/// `place op= value`.
pub fn assign_with(op: BinaryOp, place: Expr, value: Expr) -> Expr {
    ExprKind::Assign(Some(op), Box::new(place), Box::new(value)).into()
}

pub fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    ExprKind::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise)).into()
}

pub fn list(elements: Vec<Expr>) -> Expr {
    ExprKind::List(elements).into()
}
