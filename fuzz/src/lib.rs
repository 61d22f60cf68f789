//! The inputs of the fuzz targets, each with the checks that it must pass. A check fails by panicking. Each input
//! takes all of the fuzzer's bytes as they are, and its `Debug` is the text that `cargo fuzz fmt` should print.

mod generated;
mod module;
mod reduction;
mod text;

use std::sync::LazyLock;

pub use generated::{Builtin, External, Generated, Tested};
use hlslsmith_hlsl::limits::STACK_BYTES;
pub use module::Module;
pub use text::Text;

/// Runs `check` on a thread that has the stack which the front end's limits assume.
pub fn run<T: Send>(check: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().expect("a thread can be started")
    });
    POOL.install(check)
}

/// The bytes that are left in `input`.
fn rest<'a>(input: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<&'a [u8]> {
    input.bytes(input.len())
}
