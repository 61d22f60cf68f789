//! DXC's library, through the COM interfaces of `dxcapi.h`. Runs only in a worker, whose crash costs nothing.
//!
//! Outside Windows, builds from before 2023 have two more slots in each table. They crash here, and go without workers.
#![allow(unsafe_code, reason = "a C++ library is called through its tables of methods")]

use std::ffi::c_void;
use std::io;
use std::path::Path;
use std::ptr::{NonNull, null_mut};

use super::{Answer, Question, Service};

#[repr(C)]
struct Guid(u32, u16, u16, [u8; 8]);

const COMPILER_CLASS: Guid = Guid(0x73e2_2d93, 0xe6ce, 0x47f3, [0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0]);
const COMPILER_3: Guid = Guid(0x228b_4687, 0x5a6a, 0x4730, [0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54]);
const OPERATION_RESULT: Guid = Guid(0xcedb_484a, 0xd4e9, 0x445a, [0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2]);
const UTF_8: u32 = 65001;

#[repr(C)]
struct Buffer {
    bytes: *const u8,
    size: usize,
    encoding: u32,
}

#[cfg(windows)]
type Wide = u16;
#[cfg(not(windows))]
type Wide = u32;

fn wide(text: &str) -> Vec<Wide> {
    #[cfg(windows)]
    let units = text.encode_utf16();
    #[cfg(not(windows))]
    let units = text.chars().map(Wide::from);
    units.chain([0]).collect()
}

type Raw = *mut c_void;
type Status = i32;

/// Every table starts with the three methods of `IUnknown`.
#[repr(C)]
struct Table<M> {
    query_and_add: [usize; 2],
    release: unsafe extern "system" fn(Raw) -> u32,
    methods: M,
}

#[repr(C)]
struct Compiler {
    compile: unsafe extern "system" fn(Raw, &Buffer, *const *const Wide, u32, Raw, &Guid, &mut Raw) -> Status,
}

#[repr(C)]
struct Outcome {
    status: unsafe extern "system" fn(Raw, &mut Status) -> Status,
    product: unsafe extern "system" fn(Raw, &mut Raw) -> Status,
    errors: unsafe extern "system" fn(Raw, &mut Raw) -> Status,
}

#[repr(C)]
struct Blob {
    pointer: unsafe extern "system" fn(Raw) -> *const u8,
    size: unsafe extern "system" fn(Raw) -> usize,
}

/// One reference to an object whose methods start with `M`.
struct Object<M>(NonNull<*const Table<M>>);

impl<M> Object<M> {
    /// # Safety
    /// Where `call` succeeds, it must leave null or a new reference to such an object.
    unsafe fn from(call: impl FnOnce(&mut Raw) -> Status) -> Option<Self> {
        let mut raw = null_mut();
        (call(&mut raw) >= 0).then(|| NonNull::new(raw.cast()))?.map(Object)
    }

    fn raw(&self) -> Raw {
        self.0.as_ptr().cast()
    }

    fn table(&self) -> &Table<M> {
        // SAFETY: a live object starts with a pointer to its table.
        unsafe { &**self.0.as_ptr() }
    }
}

impl<M> Drop for Object<M> {
    fn drop(&mut self) {
        // SAFETY: this gives up the one reference that we hold.
        unsafe { (self.table().release)(self.raw()) };
    }
}

impl Object<Blob> {
    fn bytes(self) -> Vec<u8> {
        let Blob { pointer, size } = self.table().methods;
        // SAFETY: a blob holds `size` bytes at `pointer` for as long as it lives.
        unsafe {
            let (pointer, size) = (pointer(self.raw()), size(self.raw()));
            if pointer.is_null() { Vec::new() } else { std::slice::from_raw_parts(pointer, size).to_vec() }
        }
    }
}

type Create = unsafe extern "system" fn(&Guid, &Guid, &mut Raw) -> Status;

pub(super) fn load(path: &Path) -> io::Result<Service> {
    // SAFETY: this runs the library's initialisers, as starting `dxc` would. It is never unloaded.
    let library = Box::leak(Box::new(unsafe { libloading::Library::new(path) }.map_err(io::Error::other)?));
    // SAFETY: that is the function's type in `dxcapi.h`.
    let create = *unsafe { library.get::<Create>(b"DxcCreateInstance") }.map_err(io::Error::other)?;
    Ok(Box::new(move |question| compile(create, question).ok_or_else(|| io::Error::other("the library failed"))))
}

/// With a new compiler object, as `dxc` has.
fn compile(create: Create, question: &Question) -> Option<Answer> {
    let words: Vec<Vec<Wide>> = question.arguments.iter().map(|argument| wide(argument)).collect();
    let arguments: Vec<*const Wide> = words.iter().map(|word| word.as_ptr()).collect();
    let source = Buffer { bytes: question.input.as_ptr(), size: question.input.len(), encoding: UTF_8 };
    // SAFETY: each object is of the interface that its call asks for or declares. The source and the arguments, which
    // end in zeros, outlive the calls, and the handler of includes may be null.
    unsafe {
        let compiler = Object::<Compiler>::from(|out| create(&COMPILER_CLASS, &COMPILER_3, out))?;
        let (compile, count) = (compiler.table().methods.compile, arguments.len() as u32);
        let outcome = Object::<Outcome>::from(|out| {
            compile(compiler.raw(), &source, arguments.as_ptr(), count, null_mut(), &OPERATION_RESULT, out)
        })?;
        let Outcome { status, product, errors } = outcome.table().methods;
        let mut code = -1;
        status(outcome.raw(), &mut code);
        let text = Object::<Blob>::from(|out| errors(outcome.raw(), out)).map(Object::bytes).unwrap_or_default();
        let output =
            if code < 0 { None } else { Some(Object::<Blob>::from(|out| product(outcome.raw(), out))?.bytes()) };
        Some(Answer { output, diagnostics: String::from_utf8_lossy(&text).trim_end_matches('\0').into() })
    }
}
