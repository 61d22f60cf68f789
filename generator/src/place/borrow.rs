//! Taking the handle of a view, so that the same memory can be reached under another name.

use hlslsmith_hlsl::syntax::ast::{Expr, TypeName};

use super::{Handle, HandleKind, Objects, Place, Root, View};
use crate::state::Generator;

/// A handle as a value, and the view that it gives once it has a home.
pub struct Borrow {
    pub expr: Expr,
    pub view: View,
}

impl Borrow {
    fn handle(&self) -> &Handle {
        self.view.handle().expect("only handles are borrowed")
    }

    pub fn type_name(&self) -> TypeName {
        self.handle().ty.clone()
    }

    pub fn level(&self) -> usize {
        self.handle().level
    }

    /// The view through `holder`, which is part of `object`, the variable called `name`.
    pub fn held_in(&self, holder: Expr, object: Objects, name: &str) -> View {
        let root = Root::Handle(Handle { expr: holder, ..self.handle().clone() });
        let through = self.view.through | object;
        View { root, through, is_global: false, weight: 8, key: super::key_of(name), ..self.view.clone() }
    }
}

impl View {
    /// Whether code that was made for one of the two views is right for the other.
    pub fn is_like(&self, other: &View) -> bool {
        let ty = |view: &View| view.handle().map(|handle| (handle.kind, handle.ty.clone()));
        (self.rights, self.space) == (other.rights, other.space)
            && self.ty == other.ty
            && self.window == other.window
            && ty(self) == ty(other)
    }
}

impl Generator {
    /// The handle of some view that passes `test`, picked from its table if it has one.
    pub fn borrow_handle(&mut self, test: impl Fn(&View) -> bool) -> Option<Borrow> {
        let (hidden, level) = (self.frame.hidden | self.memory.held, self.frame.level);
        let candidates = self.frame.views.iter().filter(|view| {
            view.handle().is_some_and(|handle| handle.level <= level)
                && !hidden.meets(view.object | view.through)
                && test(view)
        });
        let mut place = Place::whole(self.dice.pick_from(candidates.collect::<Vec<_>>().into_iter())?);
        let steps = place.view.table_steps();
        if steps > 0 {
            place = self.subscript(place);
        }
        self.frame.reads |= place.objects();
        if place.view.kind() == Some(HandleKind::Device) {
            self.memory.pointed_to |= place.view.object & Objects::GLOBALS;
        }
        let handle = Handle { table: None, ..place.view.handle()?.clone() };
        let window = place.view.window.clone().and_then(|(depth, start)| Some((depth.checked_sub(steps)?, start)));
        let through = if window.is_some() { Objects::THREAD } else { Objects::NONE };
        let view =
            View { root: Root::Handle(handle), ty: place.ty.clone(), window, through, ..View::clone(&place.view) };
        Some(Borrow { expr: place.handle(), view })
    }

    /// A handle that can stand in for that of `model`.
    pub fn borrow_like(&mut self, model: &View) -> Option<Borrow> {
        let ty = &model.handle()?.ty;
        self.borrow_handle(|view| view.handle().is_some_and(|handle| handle.ty == *ty))
            .filter(|it| it.view.is_like(model))
    }
}
