//! A stand-in for `dxc` and its library, which `coverage.rs` builds. Apart from the bug in `lower.rs`, it is the
//! `hlslsmith` that `GOOD_COMPILER` names.

use std::ffi::c_void;
use std::process::{Command, exit};

use lower::lower;

fn good_compiler() -> Command {
    let mut command = Command::new(std::env::var("GOOD_COMPILER").unwrap());
    command.arg("compile");
    command
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match arguments.iter().find(|argument| argument.ends_with(".hlsl")) {
        Some(input) => lower(&std::fs::read_to_string(input).unwrap()),
        None => return println!("stand-in 1.0"),
    }
    exit(good_compiler().args(arguments).status().unwrap().code().unwrap());
}

/// The compiler, a result or a blob of `dxcapi.h`. None is ever freed.
#[repr(C)]
struct Object {
    table: *const [*const (); 6],
    bytes: Vec<u8>,
    errors: Vec<u8>,
}

fn object([first, second, third]: [*const (); 3], bytes: Vec<u8>, errors: Vec<u8>) -> *mut Object {
    extern "C" fn release(_: &Object) -> u32 {
        0
    }
    let table = Box::leak(Box::new([release as _, release as _, release as _, first, second, third]));
    Box::leak(Box::new(Object { table, bytes, errors }))
}

fn blob(bytes: &[u8], out: &mut *mut Object) -> i32 {
    extern "C" fn pointer(this: &Object) -> *const u8 {
        this.bytes.as_ptr()
    }
    extern "C" fn size(this: &Object) -> usize {
        this.bytes.len()
    }
    *out = object([pointer as _, size as _, size as _], bytes.into(), Vec::new());
    0
}

extern "C" fn status(this: &Object, out: &mut i32) -> i32 {
    *out = -i32::from(this.bytes.is_empty());
    0
}

extern "C" fn product(this: &Object, out: &mut *mut Object) -> i32 {
    blob(&this.bytes, out)
}

extern "C" fn errors(this: &Object, out: &mut *mut Object) -> i32 {
    blob(&this.errors, out)
}

#[repr(C)]
struct Buffer(*const u8, usize);

extern "C" fn compile(
    _: &Object,
    buffer: &Buffer,
    arguments: *const *const u32,
    count: u32,
    _: *const c_void,
    _: *const c_void,
    out: &mut *mut Object,
) -> i32 {
    // SAFETY: `IDxcCompiler3::Compile` gets a buffer of that size, and so many strings that each end in a zero.
    let (source, words) = unsafe {
        let word = |&start: &*const u32| {
            String::from_iter((0..).map_while(|at| char::from_u32(*start.add(at)).filter(|&c| c != '\0')))
        };
        let words = std::slice::from_raw_parts(arguments, count as usize).iter().map(word);
        (std::slice::from_raw_parts(buffer.0, buffer.1), Vec::from_iter(words))
    };
    lower(&String::from_utf8_lossy(source));
    let folder = std::path::absolute(format!("worker-{}", std::process::id())).unwrap();
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(words.last().unwrap()), source).unwrap();
    let output = good_compiler().args(words).args(["-Fo", "module"]).current_dir(&folder).output().unwrap();
    let module = if output.status.success() { std::fs::read(folder.join("module")).unwrap() } else { Vec::new() };
    *out = object([status as _, product as _, errors as _], module, output.stderr);
    0
}

#[unsafe(no_mangle)]
extern "C" fn DxcCreateInstance(_: *const c_void, _: *const c_void, out: &mut *mut Object) -> i32 {
    *out = object([compile as _; 3], Vec::new(), Vec::new());
    0
}
