//! Calls: every parameter is a copy, and `this` is a reference.

use hlslsmith_hlsl::program::{Argument, Direction, Expr, ExprKind, FunctionId, Place};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::Type;

use super::Lowerer;
use super::place::Location;
use crate::code::{Lent, Op, Slot};

/// An evaluated argument.
struct Passed {
    /// The parameter's slot and type.
    slot: Slot,
    ty: Type,
    /// What the parameter starts as.
    value: Option<Slot>,
    /// Where the argument lies, and its own type, if the callee must keep away from there.
    source: Option<(Location, Type)>,
    is_out: bool,
}

impl Lowerer<'_> {
    pub(super) fn call(&mut self, id: FunctionId, this: Option<&Place>, arguments: &[Argument], span: Span) -> Slot {
        let (group, pending) = (self.fork(), self.pending.len());
        self.next_operand();
        let object = this.map(|this| self.place(this));
        let passed: Vec<Passed> = (0..arguments.len()).map(|index| self.argument(id, arguments, index)).collect();
        self.join(group, span);
        self.pending.truncate(pending);

        let callee = &self.frames[id.index()];
        let (start, end, this, result) = (callee.start, callee.end, callee.this, callee.result);
        self.effects.accesses += 1;
        self.effects.writes += u32::from(callee.writes);
        self.effects.waits += u32::from(callee.waits);
        self.frame.writes |= callee.writes;
        let entry = self.entry(id, object.as_ref());
        if let Some(object) = object {
            self.emit(Op::This { dst: this, address: object.address }, span);
        }
        let mut lent = Vec::new();
        for argument in &passed {
            let (dst, count) = (argument.slot, self.size(argument.ty));
            match argument.value {
                Some(src) => self.copy(dst, src, count, span),
                None => drop(self.emit(Op::Clear { dst, count }, span)),
            }
            if let Some((location, _)) = &argument.source {
                lent.push(Lent { place: self.reference(location), is_out: argument.is_out, span: location.span });
            }
        }
        if lent.is_empty() {
            self.emit(Op::Call(entry), span);
        } else {
            self.emit(Op::Lend(lent.into()), span);
            self.emit(Op::Call(entry), span);
            self.emit(Op::Reclaim, span);
        }
        let ty = self.program.functions[id].result;
        let dst = self.temporary(ty);
        self.copy(dst, result, self.size(ty), span);
        self.write_back(&passed, span);
        self.emit(Op::Expire { start, count: end.saturating_sub(start) }, span);
        dst
    }

    /// Which copy of a function serves for this object.
    fn entry(&mut self, id: FunctionId, object: Option<&Location>) -> u32 {
        let Some(layout) = object.and_then(|object| self.special_layout(object)) else { return id.index() as u32 };
        let copy = (id, layout.clone());
        let position = self.copies.iter().position(|known| *known == copy).unwrap_or_else(|| {
            self.copies.push(copy);
            self.copies.len() - 1
        });
        (self.program.functions.len() + position) as u32
    }

    fn argument(&mut self, id: FunctionId, arguments: &[Argument], index: usize) -> Passed {
        let function = &self.program.functions[id];
        let (parameter, callee) = (function.parameters[index], &self.frames[id.index()]);
        let (slot, ty) = (callee.locals[parameter.local.index()], function.locals[parameter.local].ty);
        // Only an aggregate is worth passing by address, so only its source is watched for the callee's stores.
        let is_watched = (callee.writes && matches!(ty, Type::Struct(_) | Type::Array(..)))
            || arguments.iter().any(|argument| matches!(argument, Argument::Place(_)));
        self.next_operand();
        let (value, source) = match &arguments[index] {
            Argument::Value(Expr { kind: ExprKind::Load(place), span, .. }) if is_watched => {
                let location = self.place(place);
                let value = self.load(&location);
                self.observe(value, ty, *span);
                (Some(value), Some((location, ty)))
            }
            Argument::Value(value) => (Some(self.expr(value)), None),
            Argument::Place(place) => {
                let location = self.place(place);
                let value = (parameter.direction == Direction::InOut).then(|| {
                    let value = self.load(&location);
                    self.convert(value, place.ty, ty, place.span)
                });
                (value, Some((location, place.ty)))
            }
        };
        Passed { slot, ty, value, source, is_out: matches!(arguments[index], Argument::Place(_)) }
    }

    fn write_back(&mut self, passed: &[Passed], span: Span) {
        let mut written = Vec::new();
        for argument in passed.iter().filter(|argument| argument.is_out) {
            let Some((location, ty)) = &argument.source else { continue };
            if argument.value.is_none() && !self.case.header.allows_undefined {
                self.emit(Op::Written { start: argument.slot, count: self.size(argument.ty) }, location.span);
            }
            let value = self.convert(argument.slot, argument.ty, *ty, location.span);
            written.push((location, self.store(location, value), self.size(*ty)));
        }
        // Where a later write-back changed what an earlier one stored, their order decides the value.
        written.pop();
        for (location, src, count) in written {
            let dst = self.load(location);
            self.emit(Op::Agree { dst, src, count }, span);
            self.store(location, dst);
        }
    }
}
