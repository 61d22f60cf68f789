//! Expressions, paths and types.

use super::Printer;
use crate::syntax::ast::*;
use crate::syntax::precedence::Precedence;

fn precedence(expr: &Expr) -> Precedence {
    match &expr.kind {
        ExprKind::Binary(op, ..) => Precedence::of(*op),
        ExprKind::Assign(..) => Precedence::Assign,
        ExprKind::Conditional(..) => Precedence::Conditional,
        ExprKind::Unary(op, _) if op.is_postfix() => Precedence::Postfix,
        ExprKind::Unary(..) | ExprKind::Cast(..) | ExprKind::SizeOf(_) => Precedence::Prefix,
        _ => Precedence::Postfix,
    }
}

/// Whether `inner` goes in parentheses under `outer` even where it binds tighter. These are the mixtures that readers
/// stumble on and that Clang warns of; and `a < b > (c)` would read as a template.
fn is_confusing(outer: Precedence, inner: Precedence) -> bool {
    use Precedence::*;
    match outer {
        LogicalOr => inner == LogicalAnd,
        BitOr | BitXor | BitAnd => inner > outer && inner < Prefix,
        Equality | Relation => matches!(inner, Equality | Relation),
        Shift => inner == Sum,
        _ => false,
    }
}

impl Printer {
    /// Prints `expr`, in parentheses if it binds less tightly than `context`.
    pub(super) fn expr(&mut self, expr: &Expr, context: Precedence) {
        if precedence(expr) < context {
            return self.parenthesized(expr);
        }
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Path(path) => self.path(path),
            ExprKind::This => self.put("this"),
            ExprKind::Member(object, member) => self.member(object, member),
            ExprKind::Index(object, index) => {
                self.expr(object, Precedence::Postfix);
                self.put("[");
                self.expr(index, Precedence::Assign);
                self.put("]");
            }
            ExprKind::Call(callee, arguments) => {
                self.expr(callee, Precedence::Postfix);
                self.enclosed("(", arguments, ")");
            }
            ExprKind::Cast(ty, value) => {
                self.put("(");
                self.type_name(ty);
                self.put(")");
                self.expr(value, Precedence::Prefix);
            }
            ExprKind::SizeOf(argument) => {
                self.put("sizeof(");
                self.template_argument(argument);
                self.put(")");
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Assign(op, place, value) => {
                self.expr(place, Precedence::LogicalOr);
                self.put_fmt(format_args!(" {}= ", op.map_or("", BinaryOp::symbol)));
                self.expr(value, Precedence::Assign);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expr(condition, Precedence::LogicalOr);
                self.put(" ? ");
                self.expr(then, Precedence::Conditional);
                self.put(" : ");
                self.expr(otherwise, Precedence::Conditional);
            }
            ExprKind::List(elements) => self.enclosed("{", elements, "}"),
        }
    }

    pub(super) fn parenthesized(&mut self, expr: &Expr) {
        self.put("(");
        self.expr(expr, Precedence::Comma);
        self.put(")");
    }

    pub(super) fn enclosed(&mut self, open: &str, list: &[Expr], close: &str) {
        self.put(open);
        self.separated(list, |printer, element| printer.expr(element, Precedence::Assign));
        self.put(close);
    }

    fn member(&mut self, object: &Expr, member: &Path) {
        // Compilers differ on how `1.xx` splits into tokens.
        if matches!(object.kind, ExprKind::Literal(_)) {
            self.parenthesized(object);
        } else {
            self.expr(object, Precedence::Postfix);
        }
        self.put(".");
        self.path(member);
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) {
        if op.is_postfix() {
            self.expr(operand, Precedence::Postfix);
            return self.put(op.symbol());
        }
        self.put(op.symbol());
        let would_fuse = |inner: UnaryOp| {
            !inner.is_postfix() && op.symbol().starts_with(['+', '-']) && inner.symbol()[..1] == op.symbol()[..1]
        };
        match operand.kind {
            ExprKind::Unary(inner, _) if would_fuse(inner) => self.parenthesized(operand),
            _ => self.expr(operand, Precedence::Prefix),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) {
        let level = Precedence::of(op);
        let context =
            |operand, usual| if is_confusing(level, precedence(operand)) { Precedence::Prefix } else { usual };
        self.expr(left, context(left, level));
        self.put(if op == BinaryOp::Comma { "" } else { " " });
        self.put(op.symbol());
        self.put(" ");
        self.expr(right, context(right, level.tighter()));
    }

    fn literal(&mut self, literal: &Literal) {
        match literal {
            Literal::Bool(value) => self.put(if *value { "true" } else { "false" }),
            Literal::Int { value, suffix, is_decimal } => {
                match is_decimal {
                    true => self.put_fmt(format_args!("{value}")),
                    false => self.put_fmt(format_args!("{value:#x}")),
                }
                self.put(match suffix {
                    IntSuffix::None => "",
                    IntSuffix::U => "u",
                    IntSuffix::L => "l",
                    IntSuffix::UL => "ul",
                    IntSuffix::LL => "ll",
                    IntSuffix::ULL => "ull",
                });
            }
            Literal::Float { value, suffix } => {
                match value.is_finite() {
                    true => self.put_fmt(format_args!("{value:?}")),
                    false => self.put("1.#INF"),
                }
                self.put(match suffix {
                    FloatSuffix::None => "",
                    FloatSuffix::H => "h",
                    FloatSuffix::F => "f",
                    FloatSuffix::L => "l",
                });
            }
            Literal::String(text) => self.string(text),
        }
    }

    pub(super) fn string(&mut self, text: &str) {
        self.put("\"");
        for character in text.chars() {
            match character {
                '"' | '\\' => self.out.extend(['\\', character]),
                '\n' => self.put("\\n"),
                ..' ' => self.put_fmt(format_args!("\\{:03o}", character as u32)),
                _ => self.out.push(character),
            }
        }
        self.put("\"");
    }

    pub(super) fn path(&mut self, path: &Path) {
        for (index, segment) in path.segments.iter().enumerate() {
            if index > 0 || path.absolute {
                // `<:` is a digraph.
                self.put(if self.out.ends_with('<') { " ::" } else { "::" });
            }
            self.put(&segment.name.text);
            if let Some(arguments) = &segment.arguments {
                self.template_arguments(arguments);
            }
        }
    }

    pub(super) fn template_arguments(&mut self, arguments: &[TemplateArgument]) {
        self.put(if self.out.ends_with('<') { " <" } else { "<" });
        self.separated(arguments, Self::template_argument);
        self.close_angle();
    }

    /// Older compilers read `>>` as a shift.
    pub(super) fn close_angle(&mut self) {
        self.put(if self.out.ends_with('>') { " >" } else { ">" });
    }

    pub(super) fn template_argument(&mut self, argument: &TemplateArgument) {
        match argument {
            TemplateArgument::Type(ty) => self.type_name(ty),
            // Anything looser than a sum may hold a `>`.
            TemplateArgument::Value(value) => self.expr(value, Precedence::Sum),
        }
    }

    pub(super) fn type_name(&mut self, ty: &TypeName) {
        self.path(&ty.path);
        self.dimensions(ty);
    }

    pub(super) fn dimensions(&mut self, ty: &TypeName) {
        for dimension in &ty.dimensions {
            self.enclosed("[", dimension.as_slice(), "]");
        }
    }
}
