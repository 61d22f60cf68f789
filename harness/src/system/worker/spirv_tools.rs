//! The validator in SPIRV-Tools' library, through `libspirv.h`. Runs only in a worker.
#![allow(unsafe_code, reason = "a C library is loaded at run time")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::path::Path;
use std::ptr::null_mut;

use libloading::Library;

use super::{Answer, Question, Service};

type Handle = *mut c_void;

#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

#[repr(C)]
struct Diagnostic {
    line: usize,
    column: usize,
    /// Of the instruction.
    index: usize,
    message: *const c_char,
}

pub(super) fn load(path: &Path) -> io::Result<Service> {
    // SAFETY: this runs the library's initialisers, as starting `spirv-val` would.
    let library = unsafe { Library::new(path) }.map_err(io::Error::other)?;
    Ok(Box::new(move |question| validate(&library, question).map_err(io::Error::other)))
}

/// A refusal is worded as `spirv-val` words it.
fn validate(library: &Library, question: &Question) -> Result<Answer, Box<dyn std::error::Error + Send + Sync>> {
    let ([_, version, layout], (words, [])) = (&question.arguments[..], question.input.as_chunks()) else {
        return Ok(Answer { output: None, diagnostics: String::new() });
    };
    let setter = match layout.as_str() {
        "--scalar-block-layout" => "spvValidatorOptionsSetScalarBlockLayout",
        "--relax-block-layout" => "spvValidatorOptionsSetRelaxBlockLayout",
        other => return Err(format!("`{other}` has no counterpart here").into()),
    };
    let words: Vec<u32> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let (version, binary) = (CString::new(version.as_str())?, Binary { words: words.as_ptr(), count: words.len() });
    // SAFETY: the types are those of `libspirv.h`. The name and the words outlive the calls, each handle is destroyed
    // once after its last use, and a diagnostic is null or holds a string.
    let (status, diagnostics) = unsafe {
        let parse = library.get::<unsafe extern "C" fn(*const c_char, &mut c_int) -> bool>(b"spvParseTargetEnv")?;
        let new_context = library.get::<unsafe extern "C" fn(c_int) -> Handle>(b"spvContextCreate")?;
        let new_options = library.get::<unsafe extern "C" fn() -> Handle>(b"spvValidatorOptionsCreate")?;
        let set_layout = library.get::<unsafe extern "C" fn(Handle, bool)>(setter.as_bytes())?;
        let run = library.get::<unsafe extern "C" fn(Handle, Handle, &Binary, &mut *mut Diagnostic) -> c_int>(
            b"spvValidateWithOptions",
        )?;
        let drop_options = library.get::<unsafe extern "C" fn(Handle)>(b"spvValidatorOptionsDestroy")?;
        let drop_context = library.get::<unsafe extern "C" fn(Handle)>(b"spvContextDestroy")?;
        let drop_diagnostic = library.get::<unsafe extern "C" fn(*mut Diagnostic)>(b"spvDiagnosticDestroy")?;
        let mut environment = 0;
        if !parse(version.as_ptr(), &mut environment) {
            return Err("the library does not know this version of Vulkan".into());
        }
        let (context, options) = (new_context(environment), new_options());
        set_layout(options, true);
        let mut diagnostic = null_mut();
        let status = run(context, options, &binary, &mut diagnostic);
        let words = diagnostic.as_ref().map(|Diagnostic { index, message, .. }| {
            format!("error: line {index}: {}\n", CStr::from_ptr(*message).to_string_lossy())
        });
        drop_diagnostic(diagnostic);
        drop_options(options);
        drop_context(context);
        (status, words.unwrap_or_default())
    };
    Ok(Answer { output: (status == 0).then(Vec::new), diagnostics })
}
