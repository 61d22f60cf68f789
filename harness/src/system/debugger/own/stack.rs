//! Walks the stack of a stopped thread.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{FrameAddress, Unwinder};

use super::image::Image;
use super::maps::Mapping;

/// Enough to see a runaway recursion for what it is.
const MOST_FRAMES: usize = 48;

/// The function of each frame, innermost first; `None` where there is no symbol.
pub fn symbols(thread: libc::pid_t, registers: libc::user_regs_struct) -> Vec<Option<String>> {
    let mappings = Mapping::all(thread);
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
        let image = images.entry(&code.file).or_insert_with(|| Image::of(&code.file)).clone();
        let loaded = code.base(&mappings).zip(image);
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
