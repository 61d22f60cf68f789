//! Ties a job to this process. The library's own job is for ending a group, and would outlive us.

use std::io;
use std::os::windows::io::{AsHandle, OwnedHandle};
use std::process::{Child, Command};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap, CommandWrapper, CreationFlags, JobObject};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DEBUG_PROCESS};

use super::Start;
use crate::system::platform::{self, Job};

#[derive(Clone, Debug)]
pub struct Tether {
    job: Arc<Job>,
    first: Arc<OnceLock<OwnedHandle>>,
}

impl CommandWrapper for Tether {
    /// The child is still suspended, so it has started no other.
    fn post_spawn(&mut self, _: &mut Command, child: &mut Child, _: &CommandWrap) -> io::Result<()> {
        let tied = self.job.add(child.as_handle()).and_then(|()| child.as_handle().try_clone_to_owned());
        let process = tied.inspect_err(|_| drop(child.kill()))?;
        self.first.get_or_init(|| process);
        Ok(())
    }
}

impl Tether {
    pub fn prepare(command: &mut CommandWrap, start: Start) -> io::Result<Tether> {
        platform::forbid_dialogs();
        let tether = Tether { job: Arc::new(Job::new()?), first: Arc::default() };
        // Ctrl-C does not reach a process group of its own.
        let flags = CREATE_NEW_PROCESS_GROUP | if start == Start::Debugged { DEBUG_PROCESS } else { 0 };
        command.wrap(CreationFlags(flags)).wrap(tether.clone()).wrap(JobObject);
        Ok(tether)
    }

    pub fn attach(&mut self, _child: &dyn ChildWrapper, _processor_time: Duration) {}

    pub fn resident_bytes(&self) -> u64 {
        self.job.resident_bytes()
    }

    pub fn await_exit(&self) -> io::Result<()> {
        self.first.get().map_or(Ok(()), platform::await_exit)
    }

    pub fn release(&self) {}
}
