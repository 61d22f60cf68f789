//! A child process with all that it starts: a process group on Unix, and a job on Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod tether;
#[cfg(unix)]
mod watchdog;

use std::io;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::Mutex;
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};

use self::tether::Tether;
use super::lock;

/// It never outlives this process, nor the value.
pub(super) struct Group {
    child: Mutex<Box<dyn ChildWrapper>>,
    id: u32,
    status: Option<ExitStatus>,
    tether: Tether,
}

/// Whether the thread that starts a program is its debugger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Plain,
    #[cfg(windows)]
    Debugged,
}

impl Group {
    /// `processor_time` is a last resort, for where nothing is left to end the group.
    pub fn spawn(command: Command, start: Start, processor_time: Duration) -> io::Result<Group> {
        let mut command = CommandWrap::from(command);
        let mut tether = Tether::prepare(&mut command, start)?;
        let mut attempts = 0;
        let child = loop {
            match command.spawn() {
                // A program that was just written is busy until its writer has closed it.
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && attempts < 40 => attempts += 1,
                result => break result?,
            }
            std::thread::sleep(Duration::from_millis(25));
        };
        tether.attach(&*child, processor_time);
        Ok(Group { id: child.id(), child: Mutex::new(child), status: None, tether })
    }

    /// Of all its processes; 0 where the system does not tell.
    pub fn resident_bytes(&self) -> u64 {
        self.tether.resident_bytes()
    }

    /// Of the first process. It stays reserved until [`Group::end`].
    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn pipes(&self) -> Option<(ChildStdin, ChildStdout)> {
        let mut child = lock(&self.child);
        child.stdin().take().zip(child.stdout().take())
    }

    /// Blocks until the first process has ended.
    pub fn await_exit(&self) -> io::Result<()> {
        self.tether.await_exit()
    }

    pub fn kill(&self) {
        // This fails only where nothing is left to kill.
        let _ = lock(&self.child).start_kill();
    }

    /// Kills what is still running, and says how the first process ended.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        self.kill();
        self.tether.release();
        Ok(*self.status.insert(lock(&self.child).wait()?))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // It is gone either way.
        let _ = self.end();
    }
}
