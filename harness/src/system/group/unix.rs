//! Ties a process group to this process, through the watchdog.

use std::io;
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};

use super::{Start, watchdog};
use crate::system::platform;

pub struct Tether {
    id: u32,
}

impl Tether {
    pub fn prepare(command: &mut CommandWrap, Start::Plain: Start) -> io::Result<Tether> {
        platform::forbid_core_files();
        watchdog::start();
        command.wrap(ProcessGroup::leader());
        Ok(Tether { id: 0 })
    }

    pub fn attach(&mut self, child: &dyn ChildWrapper, processor_time: Duration) {
        self.id = child.id();
        watchdog::watch(self.id);
        platform::limit_processor_time(self.id, processor_time);
    }

    pub fn resident_bytes(&self) -> u64 {
        platform::resident_bytes(self.id)
    }

    pub fn await_exit(&self) -> io::Result<()> {
        platform::await_exit(self.id)
    }

    pub fn release(&self) {
        watchdog::forget(self.id);
    }
}
