//! Compilers' output, read with the phrases of all descriptors.

use super::read_output;
use crate::diagnose::{Output, generalised, instruction_index};
use crate::model::{Crash, Frame, Termination};

fn read(printed: &str) -> Output<'_> {
    read_output(printed, "")
}

fn frames(printed: &str) -> Vec<Frame> {
    read(printed).frames()
}

fn crash(printed: &str) -> String {
    read(printed).crash(&Termination::Status(1), &frames(printed)).to_string()
}

fn silent(stack: &[Frame]) -> Crash {
    read("").crash(&Termination::Signal("SIGSEGV".into()), stack)
}

#[test]
fn assertions_are_understood_as_each_platform_prints_them() {
    let forms = [
        "dxc: /home/a/lib/Emit.cpp:812: bool ns::Emitter::store(int): Assertion `depth < 4' failed.",
        "dxc: /srv/b/Emit.cpp:9: bool ns::Emitter::store(int): Assertion `depth <\n   4' failed.",
        "Assertion failed: (depth < 4), function ns::Emitter::store, file Emit.cpp, line 3.",
        "Error: assert(depth < 4)\nFile:\n/home/a/Emit.cpp(77)\nFunc:\tns::Emitter::store\n",
    ];
    for form in forms {
        assert!(read(form).reports_crash(), "{form}");
        assert_eq!(crash(form), "assertion `depth < 4` in ns::Emitter::store");
    }
    assert_ne!(crash(&forms[0].replace("depth", "width")), crash(forms[0]));
    let unreachable = "bad kind 7\nUNREACHABLE executed at /a/b/Lower.cpp:12!";
    assert_eq!(crash(unreachable), "unreachable `bad kind N` in Lower.cpp");
}

#[test]
fn a_sanitizer_report_is_its_kind_and_its_first_stack() {
    let report = "==4242==ERROR: AddressSanitizer: heap-use-after-free on address 0x6020 at pc 0x55 bp 0x7f sp 0x7e
READ of size 8 at 0x6020 thread T0
    #0 0x55d1 in __asan_memcpy (/opt/dxc+0x1)
    #1 0x55d2 in llvm::Use::get<llvm::Value, 2>(int) const /src/Use.h:40:3
    #2 0x55d3 in (anonymous namespace)::fold(Node*) /src/Fold.cpp:7:1
freed by thread T0 here:
    #0 0x55d4 in erase() /src/List.cpp:9:1";
    assert!(read(report).has_sanitizer_report());
    assert_eq!(crash(report), "AddressSanitizer: heap-use-after-free in llvm::Use::get < fold");
    let overflow = "/src/lib/Size.cpp:31:9: runtime error: shift exponent 40 is too large for 32-bit type 'int'";
    assert_eq!(
        crash(overflow),
        "UndefinedBehaviorSanitizer: shift exponent N is too large for N-bit type '_' in Size.cpp"
    );
}

#[test]
fn a_silent_crash_is_its_top_frames_or_else_vague() {
    let gdb = "#0  __libc_vfork () at vfork.S:41
Thread 3.1 \"cc\" received signal SIGSEGV, Segmentation fault.
#0  0x00007ffff76f500f in __memmove_avx () from /lib/libc.so.6
#1  spv::Builder::chain() [clone .part.0] (this=...) at b.cpp:3
#2  0x0000000000000008 in ?? ()
#3  0x00007ffff770b0bc in emit (n=...) at /src/e.c:9";
    assert_eq!(frames(gdb), ["spv::Builder::chain", "emit"].map(Frame::new));
    let lldb = "  * frame #0: 0x0001 cc`spv::Builder::chain(this=0x0) at b.cpp:3:1\n    frame #1: 0x0002 cc`emit + 24";
    assert_eq!(frames(lldb), frames(gdb));
    assert!(!silent(&frames(gdb)).is_vague());
    assert!(silent(&[]).is_vague());
    assert!(frames("#0  0x01 in kill () from /lib/libc.so.6\n#1  0x02 in os_kill ()").is_empty());
}

#[test]
fn a_runaway_recursion_has_one_signature_wherever_it_stops() {
    let stack = |first: usize| {
        Vec::from_iter(["visit", "lower"].iter().cycle().skip(first).take(40).map(|&name| Frame::new(name)))
    };
    assert_eq!(silent(&stack(0)), silent(&stack(1)));
}

#[test]
fn internal_errors_lose_their_operands() {
    let select = |operands: &str| crash(&format!("fatal error: error in backend: cannot select: {operands}"));
    assert_eq!(
        select("G_MEMCPY %3:pid(p0), %4 (in function: _Z1f)"),
        select("G_MEMCPY %9:pid(p12) (in function: main)")
    );
    let slang =
        "error[E99997]: Slang compilation aborted due to an exception of N5Slang13InternalErrorE unexpected: a flavor";
    assert_eq!(crash(slang), "unexpected: a flavor");
    assert_eq!(select("%5:id(s32) = nnan ninf G_FADD %3"), select("%6:id(s32) = G_FADD %4"));
    assert_ne!(select("G_MEMCPY %3"), select("%5:id(s32) = G_LOAD %3"));
    assert!(read("Internal Compiler error: access violation. Attempted to read from address 0x18").reports_crash());
}

#[test]
fn words_in_the_shader_are_no_crash() {
    assert!(
        !read("case.hlsl:3:9: error: expected ';'\n  int x // internal error: assert failed\n       ^").reports_crash()
    );
}

#[test]
fn a_refusal_loses_names_numbers_and_places() {
    let of = |output: &str, shader: &str| read_output(output, shader).refusal().pattern;
    let expected = "no member '_' in _ at depth N";
    assert_eq!(of("case.hlsl:3:9: error: no member 'a' in v12 at depth 4", "int v12;"), expected);
    assert_eq!(of("warning: hm\nERROR: case.hlsl:77: no member 'b' in float3 at depth 2", ""), expected);
    assert_eq!(of("case.hlsl(8): error 30027: no member \"c\" in myValue at depth 0x10", "myValue"), expected);
    assert_eq!(of("error[E30027]: no member `d` in S0 at depth 1\n --> case.hlsl:5:2", "struct S0"), expected);
}

#[test]
fn only_errors_and_their_notes_give_lines() {
    let output = "case.hlsl:2:1: warning: a\ncase.hlsl:3:1: note: b\ncase.hlsl:4:1: error: c\nother.h:9:1: note: d\n\
                  case.hlsl:5:1: note: e\nwarning[E1]: f\n --> case.hlsl:6:1\nerror[E2]: g\n --> case.hlsl:7:1";
    assert_eq!(read(output).refusal().lines, [4, 5, 7]);
}

#[test]
fn a_validators_message_is_the_same_from_spirv_val_and_from_a_compiler() {
    let own = "error: line 31: Pointer <id> '12[%a]' is not a logical pointer.\n  OpStore %a %b";
    let quoted =
        "fatal error: generated SPIR-V is invalid: Pointer <id> '7[%x]' is not a logical pointer.\n  OpStore %x %9";
    assert_eq!(read(own).validator_message(), "Pointer '_' is not a logical pointer.: OpStore");
    assert_eq!(read(quoted).validator_message(), read(own).validator_message());
    assert_eq!(instruction_index(own), Some(30));
}

#[test]
fn a_refusal_loses_the_types_that_it_spells_out() {
    assert_eq!(generalised("no match for 'Buffer' [with T = ns::S<int[2], 2>]", ""), "no match for '_'");
    assert_eq!(generalised("cannot add 'uint2' (vector of 2 'unsigned int' values)", ""), "cannot add '_'");
}

#[test]
fn two_assertions_that_read_alike_are_two_crashes() {
    let at = |line: u32| {
        let printed = format!("cc: /src/Lower.cpp:{line}: void lower(): Assertion `ok' failed.");
        read(&printed).crash(&Termination::Status(1), &[])
    };
    assert_eq!((at(7).to_string(), at(7).site.unwrap().to_string()), (at(9).to_string(), "Lower.cpp:7".into()));
    assert_ne!(at(7), at(9));
}

#[test]
fn what_a_compiler_echoes_of_the_shader_is_not_its_own_word() {
    for words in ["No space left on device", "generated SPIR-V is invalid", "a.cpp:1: Assertion `no' failed"] {
        let (comment, directive) = (format!("int x = nope; // {words}"), format!("#error {words}"));
        for (shader, printed) in [
            (&comment, format!("case.hlsl:1:9: error: undeclared\n{comment}\n        ^")),
            (&comment, format!("case.hlsl:1:9: error: undeclared\n{comment}")),
            (&comment, format!("error[E30015]: undefined\n --> case.hlsl:1:9\n  |\n1 | {comment}\n  |         ^^^^")),
            (&directive, format!("case.hlsl:1:2: error: {words}\n{directive}\n ^")),
        ] {
            let output = read_output(&printed, shader);
            assert!(
                !(output.reports_full_disk() || output.reports_invalid_module() || output.reports_crash()),
                "{printed}"
            );
        }
    }
    assert!(read("error: unable to write 'case.spv': No space left on device").reports_full_disk());
}

#[test]
fn an_error_that_is_only_a_heading_is_told_from_others_by_what_follows() {
    let specific = |printed: &str| read(printed).refusal().specific;
    let dxil = |what: &str| specific(&format!("error: validation errors\n\nerror: {what}\nValidation failed."));
    assert_eq!(dxil("range 7 is not bound"), dxil("range 0 is not bound"));
    assert_ne!(dxil("range 7 is not bound"), dxil("reads an uninitialized value"));
    let slang = |name: &str| {
        specific(&format!("error[E30015]: undefined identifier\n1 | {name};\n  | ^ undefined identifier '{name}'."))
    };
    assert_ne!(slang("a"), slang("b"));
}

/// `logs/` holds what real compilers printed when they failed: DXC 1.8 and 1.9, Clang 23.1, Slang 2026.14, and gdb on
/// glslang 16.6 and spirv-opt 2026.4, which print nothing themselves.
#[test]
fn real_logs_give_the_failures_in_their_snapshots() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/target/logs");
    let logs = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let logs: Vec<_> = logs.filter(|path| path.extension().is_some_and(|extension| extension == "log")).collect();
    assert!(logs.len() >= 5);
    for log in logs {
        let printed = std::fs::read_to_string(&log).unwrap();
        let (output, stack) = (read(&printed), frames(&printed));
        let failure = if output.reports_invalid_module() {
            format!("invalid: {}", output.validator_message())
        } else {
            let ending =
                if output.reports_crash() { Termination::Status(1) } else { Termination::Signal("SIGSEGV".into()) };
            let crash = output.crash(&ending, &stack);
            let site = crash.site.as_ref().map_or("none".into(), ToString::to_string);
            let pass = output.running_pass().unwrap_or("none".into());
            format!("crash: {crash}\nsite: {site}\npass: {pass}\nstack: {}", Frame::chain(&stack[..stack.len().min(5)]))
        };
        insta::with_settings!({ snapshot_path => "logs", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(log.file_stem().unwrap().to_str().unwrap(), failure);
        });
    }
}

#[test]
fn an_assertion_of_dxc_reads_the_same_on_windows_and_elsewhere() {
    let crash = |printed: &str| read_output(printed, "").crash(&Termination::Status(1), &[]);
    let on_linux = |condition| crash(&format!("Error: assert({condition})\nFile:\n/src/Lower.cpp(7)\nFunc:\tlower\n"));
    let place = "\nFile:\nD:\\a b\\Lower.cpp(7)\nFunc:\tclang::Lowering::lower";
    assert_eq!(crash(&format!("Internal compiler error: LLVM Assert\nError: assert(ok){place}\n")), on_linux("ok"));
    assert_eq!(
        crash(&format!("Internal compiler error: Terminal Error 0x80000003\nError: \t!(ok){place}.\n\t\n")),
        on_linux("ok")
    );
    assert_eq!(
        crash(&format!("Internal compiler error: Terminal Error 0x80000003\nError: \t!(ok){place}.\n\tno type\n")),
        on_linux(r#"false && "no type""#)
    );
}

#[test]
fn a_dxc_without_its_back_end_or_its_library_is_unusable() {
    let advice = |printed| read_output(printed, "").unusable().unwrap_or_default();
    assert!(advice("dxc failed : SPIR-V CodeGen not available. Please recompile").contains("Windows SDK"));
    assert!(advice("dxcompiler.dll failed to load").contains("cannot start"));
    assert_eq!(advice("case.hlsl:1:1: error: unknown type name 'x'"), "");
}
