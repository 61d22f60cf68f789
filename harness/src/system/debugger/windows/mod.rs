//! Our own debugger for Windows: it listens to what a program and its children say, until their first fatal exception.
#![allow(unsafe_code, reason = "the debugging interface of Windows is C")]

mod stack;

use std::collections::BTreeMap;
use std::io;
use std::process::Command;

use windows_sys::Win32::Foundation::{
    CloseHandle, DBG_CONTINUE, DBG_EXCEPTION_NOT_HANDLED, HANDLE, NTSTATUS, STATUS_BREAKPOINT,
};
use windows_sys::Win32::System::Diagnostics::Debug::*;
use windows_sys::Win32::System::Threading::INFINITE;

use super::Trace;
use crate::system::group::{Group, Start};
use crate::system::platform;
use crate::system::process::{self, Limits, without_escapes};

/// The exceptions that `throw` raises in Microsoft's C++ and in .NET. Programs catch them as a matter of course.
const THROWN: [u32; 2] = [0xE06D_7363, 0xE043_4352];
/// Bytes that are kept of the end of what a program says.
const SAID_BYTES: usize = 16 << 10;

pub(super) fn run(mut command: Command, limits: Limits) -> io::Result<Trace> {
    // The heap that a debugged program gets is slower, and fails in other ways.
    command.env("_NO_DEBUG_HEAP", "1");
    let mut session = Session::default();
    process::run_attended(command, Start::Debugged, limits, |group| session.follow(group))?;
    let said = &session.said[session.said.len().saturating_sub(SAID_BYTES)..];
    Ok(Trace { frames: session.frames.unwrap_or_default(), said: without_escapes(&String::from_utf8_lossy(said)) })
}

/// Windows closes these handles when their owners end.
struct Debuggee {
    process: HANDLE,
    threads: BTreeMap<u32, HANDLE>,
    /// It has passed the breakpoint that the loader sets.
    is_loaded: bool,
}

#[derive(Default)]
struct Session {
    debuggees: BTreeMap<u32, Debuggee>,
    said: Vec<u8>,
    frames: Option<Vec<crate::model::Frame>>,
}

impl Session {
    /// Returns once all have ended, since none can end without an answer from here.
    fn follow(&mut self, group: &Group) -> io::Result<()> {
        loop {
            let mut event = DEBUG_EVENT::default();
            // SAFETY: this thread started the debuggee, and the event is ours to fill.
            if unsafe { WaitForDebugEvent(&mut event, INFINITE) } == 0 {
                return Err(io::Error::last_os_error());
            }
            let answer = self.answer(&event);
            if self.frames.is_some() || !self.debuggees.contains_key(&group.id()) {
                group.kill();
            }
            // SAFETY: no pointers are involved. It fails only for a thread that is gone.
            unsafe { ContinueDebugEvent(event.dwProcessId, event.dwThreadId, answer) };
            if self.debuggees.is_empty() {
                return Ok(());
            }
        }
    }

    fn answer(&mut self, event: &DEBUG_EVENT) -> NTSTATUS {
        // SAFETY: each arm reads the member of the union that the event's code names. The handles of files are ours to close.
        unsafe {
            match (event.dwDebugEventCode, self.debuggees.get_mut(&event.dwProcessId)) {
                (CREATE_PROCESS_DEBUG_EVENT, _) => {
                    let CREATE_PROCESS_DEBUG_INFO { hFile, hProcess, hThread, .. } = event.u.CreateProcessInfo;
                    let threads = BTreeMap::from([(event.dwThreadId, hThread)]);
                    self.debuggees.insert(event.dwProcessId, Debuggee { process: hProcess, threads, is_loaded: false });
                    CloseHandle(hFile);
                }
                (LOAD_DLL_DEBUG_EVENT, _) => _ = CloseHandle(event.u.LoadDll.hFile),
                (EXIT_PROCESS_DEBUG_EVENT, _) => drop(self.debuggees.remove(&event.dwProcessId)),
                (CREATE_THREAD_DEBUG_EVENT, Some(it)) => {
                    _ = it.threads.insert(event.dwThreadId, event.u.CreateThread.hThread);
                }
                (OUTPUT_DEBUG_STRING_EVENT, Some(it)) => {
                    self.said.drain(..self.said.len().saturating_sub(SAID_BYTES));
                    self.said.extend(it.message(&event.u.DebugString));
                }
                (EXCEPTION_DEBUG_EVENT, Some(it)) => {
                    let (code, may_be_caught) =
                        (event.u.Exception.ExceptionRecord.ExceptionCode, event.u.Exception.dwFirstChance != 0);
                    if code == STATUS_BREAKPOINT && !std::mem::replace(&mut it.is_loaded, true) {
                        return DBG_CONTINUE;
                    }
                    let is_fatal = !may_be_caught || platform::is_fatal(code) && !THROWN.contains(&(code as u32));
                    if let Some(&thread) =
                        it.threads.get(&event.dwThreadId).filter(|_| is_fatal && self.frames.is_none())
                    {
                        self.frames = Some(stack::frames(it.process, thread));
                    }
                    return DBG_EXCEPTION_NOT_HANDLED;
                }
                _ => {}
            }
        }
        DBG_CONTINUE
    }
}

impl Debuggee {
    /// `WaitForDebugEvent` gives each in bytes, with a zero at its end.
    fn message(&self, place: &OUTPUT_DEBUG_STRING_INFO) -> Vec<u8> {
        let (mut bytes, mut read) = (vec![0u8; place.nDebugStringLength.into()], 0);
        // SAFETY: the handle is open, and no more is written than `bytes` holds.
        unsafe {
            ReadProcessMemory(
                self.process,
                place.lpDebugStringData.cast(),
                bytes.as_mut_ptr().cast(),
                bytes.len(),
                &mut read,
            )
        };
        bytes.into_iter().take(read).filter(|&byte| byte != 0).collect()
    }
}
