//! What the outside compilers share: running a program on a scratch copy of the shader, and reading how it ended.

use std::fs;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Compilation, Ending, Job, read_output, shortcut};
use crate::model::{Artifact, Edges, Frame, Hang, SHADER, Termination};
use crate::system::debugger::{self, Trace};
use crate::system::platform;
use crate::system::process::{self, Exit, Finished, Limits};
use crate::system::tools::Tool;
use crate::system::worker::{Answer, Crashed, Question, Workers};

/// More than any real module; a larger one is cut off, and so invalid.
const MODULE_BYTES: u64 = 256 << 20;
/// In an argument, stands for the scratch folder and a separator.
pub(super) const SCRATCH: &str = "\0";

/// The program of an outside compiler.
pub struct Executable {
    /// The target's name.
    pub(super) name: String,
    pub(crate) path: PathBuf,
    /// Further files that belong to the build.
    pub(super) parts: Vec<PathBuf>,
    /// The program's name in reports.
    shown: String,
    tool: Option<Tool>,
    /// Where it runs; here, if `None`.
    folder: Option<PathBuf>,
    pub(super) artifact: Artifact,
    watch: Watch,
}

/// A program that has needed a debugger once is traced in each run, so that its further crashes need no second one.
#[derive(Default)]
struct Watch {
    is_wanted: AtomicBool,
    /// It has complained of the tracer, as one does that traces itself.
    is_resented: AtomicBool,
}

impl Watch {
    fn run(&self, command: impl Fn() -> Command, limits: Limits) -> io::Result<(Finished, Vec<Frame>)> {
        if self.is_wanted.load(Relaxed) && !self.is_resented.load(Relaxed) {
            let (finished, frames) = debugger::run_watched(command(), limits)?;
            if finished.succeeded() || !finished.output().contains("ptrace") {
                return Ok((finished, frames));
            }
            self.is_resented.store(true, Relaxed);
        }
        Ok((process::run(command(), limits)?, Vec::new()))
    }
}

/// An argument that names this file in the scratch folder.
pub(super) fn scratch(file: &str) -> String {
    format!("{SCRATCH}{file}")
}

/// A program by its path, or by its name on `PATH`, as seen from `folder`.
fn locate(program: &Path, folder: &Path) -> Result<PathBuf, String> {
    let found = which::which_in(program, std::env::var_os("PATH"), folder).ok();
    found.or_else(|| which::which(folder.join(program)).ok()).ok_or_else(|| {
        let exists = folder.join(program).exists();
        format!("`{}` {}", program.display(), if exists { "is not a program that can be run" } else { "was not found" })
    })
}

fn here() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}

impl Executable {
    /// `path` may also be the folder of a build or an installation.
    pub(super) fn of_tool(name: &str, tool: Tool, path: Option<&Path>) -> Result<Self, String> {
        let path = match path {
            None => tool.find().ok_or_else(|| format!("{} was not found: {}", tool.program(), tool.advice()))?,
            Some(folder) if folder.is_dir() => locate(&folder.join("bin").join(tool.program()), &here())
                .or_else(|_| locate(&folder.join(tool.program()), &here()))?,
            Some(path) => locate(path, &here())?,
        };
        Ok(Executable {
            name: name.into(),
            path,
            parts: Vec::new(),
            shown: tool.program().into(),
            tool: Some(tool),
            folder: None,
            artifact: Artifact::SpirV,
            watch: Watch::default(),
        })
    }

    pub(super) fn of_command(
        name: &str,
        program: &str,
        tool: Option<Tool>,
        folder: Option<&Path>,
    ) -> Result<Self, String> {
        let installed = || Tool::ALL.into_iter().find(|tool| tool.program() == program)?.find();
        let path = locate(Path::new(program), &folder.map_or_else(here, Into::into))
            .or_else(|error| installed().ok_or(error))?;
        let shown = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Executable {
            name: name.into(),
            path,
            parts: Vec::new(),
            shown,
            tool,
            folder: folder.map(Into::into),
            artifact: Artifact::SpirV,
            watch: Watch::default(),
        })
    }

    pub(super) fn making(self, artifact: Artifact) -> Self {
        Executable { artifact, ..self }
    }

    /// One line, as the compiler prints it; empty if it prints none.
    pub(crate) fn version(&self) -> String {
        self.tool.and_then(|tool| tool.version(&self.path)).unwrap_or_default()
    }

    /// The program, the programs that it names if it is a script, and the libraries near each of them.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut programs = vec![self.path.clone()];
        programs.extend(named_by_script(&self.path));
        let prefixes = self.tool.map_or(&[][..], Tool::libraries);
        let searched = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = programs.iter().filter_map(|program| Some(program.canonicalize().ok()?.parent()?.to_owned()));
        let folders = folders.flat_map(|bin| [bin.join("../lib"), bin.join("../lib64"), bin]);
        let entries = folders.chain(std::env::split_paths(&searched)).flat_map(fs::read_dir).flatten().flatten();
        let is_library = |name: &str| {
            let is_shared = [".so", ".dylib", ".dll"].iter().any(|suffix| name.contains(suffix));
            is_shared && prefixes.iter().any(|prefix| name.trim_start_matches("lib").starts_with(prefix))
        };
        let mut libraries: Vec<PathBuf> = entries
            .filter(|entry| is_library(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.path())
            .collect();
        libraries.sort();
        programs.into_iter().chain(libraries).chain(self.parts.clone()).collect()
    }

    /// Compiles the job's shader, which `arguments` name by [`scratch`]`(`[`SHADER`]`)`, into its artifact's file.
    pub(super) fn compile(&self, job: &Job<'_>, arguments: Vec<String>) -> Compilation {
        self.run(job, arguments, &[(SHADER, job.source.as_bytes())])
    }

    /// As [`Self::compile`], with these files in the scratch folder.
    pub(super) fn run(&self, job: &Job<'_>, arguments: Vec<String>, files: &[(&str, &[u8])]) -> Compilation {
        let mut compilation = self.try_run(job, &arguments, files).unwrap_or_else(|error| {
            Compilation::new(Ending::NotRun(format!("cannot run {}: {error}", self.path.display())), "")
        });
        compilation.command = self.shown(&arguments);
        compilation
    }

    /// The command with these arguments, as a report gives it.
    pub(super) fn shown(&self, arguments: &[String]) -> Vec<String> {
        std::iter::once(self.shown.clone()).chain(arguments.iter().map(|word| word.replace(SCRATCH, ""))).collect()
    }

    /// As [`Self::compile`], by a worker that takes the same arguments.
    pub(super) fn ask(&self, workers: &Workers, job: &Job<'_>, arguments: &[String]) -> Option<Compilation> {
        let (folder, prefix) = scratch_folder(&[(SHADER, job.source.as_bytes())]).ok()?;
        let words = arguments.iter().map(|argument| argument.replace(SCRATCH, &prefix)).collect();
        let (response, edges) = shortcut::ask(workers, &Question { arguments: words, input: Vec::new() }, job)?;
        let response = match response {
            Ok(Answer { output, diagnostics }) => Ok(Answer {
                output: output.map(|_| read_module(&folder.path().join(self.artifact.file()))),
                diagnostics: diagnostics.replace(&prefix, ""),
            }),
            Err(Crashed { death, printed }) => Err(Crashed { death, printed: printed.replace(&prefix, "") }),
        };
        shortcut::compilation(response, edges, job, self.shown(arguments))
    }

    fn try_run(&self, job: &Job<'_>, arguments: &[String], files: &[(&str, &[u8])]) -> io::Result<Compilation> {
        let (folder, prefix) = scratch_folder(files)?;
        let prepare = |mut command: Command| {
            command.args(arguments.iter().map(|argument| argument.replace(SCRATCH, &prefix)));
            command.envs(job.switch.map(|name| (name, "1")));
            if let Some(folder) = &self.folder {
                command.current_dir(folder);
            }
            command
        };
        if job.debug {
            let Trace { frames, said } = debugger::run(&self.path, folder.path(), prepare, job.limits())?;
            self.watch.is_wanted.fetch_or(!frames.is_empty(), Relaxed);
            return Ok(Compilation { frames, ..Compilation::new(Ending::Refused, said) });
        }
        let command = || prepare(Command::new(&self.path));
        let (finished, edges, frames) = match job.counts_edges {
            true => debugger::run_counting(command(), job.limits())
                .map(|(finished, edges)| (finished, edges, Vec::new()))?,
            false => {
                self.watch.run(command, job.limits()).map(|(finished, frames)| (finished, Edges::default(), frames))?
            }
        };
        let output = finished.output().replace(&prefix, "");
        let ending = ending(finished.exit, &output, job, &folder.path().join(self.artifact.file()));
        Ok(Compilation { edges, frames, ..Compilation::new(ending, output) })
    }
}

/// A new folder with these files, and what the paths in it start with.
fn scratch_folder(files: &[(&str, &[u8])]) -> io::Result<(tempfile::TempDir, String)> {
    let in_temp = |error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write to {}: {error}", std::env::temp_dir().display()))
    };
    let folder = tempfile::Builder::new().prefix("hlslsmith-").tempdir().map_err(in_temp)?;
    files.iter().try_for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes)).map_err(in_temp)?;
    let prefix = format!("{}{MAIN_SEPARATOR}", std::path::absolute(folder.path())?.display());
    Ok((folder, prefix))
}

fn ending(exit: Exit, printed: &str, job: &Job<'_>, module: &Path) -> Ending {
    if exit == Exit::Code(0) && printed.is_empty() {
        return Ending::Module(read_module(module));
    }
    let output = read_output(printed, job.source);
    match exit {
        Exit::TimedOut => Ending::Hung(Hang::TimeOut),
        Exit::EndlessOutput => Ending::Hung(Hang::EndlessOutput),
        Exit::Died(Termination::MemoryCap) => Ending::Crashed(Termination::MemoryCap),
        Exit::Code(0) if !output.has_sanitizer_report() => Ending::Module(read_module(module)),
        _ if output.reports_full_disk() => Ending::NotRun(format!("the disk is full: {}", printed.trim())),
        _ if let Some(advice) = output.unusable() => Ending::NotRun(format!("{advice}: {}", printed.trim())),
        Exit::Died(termination) => Ending::Crashed(termination),
        // What a shell or the dynamic loader says of a program that it cannot start.
        Exit::Code(126 | 127) => Ending::NotRun(format!("the compiler cannot start: {}", printed.trim())),
        Exit::Code(code) if output.reports_crash() => Ending::Crashed(Termination::Status(code)),
        Exit::Code(_) if output.reports_invalid_module() => Ending::SelfInvalid(None),
        Exit::Code(_) => Ending::Refused,
    }
}

/// Empty where the compiler wrote none.
fn read_module(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    let read = path.is_file().then(|| fs::File::open(path)?.take(MODULE_BYTES).read_to_end(&mut bytes));
    if matches!(read, Some(Ok(_))) { bytes } else { Vec::new() }
}

/// The programs that a wrapper script names by an absolute path.
fn named_by_script(path: &Path) -> Vec<PathBuf> {
    let text = platform::script_text(path).unwrap_or_default();
    let words = text.split(|c: char| c.is_whitespace() || "\"'=(),;[]".contains(c)).map(Path::new);
    let is_program =
        |path: &&Path| path.is_absolute() && path.metadata().is_ok_and(|file| platform::is_executable(&file));
    words.filter(is_program).map(Into::into).collect()
}
