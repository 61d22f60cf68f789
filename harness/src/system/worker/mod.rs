//! Long-lived child processes that keep a tool's shared library loaded, which spares starting the tool for each case.
//!
//! A worker is this same program, started with [`SUBCOMMAND`]. Where it can, it leaves the questions to a copy of itself,
//! and makes another when that crashes. It is only ever a short cut: whenever one dies, stalls or says anything unexpected,
//! it is ended, and the caller runs the tool's own command.

mod dxcompiler;
mod message;
mod slang;
mod spirv_tools;

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use message::Reply;
pub(crate) use message::{Answer, Question};

use super::debugger::{self, Counters, Death};
use super::files::stamp;
use super::group::{Group, Start};
use super::process::{self, Limits};
use super::{lock, platform};
use crate::model::Edges;

/// The hidden subcommand that takes a library's path and calls [`serve`].
pub const SUBCOMMAND: &str = "worker";
/// Set to anything, it turns workers off.
const SWITCH: &str = "HLSLSMITH_NO_WORKERS";
/// A worker is replaced after this many questions, so that a library's leaks stay small.
const MOST_QUESTIONS: u32 = 500;
const MOST_PROCESSOR_TIME: Duration = Duration::from_secs(300);
const TICK: Duration = Duration::from_millis(100);

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Says that `program` has [`SUBCOMMAND`] and [`super::vulkan::SUBCOMMAND`]. Until then there are no workers, and
/// Vulkan counts as unavailable.
pub fn use_program(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

pub(crate) fn program() -> Option<&'static Path> {
    PROGRAM.get().map(PathBuf::as_path)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Library {
    /// Takes `dxc`'s arguments and a shader, and gives a module.
    Dxcompiler,
    /// Takes `slangc`'s arguments, and reads and writes the files that they name.
    Slang,
    /// Takes `spirv-val`'s arguments and a module.
    SpirvTools,
}

impl Library {
    /// A version may follow the name of a library's file.
    fn named(path: &Path) -> Option<Library> {
        let name = path.file_name()?.to_string_lossy();
        let stems = [
            ("dxcompiler", Self::Dxcompiler),
            ("slang-compiler", Self::Slang),
            ("SPIRV-Tools-shared", Self::SpirvTools),
        ];
        let is_named = |stem: &str| name.starts_with(&*libloading::library_filename(stem).to_string_lossy());
        stems.into_iter().find(|(stem, _)| is_named(stem)).map(|(_, library)| library)
    }

    /// The library that goes with `tool`. A script has none, since it may do anything beside calling the real tool.
    fn of(self, tool: &Path) -> Option<PathBuf> {
        let bin = tool.canonicalize().ok().filter(|tool| platform::script_text(tool).is_none())?.parent()?.to_owned();
        let searched = std::env::var_os("LD_LIBRARY_PATH").filter(|_| self != Self::SpirvTools).unwrap_or_default();
        let searched = std::env::split_paths(&searched).filter(|folder| folder.is_absolute());
        let folders = searched.chain([bin.join("../lib"), bin.join("../lib64"), bin]);
        let mut found = folders.flat_map(std::fs::read_dir).map(|entries| entries.flatten().map(|entry| entry.path()));
        found.find_map(|files| files.filter(|file| Library::named(file) == Some(self) && file.is_file()).min())
    }
}

type Service = Box<dyn Fn(&Question) -> io::Result<Answer>>;

/// The child's side: loads `library`, and answers questions until its input ends.
pub fn serve(library: &Path) -> io::Result<()> {
    let service = match Library::named(library).ok_or(io::ErrorKind::InvalidInput)? {
        Library::Dxcompiler => dxcompiler::load(library)?,
        Library::Slang => slang::load(library)?,
        Library::SpirvTools => spirv_tools::load(library)?,
    };
    let reply = |answer| Reply { process: std::process::id(), answer }.write(&mut io::stdout().lock());
    // A copy first says what became of the one before it.
    let answer_all = |death: Option<Death>| {
        death.into_iter().try_for_each(|death| reply(Err(death)))?;
        while let Ok(question) = Question::read(&mut io::stdin().lock()) {
            reply(Ok(service(&question)?))?;
        }
        Ok(())
    };
    let mut last = None;
    while let Some(death) = debugger::run_forked(|| answer_all(last.take()))? {
        last = Some(death);
    }
    Ok(())
}

/// A crash of the library, with its last words.
pub(crate) struct Crashed {
    pub death: Death,
    pub printed: String,
}

pub(crate) type Response = Result<Answer, Crashed>;

/// The workers for one library: as many as there are threads that ask at once.
pub(crate) struct Workers {
    library: PathBuf,
    idle: Mutex<Vec<Worker>>,
}

impl Workers {
    /// `None` where `tool` has no such library, or workers cannot be had.
    pub fn of(library: Library, tool: &Path) -> Option<Workers> {
        let is_allowed = program().is_some() && std::env::var_os(SWITCH).is_none_or(|value| value.is_empty());
        Some(Workers { library: library.of(tool).filter(|_| is_allowed)?, idle: Mutex::default() })
    }

    /// `None` if the worker fails in any way, or passes a limit.
    pub fn ask(&self, question: &Question, limits: Limits) -> Option<Response> {
        self.with_worker(|worker| worker.ask(question, limits))
    }

    /// The same, with the edges of the library that the question reaches.
    pub fn ask_counting(&self, question: &Question, limits: Limits) -> Option<(Response, Edges)> {
        self.with_worker(|worker| {
            worker.counters().and_then(Counters::clear);
            let answer = worker.ask(question, limits)?;
            let counters = worker.counters().filter(|_| answer.is_ok());
            Some((answer, counters.and_then(Counters::read).unwrap_or_default()))
        })
    }

    fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> Option<T>) -> Option<T> {
        let build = stamp(std::slice::from_ref(&self.library));
        let idle = lock(&self.idle).pop().filter(|worker| worker.build == build && worker.questions < MOST_QUESTIONS);
        let mut worker = idle.or_else(|| Worker::start(&self.library, build))?;
        let answer = work(&mut worker)?;
        lock(&self.idle).push(worker);
        Some(answer)
    }
}

struct Worker {
    group: Group,
    input: ChildStdin,
    replies: Receiver<Reply>,
    /// Its standard error, since the latest question.
    printed: File,
    /// The one that takes the questions, once one has been answered.
    process: Option<u32>,
    /// The stamp of the library that it loaded.
    build: u64,
    questions: u32,
    counters: Option<Counters>,
}

impl Worker {
    fn start(library: &Path, build: u64) -> Option<Worker> {
        let (mut command, printed) = (Command::new(program()?), tempfile::tempfile().ok()?);
        command
            .arg(SUBCOMMAND)
            .arg(library)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(printed.try_clone().ok()?);
        let group = Group::spawn(command, Start::Plain, MOST_PROCESSOR_TIME).ok()?;
        let (input, mut output) = group.pipes().map(|(input, output)| (input, BufReader::new(output)))?;
        let (sender, replies) = mpsc::sync_channel(1);
        let worker = Worker { group, input, replies, printed, process: None, build, questions: 0, counters: None };
        let listen = move || while Reply::read(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {};
        std::thread::Builder::new().spawn(listen).ok().map(|_| worker)
    }

    fn counters(&mut self) -> Option<&Counters> {
        if self.counters.is_none() {
            self.counters = Counters::of(self.process?);
        }
        self.counters.as_ref()
    }

    fn ask(&mut self, question: &Question, limits: Limits) -> Option<Response> {
        self.printed.set_len(0).and_then(|()| self.printed.rewind()).ok()?;
        let Reply { process, answer } = self.exchange(question, limits)?;
        if self.process.replace(process) != Some(process) {
            self.counters = None;
        }
        match answer {
            Ok(answer) => Some(Ok(answer)),
            Err(death) => Some(Err(Crashed { death, printed: process::printed_to(&self.printed).ok()? })),
        }
    }

    fn exchange(&mut self, question: &Question, limits: Limits) -> Option<Reply> {
        self.questions += 1;
        question.write(&mut self.input).ok()?;
        let start = Instant::now();
        loop {
            let is_within_limits = || {
                start.elapsed() < limits.time
                    && !process::is_interrupted()
                    && self.group.resident_bytes() <= limits.memory
            };
            match self.replies.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) if is_within_limits() => {}
                reply => return reply.ok(),
            }
        }
    }
}
