//! SanitizerCoverage's inline counters, read from outside the process. That asks nothing of the program but that they are
//! in their usual section, whichever runtime it has.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSegment, ReadCache};

use super::maps::Mapping;
use crate::model::{Edges, MapId};
use crate::system::files::stamp;
use crate::system::{digest, lock};

const SECTION: &str = "__sancov_cntrs";

#[derive(Clone)]
struct Section {
    map: MapId,
    address: u64,
    length: usize,
}

impl Section {
    /// Each build of a file is read once. The address counts from where the file is loaded.
    fn of(path: &Path) -> Option<Section> {
        type Known = HashMap<PathBuf, (u64, Option<Section>)>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let (build, mut known) = (stamp(&[path.into()]), lock(&KNOWN));
        if known.get(path).is_none_or(|(read, _)| *read != build) {
            known.insert(path.into(), (build, Section::read(path)));
        }
        known[path].1.clone()
    }

    fn read(path: &Path) -> Option<Section> {
        let (data, size) = (&ReadCache::new(File::open(path).ok()?), path.metadata().ok()?.len());
        let file = ElfFile64::<Endianness, _>::parse(data).ok()?;
        let (section, first) = (file.section_by_name(SECTION)?, file.segments().next()?);
        let (sizes, build_id) = (format!("{size} {}", section.size()), file.build_id().ok().flatten());
        Some(Section {
            map: MapId(digest(&[path.file_name()?.as_encoded_bytes(), sizes.as_bytes(), build_id.unwrap_or_default()])),
            address: section.address().checked_sub(first.address().checked_sub(first.file_range().0)?)?,
            length: section.size().try_into().ok()?,
        })
    }
}

/// Those of all that one process has loaded.
pub struct Counters {
    memory: File,
    sections: Vec<Section>,
}

impl Counters {
    /// `None` if the system does not let us look.
    pub fn of(process: u32) -> Option<Counters> {
        let mappings = Mapping::all(process.try_into().ok()?);
        let loaded = |code: &Mapping| {
            let section = Section::of(&code.file)?;
            Some(Section { address: code.base(&mappings)?.checked_add(section.address)?, ..section })
        };
        let sections = mappings.iter().filter(|mapping| mapping.is_code).filter_map(loaded).collect();
        Some(Counters {
            memory: File::options().read(true).write(true).open(format!("/proc/{process}/mem")).ok()?,
            sections,
        })
    }

    pub fn read(&self) -> Option<Edges> {
        let mut edges = Edges::default();
        for Section { map, address, length } in &self.sections {
            let mut counters = vec![0; *length];
            self.memory.read_exact_at(&mut counters, *address).ok()?;
            edges.merge(&Edges::of_counters(map.clone(), &counters));
        }
        Some(edges)
    }

    pub fn clear(&self) -> Option<()> {
        self.sections.iter().try_for_each(|it| self.memory.write_all_at(&vec![0; it.length], it.address).ok())
    }
}
