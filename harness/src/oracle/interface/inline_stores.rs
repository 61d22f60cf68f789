//! Where a value that inline SPIR-V stores can go. A compiler need not know that an inline instruction stores to its
//! `vk::ext_reference` argument, and so what feeds a precise value that comes from there.
//!
//! Order and members are ignored, so a value is taken to go to more places than it does, never to fewer.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::program::{
    Argument, Direction, Expr, ExprKind, FunctionId, GlobalId, LocalId, Place, PlaceKind, Program, Stmt,
};
use hlslsmith_hlsl::types::Space;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// The instruction itself, from which all else is reached.
    Inline,
    Local(FunctionId, LocalId),
    Global(GlobalId),
    This(FunctionId),
    Result(FunctionId),
    /// All outputs of the stage.
    Outputs,
}

/// What may hold such a value.
pub(super) struct InlineStores(FxHashSet<Holder>);

impl InlineStores {
    pub fn of(program: &Program) -> Self {
        let mut flows = Flows { program, targets: FxHashMap::default() };
        if [Feature::Reference, Feature::Precise].iter().all(|&feature| program.features.contains(feature)) {
            program.functions.iter().for_each(|(id, _)| flows.add_function(id));
        }
        let (mut reached, mut pending) = (FxHashSet::default(), vec![Holder::Inline]);
        while let Some(holder) = pending.pop() {
            pending.extend(flows.targets.remove(&holder).into_iter().flatten().filter(|&next| reached.insert(next)));
        }
        InlineStores(reached)
    }

    pub fn may_feed_local(&self, function: FunctionId, local: LocalId) -> bool {
        self.0.contains(&Holder::Local(function, local))
    }

    pub fn may_feed_outputs(&self) -> bool {
        self.0.contains(&Holder::Outputs)
    }
}

struct Flows<'p> {
    program: &'p Program,
    targets: FxHashMap<Holder, Vec<Holder>>,
}

impl Flows<'_> {
    fn add_function(&mut self, id: FunctionId) {
        let function = &self.program.functions[id];
        self.add_statements(id, &function.body);
        function.body.iter().for_each(|statement| statement.walk(&mut |expr| self.add_expr(id, expr)));
        // In a program that is not run, no code shows which function's results are the stage's.
        if self.program.unrun.is_some() {
            let outs = function.parameters.iter().filter(|parameter| parameter.direction != Direction::In);
            for holder in outs.map(|parameter| Holder::Local(id, parameter.local)).chain([Holder::Result(id)]) {
                self.link(Some(holder), Some(Holder::Outputs));
            }
        }
    }

    fn add_statements(&mut self, function: FunctionId, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Declare(local, Some(value)) => self.pass(function, value, Some(Holder::Local(function, *local))),
                Stmt::Return(Some(value), _) => self.pass(function, value, Some(Holder::Result(function))),
                Stmt::If { then, otherwise, .. } => {
                    self.add_statements(function, then);
                    self.add_statements(function, otherwise);
                }
                Stmt::Loop { body, .. } => self.add_statements(function, body),
                Stmt::Switch { cases, .. } => cases.iter().for_each(|case| self.add_statements(function, &case.body)),
                _ => {}
            }
        }
    }

    fn add_expr(&mut self, function: FunctionId, expr: &Expr) {
        match &expr.kind {
            ExprKind::AddressOf(place) if place.ty.numeric().is_none_or(|(scalar, _)| scalar.is_float()) => {
                self.link(Some(Holder::Inline), holder(function, place));
            }
            ExprKind::Assign(place, value) | ExprKind::Update { place, operand: value, .. } => {
                self.pass(function, value, holder(function, place));
            }
            ExprKind::Call { function: callee, this, arguments } => {
                this.iter().for_each(|object| self.share(function, object, Holder::This(*callee)));
                for (argument, parameter) in arguments.iter().zip(&self.program.functions[*callee].parameters) {
                    self.add_argument(function, argument, Holder::Local(*callee, parameter.local));
                }
            }
            // Such as a geometry shader's `Append`.
            ExprKind::Unrun(arguments) => {
                arguments.iter().for_each(|argument| self.add_argument(function, argument, Holder::Outputs));
            }
            _ => {}
        }
    }

    fn add_argument(&mut self, function: FunctionId, argument: &Argument, parameter: Holder) {
        match argument {
            Argument::Value(value) => self.pass(function, value, Some(parameter)),
            Argument::Place(place) => self.share(function, place, parameter),
        }
    }

    /// All that `value` reads flows to `target`.
    fn pass(&mut self, function: FunctionId, value: &Expr, target: Option<Holder>) {
        value.walk(&mut |expr| match &expr.kind {
            ExprKind::Load(place)
            | ExprKind::AddressOf(place)
            | ExprKind::Assign(place, _)
            | ExprKind::Update { place, .. } => self.link(holder(function, place), target),
            ExprKind::Call { function: callee, .. } => self.link(Some(Holder::Result(*callee)), target),
            _ => {}
        });
    }

    /// Values pass both ways between `place` and `other`.
    fn share(&mut self, function: FunctionId, place: &Place, other: Holder) {
        let value = Expr { kind: ExprKind::Load(place.clone().into()), ty: place.ty, span: place.span };
        self.pass(function, &value, Some(other));
        self.link(Some(other), holder(function, place));
    }

    fn link(&mut self, from: Option<Holder>, to: Option<Holder>) {
        if let Some((from, to)) = from.zip(to) {
            self.targets.entry(from).or_default().push(to);
        }
    }
}

/// The variable that `place` lies in. What a pointer leads to was noted where its address was taken.
fn holder(function: FunctionId, place: &Place) -> Option<Holder> {
    match &place.kind {
        PlaceKind::Local(id) => Some(Holder::Local(function, *id)),
        PlaceKind::Global(_) if place.space == Space::Output => Some(Holder::Outputs),
        PlaceKind::Global(id) => Some(Holder::Global(*id)),
        PlaceKind::This => Some(Holder::This(function)),
        PlaceKind::Member(base, _)
        | PlaceKind::BitField(base, _)
        | PlaceKind::Index(base, _)
        | PlaceKind::Swizzle(base, _) => holder(function, base),
        _ => None,
    }
}
