//! A child process with all that it starts: a process group on Unix, and a job on Windows.

use std::io;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::Mutex;
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{lock, platform};

/// It never outlives this process, nor the value.
pub(super) struct Group {
    child: Mutex<Box<dyn ChildWrapper>>,
    id: u32,
    status: Option<ExitStatus>,
}

impl Group {
    /// `processor_time` is a last resort, for where nothing is left to end the group.
    pub fn spawn(command: Command, processor_time: Duration) -> io::Result<Group> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        {
            platform::forbid_core_files();
            super::watchdog::start();
            command.wrap(process_wrap::std::ProcessGroup::leader());
        }
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut attempts = 0;
        let child = loop {
            match command.spawn() {
                // A program that was just written is busy until its writer has closed it.
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && attempts < 40 => attempts += 1,
                result => break result?,
            }
            std::thread::sleep(Duration::from_millis(25));
        };
        let id = child.id();
        #[cfg(unix)]
        super::watchdog::watch(id);
        platform::limit_processor_time(id, processor_time);
        Ok(Group { child: Mutex::new(child), id, status: None })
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
        #[cfg(unix)]
        return platform::await_exit(self.id);
        #[cfg(not(unix))]
        {
            while lock(&self.child).inner_mut().try_wait()?.is_none() {
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok(())
        }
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
        #[cfg(unix)]
        super::watchdog::forget(self.id);
        Ok(*self.status.insert(lock(&self.child).wait()?))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // It is gone either way.
        let _ = self.end();
    }
}
