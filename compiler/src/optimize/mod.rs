//! The optimiser. Each pass keeps the module valid and its meaning, and takes time about linear in its size.
//!
//! Only a thread's own memory is reasoned about, and of that only what does not escape. Accesses to buffers, images and
//! group memory stay as the source wrote them, but for loads whose results are unused.

mod dead;
mod escape;
mod fold;
mod forward;
mod inline;
mod memory;

use rustc_hash::FxHashSet;

use self::escape::Escapes;
use crate::OptLevel;
use crate::ir::{Module, each_instruction};

pub fn optimize(module: &mut Module, level: OptLevel) {
    // The largest function, in statements, that is copied into each of several callers.
    let (inline_size, rounds) = match level {
        OptLevel::O0 => return,
        OptLevel::O1 => (0, 1),
        OptLevel::O2 => (50, 2),
        OptLevel::O3 => (500, 3),
    };
    inline::run(module, inline_size);
    drop_uncalled(module);
    let mut escapes = Escapes::of(module);
    for round in 1..=rounds {
        let has_decided = forward::run(module, &escapes);
        dead::run(module, &escapes);
        drop_uncalled(module);
        // One walk forwards all that it can, unless code that it had to reckon with is gone.
        if round == rounds || std::mem::replace(&mut escapes, Escapes::of(module)) == escapes && !has_decided {
            return;
        }
    }
}

fn drop_uncalled(module: &mut Module) {
    if module.order.len() == 1 {
        return;
    }
    let mut called: FxHashSet<_> = module.order.last().copied().into_iter().collect();
    for &function in module.order.iter().rev() {
        if called.contains(&function) {
            each_instruction(&module.functions[function].body, &mut |instruction| called.extend(instruction.callee()));
        }
    }
    module.order.retain(|function| called.contains(function));
}
