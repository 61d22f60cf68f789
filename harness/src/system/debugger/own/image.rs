//! What a backtrace needs of a program or a library: its tables for unwinding, and the names of its functions.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use cpp_demangle::DemangleOptions;
use framehop::{ExplicitModuleSectionInfo, Module};
use object::elf::{SHT_DYNSYM, SHT_SYMTAB, STT_FUNC};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader, Sym};
use object::{Endianness, Object, ObjectSection, ObjectSegment, ReadCache};

use crate::system::files::stamp;
use crate::system::lock;

type Bytes = Arc<[u8]>;

pub struct Image {
    sections: ExplicitModuleSectionInfo<Bytes>,
    /// Sorted by address.
    functions: Vec<Function>,
    /// Each ends with a zero.
    names: Vec<u8>,
}

struct Function {
    addresses: Range<u64>,
    /// Where its name starts.
    name: u32,
}

impl Image {
    /// Each build of a file is read once. `None` if it is no ELF file.
    pub fn of(path: &Path) -> Option<Arc<Image>> {
        type Known = HashMap<PathBuf, (u64, Option<Arc<Image>>)>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let (mut known, build) = (lock(&KNOWN), stamp(&[path.into()]));
        if known.get(path).is_none_or(|(read, _)| *read != build) {
            known.insert(path.into(), (build, Image::read(path).map(Arc::new)));
        }
        known[path].1.clone()
    }

    fn read(path: &Path) -> Option<Image> {
        let data = &ReadCache::new(File::open(path).ok()?);
        let file = ElfFile64::<Endianness, _>::parse(data).ok()?;
        let addresses = |name| file.section_by_name(name).map(|one| one.address()..one.address() + one.size());
        let bytes = |name| file.section_by_name(name)?.data().ok().map(Bytes::from);
        let first = file.segments().next()?;
        let sections = ExplicitModuleSectionInfo {
            base_svma: first.address().checked_sub(first.file_range().0)?,
            text_svma: addresses(".text"),
            got_svma: addresses(".got"),
            eh_frame_svma: addresses(".eh_frame"),
            eh_frame: bytes(".eh_frame"),
            eh_frame_hdr_svma: addresses(".eh_frame_hdr"),
            eh_frame_hdr: bytes(".eh_frame_hdr"),
            ..Default::default()
        };

        // A stripped file still names what it exports.
        let (endian, table) = (file.elf_header().endian().ok()?, file.elf_section_table());
        let tables = [SHT_SYMTAB, SHT_DYNSYM].into_iter().filter_map(|kind| table.symbols(endian, data, kind).ok());
        let symbols = tables.into_iter().find(|symbols| !symbols.is_empty()).unwrap_or_default();
        let names = table.section(symbols.string_section()).and_then(|names| names.data(endian, data));
        let is_function = |symbol: &&_| Sym::st_type(*symbol) == STT_FUNC && Sym::st_size(*symbol, endian) > 0;
        let functions = symbols.iter().filter(is_function).map(|symbol| Function {
            addresses: symbol.st_value(endian)..symbol.st_value(endian).saturating_add(symbol.st_size(endian)),
            name: symbol.st_name(endian),
        });
        let mut functions: Vec<Function> = functions.collect();
        functions.sort_by_key(|function| function.addresses.start);
        Some(Image { sections, functions, names: names.unwrap_or_default().to_vec() })
    }

    /// The file as it is loaded at `base`, with its code at `code`.
    pub fn module(&self, base: u64, code: Range<u64>) -> Module<Bytes> {
        Module::new(String::new(), code, base, self.sections.clone())
    }

    /// The function that lies `offset` bytes past the start of the loaded file.
    pub fn function_at(&self, offset: u64) -> Option<String> {
        let address = self.sections.base_svma.checked_add(offset)?;
        let before = &self.functions[..self.functions.partition_point(|function| function.addresses.start <= address)];
        let function = before.last().filter(|function| function.addresses.contains(&address))?;
        let name = self.names.get(function.name as usize..)?.split(|&byte| byte == 0).next()?;
        Some(demangled(&String::from_utf8_lossy(name)))
    }
}

fn demangled(name: &str) -> String {
    let of_cpp = || {
        let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?;
        symbol.demangle_with_options(&DemangleOptions::new().no_return_type()).ok()
    };
    let of_rust = || rustc_demangle::try_demangle(name).ok().map(|name| format!("{name:#}"));
    of_cpp().or_else(of_rust).unwrap_or_else(|| name.into())
}
