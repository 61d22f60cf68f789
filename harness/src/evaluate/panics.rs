//! Turns the panic of a compiler in this process into its crash.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::model::Termination;
use crate::target::{Compilation, Ending};

thread_local! {
    /// `Some` while a compiler runs on this thread; its panic's message is then put here instead of being printed.
    static MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(super) fn guarded(compile: impl FnOnce() -> Compilation) -> Compilation {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if MESSAGE.with_borrow_mut(|slot| slot.as_mut().map(|message| *message = info.to_string())).is_none() {
                print(info);
            }
        }));
    });
    MESSAGE.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(compile));
    let message = MESSAGE.take().unwrap_or_default();
    result.unwrap_or_else(|_| Compilation::new(Ending::Crashed(Termination::Panic), message))
}
