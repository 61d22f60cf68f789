//! The validator in SPIRV-Tools' library, through `libspirv.h`. Runs only in a worker.
#![allow(unsafe_code, reason = "a C library is loaded at run time")]

use std::ffi::{CString, c_char, c_int, c_void};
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

pub(super) fn load(path: &Path) -> io::Result<Service> {
    // SAFETY: this runs the library's initialisers, as starting `spirv-val` would.
    let library = unsafe { Library::new(path) }.map_err(io::Error::other)?;
    Ok(Box::new(move |question| validate(&library, question).map_err(io::Error::other)))
}

/// Says only whether the module is valid. The words for a refusal come from `spirv-val` itself.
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
    // once after its last use, and the place for a diagnostic may be null.
    let status = unsafe {
        let parse = library.get::<unsafe extern "C" fn(*const c_char, &mut c_int) -> bool>(b"spvParseTargetEnv")?;
        let new_context = library.get::<unsafe extern "C" fn(c_int) -> Handle>(b"spvContextCreate")?;
        let new_options = library.get::<unsafe extern "C" fn() -> Handle>(b"spvValidatorOptionsCreate")?;
        let set_layout = library.get::<unsafe extern "C" fn(Handle, bool)>(setter.as_bytes())?;
        let run =
            library.get::<unsafe extern "C" fn(Handle, Handle, &Binary, Handle) -> c_int>(b"spvValidateWithOptions")?;
        let drop_options = library.get::<unsafe extern "C" fn(Handle)>(b"spvValidatorOptionsDestroy")?;
        let drop_context = library.get::<unsafe extern "C" fn(Handle)>(b"spvContextDestroy")?;
        let mut environment = 0;
        if !parse(version.as_ptr(), &mut environment) {
            return Err("the library does not know this version of Vulkan".into());
        }
        let (context, options) = (new_context(environment), new_options());
        set_layout(options, true);
        let status = run(context, options, &binary, null_mut());
        drop_options(options);
        drop_context(context);
        status
    };
    Ok(Answer { output: (status == 0).then(Vec::new), diagnostics: String::new() })
}
