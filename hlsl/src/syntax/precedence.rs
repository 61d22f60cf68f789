//! How tightly operators bind: the one table that the parser, the printer and `#if` share.

use super::ast::BinaryOp;

/// Loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Comma,
    Assign,
    Conditional,
    LogicalOr,
    LogicalAnd,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

impl Precedence {
    pub(super) fn of(op: BinaryOp) -> Precedence {
        use BinaryOp::*;
        match op {
            Comma => Self::Comma,
            LogicalOr => Self::LogicalOr,
            LogicalAnd => Self::LogicalAnd,
            BitOr => Self::BitOr,
            BitXor => Self::BitXor,
            BitAnd => Self::BitAnd,
            Equal | NotEqual => Self::Equality,
            Less | LessEqual | Greater | GreaterEqual => Self::Relation,
            ShiftLeft | ShiftRight => Self::Shift,
            Add | Subtract => Self::Sum,
            Multiply | Divide | Remainder => Self::Product,
        }
    }

    /// What the right operand of a left-associative operator must bind at least as tightly as.
    pub(super) fn tighter(self) -> Precedence {
        match self {
            Self::Comma => Self::Assign,
            Self::Assign => Self::Conditional,
            Self::Conditional => Self::LogicalOr,
            Self::LogicalOr => Self::LogicalAnd,
            Self::LogicalAnd => Self::BitOr,
            Self::BitOr => Self::BitXor,
            Self::BitXor => Self::BitAnd,
            Self::BitAnd => Self::Equality,
            Self::Equality => Self::Relation,
            Self::Relation => Self::Shift,
            Self::Shift => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product => Self::Prefix,
            Self::Prefix | Self::Postfix => Self::Postfix,
        }
    }
}

/// The operator that `symbol` spells.
pub(super) fn binary_op(symbol: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match symbol.as_bytes() {
        b"+" => Add,
        b"-" => Subtract,
        b"*" => Multiply,
        b"/" => Divide,
        b"%" => Remainder,
        b"<<" => ShiftLeft,
        b">>" => ShiftRight,
        b"&" => BitAnd,
        b"|" => BitOr,
        b"^" => BitXor,
        b"==" => Equal,
        b"!=" => NotEqual,
        b"<" => Less,
        b"<=" => LessEqual,
        b">" => Greater,
        b">=" => GreaterEqual,
        b"&&" => LogicalAnd,
        b"||" => LogicalOr,
        b"," => Comma,
        _ => return None,
    })
}
