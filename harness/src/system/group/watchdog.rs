//! Ends the process groups that are still running when this process dies, even of `SIGKILL`.
//!
//! Only another process can do that. A shell reads the list of groups from a pipe, which closes when we die.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use crate::system::lock;

/// Each line replaces the one before it.
const SCRIPT: &str = r#"while read -r line; do groups=$line; done; for id in $groups; do kill -s KILL -- "-$id"; done"#;

struct Watchdog {
    /// `None` where there is no shell. A limit on processor time then ends what spins.
    shell: Option<Child>,
    groups: Vec<u32>,
}

static WATCHDOG: LazyLock<Mutex<Watchdog>> = LazyLock::new(|| {
    let mut command = Command::new("/bin/sh");
    // In a group of its own, it outlives a signal to ours.
    command.args(["-c", SCRIPT]).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    Mutex::new(Watchdog { shell: command.spawn().ok(), groups: Vec::new() })
});

fn update(change: impl FnOnce(&mut Vec<u32>)) {
    let Watchdog { shell, groups } = &mut *lock(&WATCHDOG);
    change(groups);
    if let Some(pipe) = shell.as_mut().and_then(|shell| shell.stdin.as_mut()) {
        let line: String = groups.iter().map(|id| format!("{id} ")).chain(["\n".into()]).collect();
        // Without the shell, all goes on as before.
        let _ = pipe.write_all(line.as_bytes());
    }
}

/// Call it before starting a group, so that the group is never unwatched for long.
pub(super) fn start() {
    LazyLock::force(&WATCHDOG);
}

pub(super) fn watch(group: u32) {
    update(|groups| groups.push(group));
}

/// Call it while the id is still reserved.
pub(super) fn forget(group: u32) {
    update(|groups| groups.retain(|&id| id != group));
}
