//! Walks the stack of a stopped thread.

use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{FrameAddress, Unwinder};

use super::image::Image;

/// Enough to see a runaway recursion for what it is.
const MOST_FRAMES: usize = 48;

/// A line of `/proc/*/maps`.
struct Mapping<'a> {
    addresses: Range<u64>,
    is_code: bool,
    offset: u64,
    file: &'a Path,
}

impl Mapping<'_> {
    fn parse(line: &str) -> Option<Mapping<'_>> {
        let [addresses, rights, offset, _, _, file] = line.splitn(6, ' ').collect::<Vec<_>>().try_into().ok()?;
        let (number, (start, end)) = (|text| u64::from_str_radix(text, 16).ok(), addresses.split_once('-')?);
        Some(Mapping {
            addresses: number(start)?..number(end)?,
            is_code: rights.contains('x'),
            offset: number(offset)?,
            file: Path::new(file.trim_start()),
        })
    }
}

/// The function of each frame, innermost first; `None` where there is no symbol.
pub fn symbols(thread: libc::pid_t, registers: libc::user_regs_struct) -> Vec<Option<String>> {
    let maps = fs::read(format!("/proc/{thread}/maps")).unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let mappings: Vec<Mapping> = maps.lines().filter_map(Mapping::parse).collect();
    let Ok(memory) = File::open(format!("/proc/{thread}/mem")) else { return Vec::new() };
    let mut read = |address| {
        let mut word = [0; 8];
        memory.read_exact_at(&mut word, address).map(|()| u64::from_le_bytes(word)).map_err(drop)
    };
    let code_at = |address| mappings.iter().find(|mapping| mapping.is_code && mapping.addresses.contains(&address));

    let (mut frame, mut stack) = (Some(FrameAddress::from_instruction_pointer(registers.rip)), registers.rsp);
    // A call through a bad pointer has left nothing but the address to return to.
    if code_at(registers.rip).is_none() {
        (frame, stack) = (read(stack).ok().and_then(FrameAddress::from_return_address), stack.wrapping_add(8));
    }
    let mut registers = UnwindRegsX86_64::new(frame.map_or(0, |frame| frame.address()), stack, registers.rbp);
    let (mut names, mut cache, mut images) = (Vec::new(), CacheX86_64::new(), HashMap::new());
    while let Some(current) = frame.filter(|_| names.len() < MOST_FRAMES) {
        let address = current.address_for_lookup();
        let Some(code) = code_at(address) else { break };
        let is_start = |mapping: &&Mapping| {
            mapping.file == code.file && mapping.offset == 0 && mapping.addresses.start <= code.addresses.start
        };
        let image = images.entry(code.file).or_insert_with(|| Image::of(code.file)).clone();
        let loaded = mappings.iter().rfind(is_start).map(|first| first.addresses.start).zip(image);
        let mut unwinder: UnwinderX86_64<_> = UnwinderX86_64::new();
        if let Some((base, image)) = &loaded {
            unwinder.add_module(image.module(*base, code.addresses.clone()));
        }
        names.push(loaded.and_then(|(base, image)| image.function_at(address - base)));
        let caller = unwinder.unwind_frame(current, &mut registers, &mut cache, &mut read);
        frame = caller.ok().flatten().and_then(FrameAddress::from_return_address);
    }
    names
}
