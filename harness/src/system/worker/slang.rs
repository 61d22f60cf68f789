//! Slang's library, driven as `slangc` drives it. Loading its core module takes most of a run of `slangc`, and here
//! happens once. Runs only in a worker.
#![allow(unsafe_code, reason = "a C library is loaded at run time")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::path::Path;
use std::ptr::null;

use libloading::Library;

use super::{Answer, Question, Service};

type Handle = *mut c_void;
type Failure = Box<dyn std::error::Error + Send + Sync>;

/// `spSetCommandLineCompilerMode`, which has C++ linkage. It makes a request write the files that its arguments name.
const COMMAND_LINE_MODE: &[u8] = match cfg!(windows) {
    true => b"?spSetCommandLineCompilerMode@@YAXPEAUICompileRequest@slang@@@Z",
    false => b"_Z28spSetCommandLineCompilerModePN5slang15ICompileRequestE",
};

pub(super) fn load(path: &Path) -> io::Result<Service> {
    // SAFETY: this runs the library's initialisers, as starting `slangc` would.
    let library = unsafe { Library::new(path) }.map_err(io::Error::other)?;
    // SAFETY: that is the function's type in `slang-deprecated.h`, and its argument is unused.
    let session = unsafe {
        library.get::<unsafe extern "C" fn(*const c_char) -> Handle>(b"spCreateSession").map_err(io::Error::other)?(
            null(),
        )
    };
    if session.is_null() {
        return Err(io::Error::other("Slang gave no session"));
    }
    Ok(Box::new(move |question| compile(&library, session, question).map_err(io::Error::other)))
}

/// The shader and the module are files that the arguments name.
fn compile(library: &Library, session: Handle, question: &Question) -> Result<Answer, Failure> {
    let words: Vec<CString> =
        question.arguments.iter().map(|word| CString::new(word.as_str())).collect::<Result<_, _>>()?;
    let arguments: Vec<*const c_char> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the types are those of `slang-deprecated.h`. The session is never released, the arguments outlive the
    // request, and the diagnostics, which belong to the request, are copied before it is destroyed.
    unsafe {
        let create = library.get::<unsafe extern "C" fn(Handle) -> Handle>(b"spCreateCompileRequest")?;
        let as_command_line = library.get::<unsafe extern "C" fn(Handle)>(COMMAND_LINE_MODE)?;
        let parse = library.get::<unsafe extern "C" fn(Handle, *const *const c_char, c_int) -> i32>(
            b"spProcessCommandLineArguments",
        )?;
        let run = library.get::<unsafe extern "C" fn(Handle) -> i32>(b"spCompile")?;
        let said = library.get::<unsafe extern "C" fn(Handle) -> *const c_char>(b"spGetDiagnosticOutput")?;
        let destroy = library.get::<unsafe extern "C" fn(Handle)>(b"spDestroyCompileRequest")?;
        let request = create(session);
        if request.is_null() {
            return Err("Slang gave no request".into());
        }
        as_command_line(request);
        let succeeds = parse(request, arguments.as_ptr(), c_int::try_from(arguments.len())?) >= 0 && run(request) >= 0;
        let text = said(request);
        let diagnostics = if text.is_null() { String::new() } else { CStr::from_ptr(text).to_string_lossy().into() };
        destroy(request);
        Ok(Answer { output: succeeds.then(Vec::new), diagnostics })
    }
}
