//! The program under test is this test binary, which crashes on request.

use std::hint::black_box;
use std::time::Duration;

use super::*;

const SWITCH: &str = "HLSLSMITH_TEST_CRASH";
const LIMITS: Limits = Limits { time: Duration::from_secs(120), memory: u64::MAX };

#[inline(never)]
fn inner() {
    if black_box(true) {
        std::process::abort();
    }
}

#[inline(never)]
fn outer() {
    inner();
    black_box(());
}

/// Runs the test below again, where it crashes on a thread other than the first.
fn crashing(mut command: Command) -> Command {
    command.args([
        "--exact",
        "system::debugger::tests::a_crash_gives_its_frames_also_through_a_wrapper",
        "--test-threads=2",
    ]);
    command.env(SWITCH, "1");
    command
}

fn top_frames(frames: io::Result<Vec<Frame>>) -> Vec<String> {
    // An older gdb garbles the names in Rust's standard library.
    frames
        .unwrap()
        .into_iter()
        .map(|frame| frame.function)
        .skip_while(|name| name == "std")
        .take(2)
        .map(|name| name.rsplit("::").next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_crash_gives_its_frames_also_through_a_wrapper() {
    if std::env::var_os(SWITCH).is_some() {
        outer();
    }
    let program = std::env::current_exe().unwrap();
    assert_eq!(top_frames(own::run(crashing(Command::new(&program)), LIMITS)), ["inner", "outer"]);

    let mut wrapper = Command::new("/bin/sh");
    wrapper.args(["-c", r#"/bin/true; "$0" "$@"; exit 3"#]).arg(&program);
    assert_eq!(top_frames(own::run(crashing(wrapper), LIMITS)), ["inner", "outer"]);
}

#[test]
fn a_watched_run_gives_the_frames_and_ends_as_it_would_have() {
    let mut wrapper = Command::new("/bin/sh");
    let script = r#"until grep -q 'TracerPid:.[1-9]' /proc/$$/status; do :; done; "$0" "$@"; echo after $?; exit 3"#;
    wrapper.args(["-c", script]).arg(std::env::current_exe().unwrap());
    let (finished, frames) = run_watched(crashing(wrapper), LIMITS).unwrap();
    assert_eq!(top_frames(Ok(frames)), ["inner", "outer"]);
    assert!(finished.exit == process::Exit::Code(3) && finished.output().contains("after 134"), "{finished:?}");
}

#[test]
fn a_copy_that_crashes_is_described_and_one_that_ends_is_not() {
    // In a process of its own, or the copy would hold the files of other tests open.
    if std::env::var_os(SWITCH).is_none() {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        alone.arg("a_copy_that_crashes_is_described").env(SWITCH, "1");
        let output = process::run(alone, LIMITS).unwrap().output();
        return assert!(output.contains("1 passed"), "{output}");
    }
    let crashes = || {
        // Time for the tracer to take hold.
        std::thread::sleep(Duration::from_secs(1));
        outer();
        Ok(())
    };
    let Death { termination, frames } = run_forked(crashes).unwrap().unwrap();
    assert_eq!(termination, Termination::Signal("SIGABRT".into()));
    assert_eq!(top_frames(Ok(frames)), ["inner", "outer"]);
    assert_eq!(run_forked(|| Err(io::ErrorKind::Other.into())).unwrap(), None);
}

#[hlslsmith_testing::needs("gdb")]
fn gdb_gives_the_same_frames() {
    let (program, scratch) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    let output =
        process::run(crashing(installed::command(&program, scratch.path()).unwrap()), LIMITS).unwrap().output();
    assert_eq!(top_frames(Ok(crate::system::backtrace::read(&output))), ["inner", "outer"]);
}

#[test]
fn a_program_that_does_not_crash_runs_to_its_end_or_its_limit() {
    let folder = tempfile::tempdir().unwrap();
    let leaves_mark = |script: &str, time| {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).current_dir(&folder);
        assert_eq!(own::run(command, Limits { time, ..LIMITS }).unwrap(), []);
        std::fs::remove_file(folder.path().join("mark")).is_ok()
    };
    assert!(leaves_mark("trap ': > mark; exit' USR1; kill -USR1 $$", LIMITS.time));
    assert!(leaves_mark("sleep 1000 & : > mark", LIMITS.time));
    assert!(!leaves_mark("sleep 1000; : > mark", Duration::from_millis(50)));
}
