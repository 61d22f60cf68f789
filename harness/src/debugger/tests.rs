//! The program under test is this test binary, which crashes on request.

use std::hint::black_box;
use std::time::Duration;

use super::*;
use crate::process::Exit;
use crate::signature;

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
    command.args(["--exact", "debugger::tests::a_crash_gives_the_same_frames_by_each_route", "--test-threads=2"]);
    command.env(SWITCH, "1");
    command
}

fn top_frames(finished: io::Result<Finished>) -> Vec<String> {
    let frames = signature::frames(&finished.unwrap().output());
    // An older gdb garbles the names in Rust's standard library.
    frames
        .iter()
        .skip_while(|name| *name == "std")
        .take(2)
        .map(|name| name.rsplit("::").next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_crash_gives_the_same_frames_by_each_route() {
    if std::env::var_os(SWITCH).is_some() {
        outer();
    }
    let (program, scratch) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    assert_eq!(top_frames(own::run(crashing(Command::new(&program)), LIMITS)), ["inner", "outer"]);

    let mut wrapper = Command::new("/bin/sh");
    wrapper.args(["-c", r#"/bin/true; "$0" "$@"; exit 3"#]).arg(&program);
    assert_eq!(top_frames(own::run(crashing(wrapper), LIMITS)), ["inner", "outer"]);

    match installed::command(&program, scratch.path()) {
        Ok(gdb) => assert_eq!(top_frames(process::run(&mut crashing(gdb), LIMITS)), ["inner", "outer"]),
        Err(_) => assert!(std::env::var_os("CI").is_none(), "gdb is missing"),
    }
}

#[test]
fn a_program_that_does_not_crash_ends_as_it_would_untraced() {
    let traced = |script: &str, time| {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        let finished = own::run(command, Limits { time, ..LIMITS }).unwrap();
        assert_eq!(signature::frames(&finished.output()), [""; 0]);
        finished.exit
    };
    assert_eq!(traced("trap 'exit 4' USR1; kill -USR1 $$; exit 5", LIMITS.time), Exit::Code(4));
    assert_eq!(traced("sleep 100 & exit 6", LIMITS.time), Exit::Code(6));
    assert_eq!(traced("sleep 100", Duration::from_millis(50)), Exit::TimedOut);
}
