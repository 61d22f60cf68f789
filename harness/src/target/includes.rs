//! The files that a shader includes. Compilers read only plain UTF-8, so they get decoded copies of any others.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::{self, Sources};
use tempfile::TempDir;

use super::Compilation;
use super::flags::include_folders;
use crate::system::files::folder_of;

/// The files that the shader `name` includes, as far as our preprocessor can follow it.
pub(crate) fn files_of(name: &str, text: &str, options: &Options) -> Vec<PathBuf> {
    if !text.contains("include") {
        return Vec::new();
    }
    let mut sources = Sources::new(name, text);
    // Includes are recorded even where parsing then fails.
    let _ = hlslsmith_hlsl::syntax::parse(&mut sources, options);
    sources.names().skip(1).map(Into::into).collect()
}

/// Every file that the shader at `path` may include under any definitions, with these `folders` after `-I`.
pub fn possible_includes(path: &Path, mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let text = source::read_text(path).unwrap_or_default();
    folders.extend(include_folders(&Header::parse(&text).unwrap_or_default().flags));
    let options = Options { include_dirs: folders, ..Options::default() };
    let mut files = [vec![path.to_owned()], files_of(&path.to_string_lossy(), &text, &options)].concat();
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        next += 1;
        let text = source::read_text(&file).unwrap_or_default();
        for name in pattern!(r#"#\s*include\s*["<]([^">\n]+)"#).captures_iter(&text) {
            let near = [folder_of(&file), folder_of(path), Path::new(".")];
            let places = near.into_iter().chain(options.include_dirs.iter().map(PathBuf::as_path));
            for found in places.filter_map(|folder| folder.join(name[1].replace('\\', "/")).canonicalize().ok()) {
                files.extend((found.is_file() && !files.contains(&found)).then_some(found));
            }
        }
    }
    files.split_off(1)
}

/// A temporary tree in which each include lies at its own absolute path, so that relative paths between them hold.
#[derive(Debug)]
pub(crate) struct DecodedIncludes {
    root: TempDir,
    /// Where the originals are. Beside them may lie includes that only the compiler's preprocessor reaches.
    homes: Vec<PathBuf>,
}

impl DecodedIncludes {
    /// `None` where all `files` are fit as they are.
    pub fn of(files: &[PathBuf]) -> io::Result<Option<DecodedIncludes>> {
        let read = |file: &PathBuf| {
            let bytes = fs::read(file).ok()?;
            let text = source::decode(&bytes).ok()?;
            let is_plain = str::from_utf8(&bytes).is_ok_and(|plain| plain.lines().eq(text.lines()));
            Some((std::path::absolute(file).ok()?, text, is_plain))
        };
        let texts: Vec<_> = files.iter().filter_map(read).collect();
        if texts.iter().all(|(.., is_plain)| *is_plain) {
            return Ok(None);
        }
        let mut includes =
            DecodedIncludes { root: tempfile::Builder::new().prefix("hlslsmith-").tempdir()?, homes: Vec::new() };
        for (file, text, _) in &texts {
            let (Some(home), Some(name)) = (file.parent(), file.file_name()) else { continue };
            fs::write(includes.twin_of(home)?.join(name), text)?;
            includes.homes.extend((!includes.homes.iter().any(|known| known == home)).then(|| home.into()));
        }
        Ok(Some(includes))
    }

    /// Makes each folder on the way too, since a path may lead through one and back out by `..`.
    fn twin_of(&self, folder: &Path) -> io::Result<PathBuf> {
        let mut twin = self.root.path().to_owned();
        for part in std::path::absolute(folder)?.components() {
            match part {
                Component::Normal(name) => twin.push(name),
                Component::ParentDir if twin != self.root.path() => drop(twin.pop()),
                _ => {}
            }
            fs::create_dir_all(&twin)?;
        }
        Ok(twin)
    }

    /// What takes the place of `folders` after `-I`.
    pub(super) fn search_path(&self, folders: Vec<PathBuf>) -> Vec<PathBuf> {
        let twins: Vec<PathBuf> = folders.iter().filter_map(|folder| self.twin_of(folder).ok()).collect();
        let homes: Vec<PathBuf> = self.homes.iter().filter(|home| !folders.contains(home)).cloned().collect();
        [twins, folders, homes].concat()
    }

    /// Makes `compilation` speak of the original files.
    pub fn hide_in(&self, compilation: &mut Compilation) {
        let root = self.root.path().to_string_lossy();
        compilation.command.retain(|word| !word.contains(&*root));
        compilation.output = compilation.output.replace(&*root, "");
    }
}
