//! Handles: logical pointers and resources as ordinary values.
//!
//! SPIR-V lets neither be stored, chosen or returned. A handle is therefore a few `uint`s: a tag, which names one of
//! the paths that handles of its type ever name, and that path's operands. A use is a switch on the tag, with a real
//! access chain in each case; where only one path is possible there is no switch.
//!
//! A local that keeps its first value needs no handle: it is an *alias* of the location that it was given.

use hlslsmith_hlsl::program::{Expr, LocalId, Place, PlaceKind};
use hlslsmith_hlsl::types::{Scalar, Type};
use rspirv::spirv::{Op, StorageClass};

use super::Lowerer;
use super::location::{Location, Path, Root};
use super::target::Target;
use super::variables::Home;
use crate::ir::{Case, Indices, Operand, Statement, Ty, TyId, Value};

pub(super) fn is_handle(ty: Type) -> bool {
    matches!(ty, Type::Pointer(..) | Type::Resource(_))
}

impl Lowerer<'_> {
    pub(super) fn handle_type(&mut self, ty: Type) -> TyId {
        let word = self.module.types.intern(Ty::Scalar(Scalar::U32));
        self.module.types.array(word, Some(self.handles.words(ty) as u32), None)
    }

    /// Gives a local its first value.
    pub(super) fn initialize(&mut self, local: LocalId, value: &Expr) {
        let home = Home::Local(self.frame.source, local);
        if is_handle(value.ty) && self.handles.can_alias(home) {
            let location = self.referent(value);
            self.keep_alive(&location);
            self.frame.aliases.push((local, location));
        } else {
            let (value, variable) = (self.value(value), self.access(home));
            self.write(variable, value);
        }
    }

    /// What `place` names, if it is an alias.
    pub(super) fn alias(&self, place: &Place) -> Option<Location> {
        let (PlaceKind::Local(local), true) = (&place.kind, is_handle(place.ty)) else { return None };
        self.frame.aliases.iter().rfind(|(alias, _)| alias == local).map(|(_, location)| location.clone())
    }

    /// The handle of type `ty` that names `location`.
    pub(super) fn handle(&mut self, location: &Location, ty: Type) -> Value {
        self.with_known_root(location, ty, &mut |this, location| {
            this.keep_alive(location);
            // Threads may hold different handles, whatever the indices that they were made from.
            let is_in_array = matches!(location.path.root, Root::Descriptor(id) if this.is_array(id));
            this.module.non_uniform |= is_in_array;
            let pointer = matches!(ty, Type::Pointer(..)).then_some(location.path.steps.len());
            let tag = this.handles.tag(ty, Path { pointer, ..location.path.clone() }, location.operands.len());
            let mut words = vec![this.module.uint(tag as u32)];
            words.extend(&location.operands);
            words.resize(this.handles.words(ty), this.module.uint(0));
            let handle_type = this.plain(ty);
            this.construct(handle_type, &words)
        })
    }

    /// The handle, of type `ty`, of the counter of a buffer.
    pub(super) fn counter(&mut self, buffer: &Location, ty: Type) -> Value {
        self.with_known_root(buffer, ty, &mut |this, buffer| {
            // The handles of a `RWStructuredBuffer<int>` can name a counter too, which has none.
            let counter = this.counter_of(buffer, ty);
            this.handle(counter.as_ref().unwrap_or(buffer), ty)
        })
    }

    /// `None` unless it is known which buffer that is.
    pub(super) fn counter_of(&self, buffer: &Location, ty: Type) -> Option<Location> {
        let Root::Descriptor(id) = buffer.path.root else { return None };
        Some(Location::new(
            Root::Descriptor(self.program.descriptors[id].counter?),
            buffer.operands.first().copied(),
            ty,
        ))
    }

    /// Takes the real address of a thread's own variable, so that the optimiser sees it escape.
    fn keep_alive(&mut self, location: &Location) {
        if let Root::Variable(_) = location.path.root
            && let Target::Memory(mut access) = self.target(location)
            && let class @ (StorageClass::Function | StorageClass::Private) = self.module.class_of(&access)
        {
            access.pointer = None;
            let ty = self.module.types.intern(Ty::Pointer(class, access.ty));
            self.perform(Op::CopyObject, Some(ty), [access.into()]);
        }
    }

    /// The location that a handle of type `ty` names.
    pub(super) fn named_by(&self, handle: Value, ty: Type) -> Location {
        let named = match ty {
            Type::Pointer(_, target) => self.program.types[target],
            _ => ty,
        };
        Location::new(Root::Handle(ty), Some(handle), named)
    }

    /// Runs `action`, which gives a `result`, on each location that `location` may be when the shader runs.
    pub(super) fn with_known_root(
        &mut self,
        location: &Location,
        result: Type,
        action: &mut dyn FnMut(&mut Self, &Location) -> Value,
    ) -> Value {
        let Root::Handle(ty) = location.path.root else { return action(self, location) };
        let result_type = self.plain(result);
        let last = match self.handles.paths(ty).len() {
            // Such a handle was never given a value, so this is never reached in a defined program.
            0 => return self.module.undefined(result_type),
            _ if self.has_failed() => return self.module.undefined(result_type),
            1 => {
                let only = self.resolved(location, ty, 0);
                return action(self, &only);
            }
            count => count - 1,
        };
        let selector = self.handle_word(location.operands[0], 0);
        let slot = self.slot(result);
        let cases = (0..=last).map(|tag| {
            let body = self.nested(|this| {
                let known = this.resolved(location, ty, tag);
                let value = action(this, &known);
                this.fill(&slot, value);
                this.push(Statement::Break);
            });
            Case { values: vec![tag as u64], is_default: tag == last, body }
        });
        let cases = cases.collect();
        self.push(Statement::Switch { selector, cases });
        self.drain(slot)
    }

    /// `location`, given that the handle at its root has this tag.
    fn resolved(&mut self, location: &Location, ty: Type, tag: usize) -> Location {
        let (mut path, count) = self.handles.paths(ty)[tag].clone();
        let mut operands: Indices = (1..=count).map(|word| self.handle_word(location.operands[0], word)).collect();
        path.pointer = location.path.pointer.map(|steps| path.steps.len() + steps).or(path.pointer);
        path.steps.extend_from_slice(&location.path.steps);
        operands.extend_from_slice(&location.operands[1..]);
        Location { path, operands, ty: location.ty }
    }

    pub(super) fn handle_word(&mut self, handle: Value, index: usize) -> Value {
        let word = self.module.types.intern(Ty::Scalar(Scalar::U32));
        self.compute(Op::CompositeExtract, word, [handle.into(), Operand::Literal(index as u32)])
    }
}
