//! Who may store where, and errors that depend on how a function is reached (pointer rules 9 and 11).

use super::{Checker, Result, error};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{Expr, ExprKind, FunctionId, Place, PlaceKind};
use crate::source::Span;
use crate::stage::{Stage, Stages};
use crate::types::{Resource, Space, Type};

/// An error that counts only if the entry point reaches it: a method may be right for one object and wrong for
/// another, and a file may hold functions for other stages.
#[derive(Clone)]
pub(super) struct Fault {
    diagnostic: Diagnostic,
    /// The object to blame is the function's receiver.
    blames_receiver: bool,
    /// The stages in which it is no error.
    allowed_in: Stages,
}

pub(super) struct CallSite {
    pub callee: FunctionId,
    pub span: Span,
    pub object: Option<Origin>,
}

/// What a place is a part of.
#[derive(Clone)]
pub(super) enum Origin {
    Receiver,
    Declared { name: String, span: Span },
    Unnamed,
}

impl Checker<'_> {
    pub(super) fn fault(&mut self, diagnostic: Diagnostic) {
        self.body.facts.faults.push(Fault { diagnostic, blames_receiver: false, allowed_in: Stages::NONE });
    }

    /// For code that only some stages can run. An exported function may be linked into any.
    pub(super) fn require_stage(&mut self, stages: Stages, span: Span, message: impl FnOnce() -> String) {
        if stages != Stages::ALL && (self.options.stage.is_in_library() || !stages.contains(self.options.stage)) {
            let (diagnostic, allowed_in) =
                (Diagnostic::new(Code::Type, span, message()), stages.and(&[Stage::Library]));
            self.body.facts.faults.push(Fault { diagnostic, blames_receiver: false, allowed_in });
        }
    }

    pub(super) fn is_writable(&self, place: &Place) -> bool {
        let is_writable_resource = |resource: &Expr| match resource.ty {
            Type::Resource(Resource::Structured { writable, .. } | Resource::ByteAddress { writable }) => writable,
            Type::Resource(Resource::Image(image)) => image.writable,
            Type::Resource(Resource::Object { class, .. }) => class.is_writable,
            _ => false,
        };
        let root = place.root();
        match &root.kind {
            _ if matches!(root.space, Space::Uniform | Space::PushConstant | Space::Input | Space::UniformConstant) => {
                false
            }
            PlaceKind::Local(local) => !self.body.read_only.contains(local),
            PlaceKind::Global(global) => {
                !self.globals[*global].is_const && !self.declarations.read_only_statics.contains(global)
            }
            PlaceKind::This => self.body.receiver.is_some_and(|receiver| receiver.is_writable),
            PlaceKind::Element { buffer: resource, .. }
            | PlaceKind::Bytes { buffer: resource, .. }
            | PlaceKind::Texel { image: resource, .. } => is_writable_resource(resource),
            _ => true,
        }
    }

    pub(super) fn origin(&self, place: &Place) -> Origin {
        let declared = |name: &str, span| Origin::Declared { name: name.into(), span };
        if let Some((name, span)) = self.interface.block_member(place, &self.types) {
            return declared(name, span);
        }
        match &place.root().kind {
            PlaceKind::This => Origin::Receiver,
            PlaceKind::Local(local) => declared(&self.body.locals[*local].name, self.body.locals[*local].span),
            PlaceKind::Global(global) => declared(&self.globals[*global].name, self.globals[*global].span),
            PlaceKind::Constants(resource)
            | PlaceKind::Element { buffer: resource, .. }
            | PlaceKind::Bytes { buffer: resource, .. }
            | PlaceKind::Texel { image: resource, .. } => match &resource.kind {
                ExprKind::Descriptor(id, _) => declared(&self.interface[*id].name, self.interface[*id].span),
                ExprKind::Load(holder) if !matches!(holder.root().kind, PlaceKind::This) => self.origin(holder),
                _ => Origin::Unnamed,
            },
            _ => Origin::Unnamed,
        }
    }

    /// Checks that `place` may be stored to by the expression at `span`.
    pub(super) fn check_store(&mut self, place: &Place, span: Span) -> Result<()> {
        if let PlaceKind::Temporary(value) = &place.root().kind {
            match value.kind {
                ExprKind::Assign(..) | ExprKind::Update { yields_old: false, .. } => {}
                ExprKind::Descriptor(..) => self.doubts.push(span),
                // A cast to a base.
                ExprKind::Load(ref whole) if matches!(value.ty, Type::Struct(_)) => {
                    let is_loaded = matches!(whole.kind, PlaceKind::Bytes { .. } | PlaceKind::Deref(_));
                    self.doubts_if(is_loaded || !self.is_writable(whole), span);
                }
                _ => return error(place.span, "this is a value, not a place that can be stored to"),
            }
            self.only_checks(Feature::ResultAsPlace, span);
        }
        let repeats = |components: &[u8]| (1..components.len()).any(|at| components[..at].contains(&components[at]));
        if place.steps().any(|step| matches!(&step.kind, PlaceKind::Swizzle(_, components) if repeats(components))) {
            return error(place.span, "a swizzle that repeats a component cannot be stored to");
        }
        self.note_store(place);
        if !self.is_writable(place) {
            let through_this = matches!(place.root().kind, PlaceKind::This);
            let route = if through_this { " through `this`" } else { "" };
            let message = format!("cannot store{route} to {}", read_only_memory(place.space));
            let code = Code::ReadOnlyStore { space: place.space, through_this };
            self.blame(place, Diagnostic::new(code, span, message));
        }
        Ok(())
    }

    /// Checks that `place` may be the target of the atomic at `span`.
    pub(super) fn check_atomic(&mut self, place: &Place, writes: bool, span: Span) {
        if writes {
            self.note_store(place);
        }
        let memory = match place.space {
            Space::Workgroup | Space::StorageBuffer | Space::Device | Space::Image
                if !writes || self.is_writable(place) =>
            {
                return;
            }
            Space::Function => "a local variable, which no other thread can see",
            Space::Private => "a static variable, which no other thread can see",
            Space::Output => "a stage output",
            space => read_only_memory(space),
        };
        let through_this = matches!(place.root().kind, PlaceKind::This);
        let route = if through_this { " through `this`" } else { "" };
        let message = format!("an atomic needs group memory or a writable buffer, but acts{route} on {memory}");
        self.blame(place, Diagnostic::new(Code::BadAtomic { space: place.space, through_this }, span, message));
    }

    fn blame(&mut self, place: &Place, diagnostic: Diagnostic) {
        match self.origin(place) {
            Origin::Receiver => {
                self.body.facts.faults.push(Fault { diagnostic, blames_receiver: true, allowed_in: Stages::NONE })
            }
            origin => self.report(with_origin(diagnostic, &origin)),
        }
    }

    /// Records an error, once however many copies of a function have it, and goes on.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        const MOST_ERRORS: usize = 20;
        let is_known = self.errors.iter().any(|known| known.span == diagnostic.span && known.code == diagnostic.code);
        if !is_known && self.errors.len() < MOST_ERRORS {
            self.errors.push(diagnostic);
        }
    }

    pub(super) fn report_reachable_faults(&mut self, entry: FunctionId, stage: Stage) {
        // Breadth first, so that each function is explained by the shortest chain of calls.
        let mut reached_by: Vec<Option<(FunctionId, usize)>> = vec![None; self.functions.len()];
        let mut queue = std::collections::VecDeque::from([entry]);
        while let Some(function) = queue.pop_front() {
            let faults = self.facts[function.index()].faults.clone();
            for fault in faults.into_iter().filter(|fault| !fault.allowed_in.contains(stage)) {
                let diagnostic = match fault.blames_receiver {
                    true => self.trace_receiver(fault.diagnostic, function, &reached_by),
                    false => fault.diagnostic,
                };
                self.report(diagnostic);
            }
            for (position, call) in self.facts[function.index()].calls.iter().enumerate() {
                if reached_by[call.callee.index()].is_none() {
                    reached_by[call.callee.index()] = Some((function, position));
                    queue.push_back(call.callee);
                }
            }
        }
    }

    /// Adds the calls that handed down the receiver of `function`, and the declaration of that object.
    fn trace_receiver(
        &self,
        mut diagnostic: Diagnostic,
        mut function: FunctionId,
        reached_by: &[Option<(FunctionId, usize)>],
    ) -> Diagnostic {
        while let Some((caller, position)) = reached_by[function.index()] {
            let call = &self.facts[caller.index()].calls[position];
            diagnostic = diagnostic.with_note(call.span, format!("`{}` is called here", self.functions[function].name));
            match &call.object {
                Some(Origin::Receiver) => function = caller,
                Some(origin) => return with_origin(diagnostic, origin),
                None => break,
            }
        }
        diagnostic
    }
}

fn with_origin(diagnostic: Diagnostic, origin: &Origin) -> Diagnostic {
    match origin {
        Origin::Declared { name, span } => diagnostic.with_note(*span, format!("`{name}` is declared here")),
        Origin::Receiver | Origin::Unnamed => diagnostic,
    }
}

fn read_only_memory(space: Space) -> &'static str {
    match space {
        Space::Uniform => "a constant buffer",
        Space::PushConstant => "push constants",
        Space::StorageBuffer | Space::Image => "a read-only buffer",
        Space::Input => "a stage input",
        Space::UniformConstant => "a descriptor",
        _ => "a `const` object",
    }
}
