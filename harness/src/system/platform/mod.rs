//! All that differs between operating systems: signals, limits, memory use and file modes.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::Read;

#[cfg(unix)]
pub(crate) use self::unix::*;
#[cfg(windows)]
pub(crate) use self::windows::*;

/// The start of a program that is a `#!` script.
pub(crate) fn script_text(path: &std::path::Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(path).ok()?.take(1 << 16).read_to_end(&mut start).ok()?;
    start.starts_with(b"#!").then(|| String::from_utf8_lossy(&start).into_owned())
}

/// Gives freed memory back to the system. glibc would keep as much as the largest case so far has needed.
///
/// `malloc_trim` leaves the top of each thread's heap alone. glibc trims that only past a threshold, which it raises for
/// good whenever a large block is freed, unless the threshold has been set.
pub(crate) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: no pointers are involved.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        libc::malloc_trim(0);
    }
}
