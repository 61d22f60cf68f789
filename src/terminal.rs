//! The two output streams and Ctrl-C. Results go to standard output and all else to standard error. Unlike
//! `println!`, nothing here panics when the reader has gone.
//!
//! Any line may quote a compiler, a shader or a findings folder, so each is made inert.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use hlslsmith_harness::report::{inert, inert_json};

use crate::{Error, Status};

/// Writes `text` to standard output as it is. A closed pipe is no error: the exit status still says what was found.
pub fn print(text: impl Display) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard output.
pub fn line(text: impl Display) -> Result<(), Error> {
    print(inert(&text.to_string()) + "\n")
}

/// Writes a JSON value to standard output, on one line.
pub fn json(value: &impl serde::Serialize) -> Result<(), Error> {
    print(inert_json(&serde_json::to_string(value)?) + "\n")
}

/// Writes a line to standard error.
pub fn note(text: impl Display) {
    styled_note(inert(&text.to_string()));
}

/// Writes `warning: ` and a line to standard error.
pub fn warning(text: impl Display) {
    note(format_args!("warning: {text}"));
}

/// Writes a line to standard error as it is, with our own colours in it.
pub fn styled_note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// Writes `error: ` and a line to standard error.
pub fn error(text: impl Display) {
    let label = if colour() { "\x1b[1;31merror:\x1b[0m" } else { "error:" };
    styled_note(format_args!("{label} {}", inert(&text.to_string())));
}

/// Whether standard error is a terminal that can redraw a line.
pub fn is_interactive() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Whether standard error may be coloured; see <https://no-color.org>.
pub fn colour() -> bool {
    is_interactive() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A flag that the first Ctrl-C or termination signal from now on sets, so that the job can wind up. The second ends
/// the process.
pub fn interrupted() -> &'static AtomicBool {
    static FLAG: AtomicBool = AtomicBool::new(false);
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        // Without a handler the signal ends the process, which every writer of files survives.
        let _ = ctrlc::set_handler(|| {
            if FLAG.swap(true, Ordering::SeqCst) {
                std::process::exit(Status::Failed as i32);
            }
            hlslsmith_harness::system::process::interrupt();
        });
    });
    &FLAG
}
