//! The stack of a stopped thread, by DbgHelp.

use std::ptr::null;
use std::sync::Mutex;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Diagnostics::Debug::*;

use crate::model::Frame;
use crate::system::{backtrace, lock};

const MOST_FRAMES: usize = 48;
const NAME_UNITS: usize = 512;
/// How the names start of the modules in which a crash merely lands.
const RUNTIME: [&str; 7] = ["ntdll", "kernel32", "kernelbase", "ucrtbase", "msvcr", "msvcp", "vcruntime"];

/// DbgHelp serves one thread at a time.
static TURN: Mutex<()> = Mutex::new(());

/// The system wants this alignment, which the binding lacks.
#[derive(Default)]
#[repr(C, align(16))]
struct Registers(CONTEXT);

#[cfg(target_arch = "x86_64")]
mod machine {
    pub const KIND: u32 = 0x8664;
    pub const REGISTERS: u32 = super::CONTEXT_FULL_AMD64;

    /// The instruction, stack and frame pointers.
    pub fn pointers(registers: &super::CONTEXT) -> [u64; 3] {
        [registers.Rip, registers.Rsp, registers.Rbp]
    }
}

#[cfg(target_arch = "aarch64")]
mod machine {
    pub const KIND: u32 = 0xAA64;
    pub const REGISTERS: u32 = super::CONTEXT_FULL_ARM64;

    /// DbgHelp takes the frame pointer from the registers.
    pub fn pointers(registers: &super::CONTEXT) -> [u64; 3] {
        [registers.Pc, registers.Sp, 0]
    }
}

/// Innermost first, without the system's frames and the crash machinery.
///
/// # Safety
/// The handles are a debugger's, of a process and of one of its threads, which waits for an answer.
pub(super) unsafe fn frames(process: HANDLE, thread: HANDLE) -> Vec<Frame> {
    let _turn = lock(&TURN);
    let mut registers = Registers::default();
    registers.0.ContextFlags = machine::REGISTERS;
    // SAFETY: the caller vouches for the handles. DbgHelp is used between its start and its clean-up, and by this thread alone.
    unsafe {
        SymSetOptions(SYMOPT_DEFERRED_LOADS | SYMOPT_UNDNAME | SYMOPT_NO_PROMPTS | SYMOPT_IGNORE_NT_SYMPATH);
        if GetThreadContext(thread, &mut registers.0) == 0 || SymInitializeW(process, null(), 1) == 0 {
            return Vec::new();
        }
        let [counter, stack, base] =
            machine::pointers(&registers.0).map(|at| ADDRESS64 { Offset: at, Segment: 0, Mode: AddrModeFlat });
        let mut call = STACKFRAME64 { AddrPC: counter, AddrStack: stack, AddrFrame: base, ..Default::default() };
        let next = || {
            let (tables, bases) = (Some(SymFunctionTableAccess64 as _), Some(SymGetModuleBase64 as _));
            let is_there = StackWalk64(
                machine::KIND,
                process,
                thread,
                &mut call,
                (&raw mut registers).cast(),
                None,
                tables,
                bases,
                None,
            );
            (is_there != 0).then_some(call.AddrPC.Offset)
        };
        let addresses: Vec<u64> = std::iter::from_fn(next).take(MOST_FRAMES).collect();
        let frames = addresses.into_iter().filter_map(|address| frame(process, address)).collect();
        SymCleanup(process);
        frames
    }
}

/// Always with the module and the offset, since released compilers come without symbols.
///
/// # Safety
/// DbgHelp has been started for `process`.
unsafe fn frame(process: HANDLE, address: u64) -> Option<Frame> {
    #[repr(C)]
    struct Symbol(SYMBOL_INFOW, [u16; NAME_UNITS]);
    let mut module = IMAGEHLP_MODULEW64 { SizeOfStruct: size_of::<IMAGEHLP_MODULEW64>() as u32, ..Default::default() };
    let header = SYMBOL_INFOW {
        SizeOfStruct: size_of::<SYMBOL_INFOW>() as u32,
        MaxNameLen: NAME_UNITS as u32,
        ..Default::default()
    };
    let mut symbol = Symbol(header, [0; NAME_UNITS]);
    // SAFETY: both records state their sizes, and the name, which starts at the end of its header, has room after it.
    let name = unsafe {
        let is_named = SymFromAddrW(process, address, &mut 0, (&raw mut symbol).cast()) != 0;
        (SymGetModuleInfoW64(process, address, &mut module) != 0).then_some(())?;
        let start = (&raw const symbol).byte_add(std::mem::offset_of!(SYMBOL_INFOW, Name)).cast::<u16>();
        // The nearest export is seldom the function itself.
        let is_exact = is_named && module.SymType != SymExport && symbol.0.Flags & SYMFLAG_EXPORT == 0;
        is_exact.then(|| backtrace::function_name(&text(std::slice::from_raw_parts(start, NAME_UNITS))))
    };
    let (file, offset) = (text(&module.ModuleName).to_lowercase(), address - module.BaseOfImage);
    match name.filter(|name| !name.is_empty()) {
        _ if RUNTIME.iter().any(|start| file.starts_with(start)) => None,
        Some(name) if backtrace::is_machinery(&name) => None,
        Some(name) => Some(Frame::new(format!("{name} ({file}+{offset:#x})"))),
        None => Some(Frame::new(format!("{file}+{offset:#x}"))),
    }
}

fn text(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
}
