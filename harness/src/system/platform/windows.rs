//! Windows.
#![allow(unsafe_code, reason = "the standard library has no jobs and no error modes")]

use std::fs::Metadata;
use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::ExitStatus;
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{self as status, HANDLE, WAIT_FAILED};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    INFINITE, OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_VM_READ, WaitForSingleObject,
};

use crate::model::Termination;

/// How many processes of a job are measured.
const MOST_PROCESSES: usize = 256;

/// # Safety
/// `handle` is null, or open and nobody else's to close.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: the caller vouches for it.
    (!handle.is_null()).then(|| unsafe { OwnedHandle::from_raw_handle(handle) }).ok_or_else(io::Error::last_os_error)
}

/// Children inherit this. Without it, a crash or a missing DLL waits for a click.
pub fn forbid_dialogs() {
    // SAFETY: no pointers are involved.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
}

pub fn await_exit(process: &OwnedHandle) -> io::Result<()> {
    // SAFETY: the handle is open.
    match unsafe { WaitForSingleObject(process.as_raw_handle(), INFINITE) } {
        WAIT_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// A job that Windows ends when its handle is closed, which it is however we die.
#[derive(Debug)]
pub struct Job(OwnedHandle);

impl Job {
    pub fn new() -> io::Result<Job> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (pointer, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: the handle is new, and the limits are of the class and the size that are given.
        unsafe {
            let job = own(CreateJobObjectW(null(), null()))?;
            let is_set =
                SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, pointer, size) != 0;
            is_set.then_some(Job(job)).ok_or_else(io::Error::last_os_error)
        }
    }

    pub fn add(&self, process: BorrowedHandle) -> io::Result<()> {
        // SAFETY: both handles are open.
        let is_added = unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) } != 0;
        is_added.then_some(()).ok_or_else(io::Error::last_os_error)
    }

    /// The working sets of its processes.
    pub fn resident_bytes(&self) -> u64 {
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; MOST_PROCESSES],
        }
        let mut list = List { assigned: 0, listed: 0, ids: [0; MOST_PROCESSES] };
        let (pointer, size) = ((&raw mut list).cast(), size_of::<List>() as u32);
        // SAFETY: `List` is `JOBOBJECT_BASIC_PROCESS_ID_LIST` with a longer array, of the size that is given.
        unsafe {
            QueryInformationJobObject(self.0.as_raw_handle(), JobObjectBasicProcessIdList, pointer, size, null_mut())
        };
        list.ids.iter().take(list.listed as usize).filter_map(|&id| working_set(id as u32)).sum()
    }
}

fn working_set(id: u32) -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is new, and the counters are of the size that is given.
    unsafe {
        let process = own(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, 0, id)).ok()?;
        (GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) != 0)
            .then_some(counters.WorkingSetSize as u64)
    }
}

pub fn time_held_up(_id: u32) -> Duration {
    Duration::ZERO
}

/// Whether a process ends with this exception if nothing handles it. Its top bits give the severity.
pub fn is_fatal(code: i32) -> bool {
    matches!(code as u32 >> 28, 0xC | 0xE) || code == status::STATUS_BREAKPOINT
}

pub fn cause_of_death(status: ExitStatus) -> Option<Termination> {
    status.code().filter(|&code| is_fatal(code)).map(|code| Termination::Signal(format!("exception {code:#010X}")))
}

/// For a status that looks like a crash, and says nothing of the program's own code.
pub fn failure_to_run(status: ExitStatus) -> Option<io::Error> {
    let code = status.code()?;
    let reason = match code {
        status::STATUS_CONTROL_C_EXIT => return Some(io::Error::new(io::ErrorKind::Interrupted, "Ctrl-C ended it")),
        status::STATUS_DLL_NOT_FOUND => "a DLL that it needs was not found",
        status::STATUS_ENTRYPOINT_NOT_FOUND | status::STATUS_ORDINAL_NOT_FOUND => {
            "a DLL lacks a function that it needs"
        }
        status::STATUS_INVALID_IMAGE_FORMAT => "a DLL that it needs is damaged, or is for another processor",
        status::STATUS_DLL_INIT_FAILED => "a DLL that it needs could not start",
        _ => return None,
    };
    Some(io::Error::other(format!("{reason} ({code:#010X})")))
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.is_file()
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn change_marks(_metadata: &Metadata) -> [i64; 3] {
    [0; 3]
}
