//! The type of each expression and where each place lies, read off the typed program.

use hlslsmith_hlsl::program::{Argument, Expr, ExprKind, Operand, Place, PlaceKind, Program, Stmt};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Space, Type};
use rustc_hash::FxHashMap;

/// What is done with a place, other than reading it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Stored,
    /// As an `out` argument, or as the object of a method.
    Passed,
    /// No copy could stand in for it.
    Addressed,
}

#[derive(Default)]
pub(super) struct Typed {
    /// Implicit conversions share the span of their operand, whose own type is the one that counts.
    pub types: FxHashMap<Span, Type>,
    pub spaces: FxHashMap<Span, Space>,
    pub uses: FxHashMap<Span, Use>,
}

impl Typed {
    pub(super) fn of(program: &Program) -> Typed {
        let mut typed = Typed::default();
        program.functions.iter().for_each(|(_, function)| typed.block(&function.body));
        typed
    }

    fn used(&mut self, place: &Place, how: Use) {
        self.uses.insert(place.span, how);
        self.place(place);
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Declare(_, value) | Stmt::Return(value, _) => self.all(value),
                Stmt::Eval(expr) => self.expr(expr),
                Stmt::If { condition, then, otherwise } => {
                    self.expr(condition);
                    self.block(then);
                    self.block(otherwise);
                }
                Stmt::Loop { condition, body, step, .. } => {
                    self.all(condition.iter().chain(step));
                    self.block(body);
                }
                Stmt::Switch { selector, cases } => {
                    self.expr(selector);
                    cases.iter().for_each(|case| self.block(&case.body));
                }
                Stmt::Break | Stmt::Continue | Stmt::Discard(_) | Stmt::Expire(_) => {}
            }
        }
    }

    fn all<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Barrier(_) => {}
            ExprKind::Load(place) => self.place(place),
            ExprKind::AddressOf(place) => self.used(place, Use::Addressed),
            ExprKind::Descriptor(_, index) => self.all(index.as_deref()),
            ExprKind::Unary(_, operand) | ExprKind::Convert(operand) | ExprKind::Size(operand) => self.expr(operand),
            ExprKind::Binary(_, left, right) | ExprKind::Sequence(left, right) => self.all([&**left, right]),
            ExprKind::Conditional(condition, then, otherwise) => self.all([&**condition, then, otherwise]),
            ExprKind::Construct { operands, .. } | ExprKind::Intrinsic(_, operands) => self.all(operands),
            ExprKind::Assign(place, operand) | ExprKind::Update { place, operand, .. } => {
                self.used(place, Use::Stored);
                self.expr(operand);
            }
            ExprKind::Call { this, arguments, .. } => {
                this.iter().for_each(|place| self.used(place, Use::Passed));
                self.arguments(arguments);
            }
            ExprKind::Unrun(arguments) => self.arguments(arguments),
            ExprKind::Atomic(atomic) => {
                self.used(&atomic.place, Use::Addressed);
                self.all(atomic.value.iter().chain(&atomic.comparand));
            }
            ExprKind::Instruction(instruction) => {
                self.all(
                    instruction
                        .operands
                        .iter()
                        .filter_map(|operand| if let Operand::Value(value) = operand { Some(value) } else { None }),
                );
            }
        }
        self.types.entry(expr.span).or_insert(expr.ty);
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::Value(value) => self.expr(value),
                Argument::Place(place) => self.used(place, Use::Passed),
            }
        }
    }

    fn place(&mut self, place: &Place) {
        match &place.kind {
            PlaceKind::Local(_) | PlaceKind::Global(_) | PlaceKind::This => {}
            PlaceKind::Temporary(value) | PlaceKind::Deref(value) => self.expr(value),
            // The name of a member of a cbuffer is all that was written, and these have its span.
            PlaceKind::Constants(buffer) => {
                if let ExprKind::Descriptor(_, index) = &buffer.kind {
                    self.all(index.as_deref());
                }
                return;
            }
            PlaceKind::Member(base, _) | PlaceKind::BitField(base, _) | PlaceKind::Swizzle(base, _) => {
                self.base(base, place)
            }
            PlaceKind::Index(base, index) => {
                self.base(base, place);
                self.all([&**index].into_iter().filter(|index| index.span != place.span));
            }
            PlaceKind::Element { buffer, index } | PlaceKind::Bytes { buffer, offset: index } => {
                self.all([&**buffer, index])
            }
            PlaceKind::Texel { image, coordinate } => self.all([&**image, coordinate]),
        }
        self.types.entry(place.span).or_insert(place.ty);
        self.spaces.entry(place.span).or_insert(place.space);
    }

    /// Steps that were not written, such as `this` or a base class, have the span of the whole.
    fn base(&mut self, base: &Place, whole: &Place) {
        self.types.entry(whole.span).or_insert(whole.ty);
        match &base.kind {
            // The row on the way to `m._m01` has the span of `m`.
            PlaceKind::Index(matrix, _) if base.span == matrix.span && base.span != whole.span => self.place(matrix),
            _ => self.place(base),
        }
    }
}
