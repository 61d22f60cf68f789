//! Running a program under gdb or lldb.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::system::platform;

/// A wrapper script starts the compiler as a child, so gdb keeps every process and returns to the first whenever
/// another ends.
const GDB_SCRIPT: &str = "set confirm off
set width 0
set detach-on-fork off
set schedule-multiple on
set print frame-arguments none
handle SIGPIPE nostop pass
run
while $_thread == 0
  inferior 1
  continue
end
backtrace 48
";

/// gdb, or else lldb.
pub(super) fn path() -> Option<&'static Path> {
    static FOUND: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| which::which("gdb").or_else(|_| which::which("lldb")).ok());
    FOUND.as_deref()
}

/// A command that runs `program` under the debugger; the program's arguments are to follow.
pub(super) fn command(program: &Path, scratch: &Path) -> io::Result<Command> {
    let debugger = path().ok_or(io::ErrorKind::NotFound)?;
    let mut command = Command::new(debugger);
    if debugger.file_stem().is_some_and(|name| name == "lldb") {
        command.args(["--batch", "--no-lldbinit", "-o", "run", "-k", "bt 48", "-k", "quit", "--"]);
    } else {
        let script = scratch.join("backtrace.gdb");
        std::fs::write(&script, GDB_SCRIPT)?;
        // Symbol tables name the frames. Separate debug information would only cost time, or a download.
        let early = ["set debuginfod enabled off", "set debug-file-directory", "set auto-load off"];
        command.args(["--batch", "--nx"]).args(early.into_iter().flat_map(|line| ["-iex", line]));
        command.arg("-x").arg(script).arg("--args").env("SHELL", "/bin/sh");
    }
    // A debugger cannot load a script, but it follows `env` into the script's interpreter.
    command.args(platform::script_text(program).and_then(|_| which::which("env").ok())).arg(program);
    Ok(command)
}
