use hlslsmith_interpreter::StopKind::{MemoryLimit, StepLimit};
use hlslsmith_interpreter::{Limits, StopKind, run_within};

use crate::{Shader, body, group, load, shader};

fn within(shader: Shader, steps: u64) -> Result<(), StopKind> {
    run_within(&load(&shader.0), Limits { steps, ..Limits::default() }).map(drop).map_err(|stop| stop.kind)
}

#[test]
fn an_endless_loop_meets_the_default_step_limit() {
    assert!(body("while (n[1]) {}").stops(StepLimit, "").to_string().starts_with("step limit"));
}

#[test]
fn steps_count_all_threads_and_the_size_of_copies() {
    let count = "for (int i = 0; i < 1000; i++) {}";
    assert_eq!(within(group(1, "", count), 100_000), Ok(()));
    assert_eq!(within(group(64, "", count), 100_000), Err(StepLimit));
    let copies = "int a[9999] = (int[9999])0, b[9999]; for (int i = 0; i < 100; i++) b = a;";
    assert_eq!(within(body(copies), 100_000), Err(StepLimit));
    shader("// hlslsmith: dispatch 65535 65535 65535", "").stops(StepLimit, "");
}

#[test]
fn only_threads_that_wait_need_memory_at_once() {
    group(64, "", "int a[500000]; a[t] = 1;").gives(&[]);
    group(64, "", "int a[500000]; GroupMemoryBarrierWithGroupSync();").stops(MemoryLimit, "");
    let many: String = (0..20).map(|index| format!("int a{index}[1000000];")).collect();
    body(&many).stops(MemoryLimit, "");
}
