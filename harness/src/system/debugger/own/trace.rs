//! Follows a program, its threads and its children with `ptrace`.
#![allow(unsafe_code, reason = "`ptrace` and waiting for a traced thread are system calls")]

use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{c_int, c_long, c_void, pid_t, user_regs_struct};
use rustix::io::{Errno, retry_on_intr};

#[cfg(target_env = "gnu")]
type Request = libc::c_uint;
#[cfg(not(target_env = "gnu"))]
type Request = c_int;

const FATAL: [c_int; 7] =
    [libc::SIGSEGV, libc::SIGABRT, libc::SIGILL, libc::SIGTRAP, libc::SIGBUS, libc::SIGFPE, libc::SIGSYS];
const OPTIONS: c_int = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_EXITKILL;

/// What is looked at.
pub(super) enum Watch<'a> {
    /// The first thread to get a fatal signal.
    Crash(&'a mut dyn FnMut(pid_t, user_regs_struct)),
    /// Each thread as it ends, while its memory is still there.
    Exits(&'a mut dyn FnMut(pid_t)),
}

/// How the calling thread came to trace a program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hold {
    /// By [`prepare`], from its first instruction.
    Prepared,
    /// By [`seize`].
    Seized,
}

/// What the calling thread starts from now on has the same addresses each time, where that is allowed. A wild pointer then
/// leads to the same place.
pub fn fix_addresses() {
    // SAFETY: no pointers are involved.
    unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
}

/// Makes the program stop for the thread that starts it.
pub fn prepare(command: &mut Command) {
    let consent = || if tell(libc::PTRACE_TRACEME, 0, 0) { Ok(()) } else { Err(io::Error::last_os_error()) };
    // SAFETY: between `fork` and `exec` the hook only makes a system call.
    unsafe { command.pre_exec(consent) };
}

/// Starts to trace a child that is running, and says whether that worked. It misses what the child has already started,
/// but unlike [`prepare`] it leaves the fast way of spawning open.
pub fn seize(child: pid_t) -> bool {
    tell(libc::PTRACE_SEIZE, child, OPTIONS)
}

/// Lets the process `first` run to its end, which is left to be waited for. Signals take their course. The calling thread
/// must have no other children.
pub(super) fn follow(first: pid_t, hold: Hold, mut watch: Watch) -> io::Result<()> {
    let (mut has_started, mut has_crashed) = (hold == Hold::Seized, false);
    loop {
        let (thread, is_stopped) = next_event()?;
        if thread == first && !is_stopped {
            return Ok(());
        }
        let mut status = 0;
        // SAFETY: `status` is valid for writing.
        unsafe { libc::waitpid(thread, &mut status, libc::__WALL) };
        if !libc::WIFSTOPPED(status) && thread == first {
            return Err(io::Error::other("the program was killed while it was stopped"));
        } else if !libc::WIFSTOPPED(status) {
            continue;
        }
        let passed_on = match libc::WSTOPSIG(status) {
            libc::SIGTRAP if !has_started => {
                let exits = if matches!(watch, Watch::Exits(_)) { libc::PTRACE_O_TRACEEXIT } else { 0 };
                has_started = tell(libc::PTRACE_SETOPTIONS, thread, OPTIONS | exits);
                0
            }
            _ if status >> 16 == libc::PTRACE_EVENT_EXIT
                && let Watch::Exits(at_exit) = &mut watch =>
            {
                at_exit(thread);
                0
            }
            // A new thread or program is announced, or makes its first stop.
            signal if status >> 16 != 0 || signal == libc::SIGSTOP => 0,
            signal
                if FATAL.contains(&signal)
                    && !has_crashed
                    && let Watch::Crash(at_crash) = &mut watch =>
            {
                has_crashed = true;
                registers(thread).into_iter().for_each(|registers| at_crash(thread, registers));
                signal
            }
            signal => signal,
        };
        // This only fails for a thread that has been killed, whose end is the next event.
        tell(libc::PTRACE_CONT, thread, passed_on);
    }
}

/// A thread that has stopped or ended, and whether it has stopped. The event stays to be waited for.
fn next_event() -> io::Result<(pid_t, bool)> {
    const FLAGS: c_int = libc::WEXITED | libc::WNOWAIT | libc::__WALL | libc::__WNOTHREAD;
    let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
    // `rustix` does not say which thread an event is of.
    retry_on_intr(|| {
        // SAFETY: `info` is valid for writing.
        let failed = unsafe { libc::waitid(libc::P_ALL, 0, info.as_mut_ptr(), FLAGS) } != 0;
        Errno::from_io_error(&io::Error::last_os_error()).filter(|_| failed).map_or(Ok(()), Err)
    })?;
    // SAFETY: `waitid` has filled in the fields that describe a child.
    let (thread, code) = unsafe { (info.assume_init_ref().si_pid(), info.assume_init_ref().si_code) };
    Ok((thread, code == libc::CLD_TRAPPED))
}

/// Makes a request whose data is a number, and says whether it succeeded.
fn tell(request: Request, thread: pid_t, data: c_int) -> bool {
    // SAFETY: the kernel follows no pointer for such a request.
    unsafe { libc::ptrace(request, thread, std::ptr::null_mut::<c_void>(), c_long::from(data)) == 0 }
}

fn registers(thread: pid_t) -> Option<user_regs_struct> {
    let mut registers = MaybeUninit::<user_regs_struct>::uninit();
    // SAFETY: `registers` is valid for writing, and is read only if the kernel has filled it.
    unsafe {
        (libc::ptrace(libc::PTRACE_GETREGS, thread, std::ptr::null_mut::<c_void>(), registers.as_mut_ptr()) == 0)
            .then(|| registers.assume_init())
    }
}
