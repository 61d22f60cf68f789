use super::*;

fn crash(cause: &str, output: &str) -> String {
    Crash::read(cause, output, &frames(output), "").signature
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
        assert!(reports_crash(form), "{form}");
        assert_eq!(crash("SIGABRT", form), "assertion `depth < 4` in ns::Emitter::store");
    }
    assert_ne!(crash("SIGABRT", &forms[0].replace("depth", "width")), crash("SIGABRT", forms[0]));
    let unreachable = "bad kind 7\nUNREACHABLE executed at /a/b/Lower.cpp:12!";
    assert_eq!(crash("SIGABRT", unreachable), "unreachable `bad kind N` in Lower.cpp");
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
    assert!(has_sanitizer_report(report));
    assert_eq!(crash("exit status 1", report), "AddressSanitizer: heap-use-after-free in llvm::Use::get < fold");
    let overflow = "/src/lib/Size.cpp:31:9: runtime error: shift exponent 40 is too large for 32-bit type 'int'";
    assert_eq!(
        crash("exit status 0", overflow),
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
    assert_eq!(frames(gdb), ["spv::Builder::chain", "emit"]);
    let lldb = "  * frame #0: 0x0001 cc`spv::Builder::chain(this=0x0) at b.cpp:3:1\n    frame #1: 0x0002 cc`emit + 24";
    assert_eq!(frames(lldb), frames(gdb));
    assert!(!Crash::read("SIGSEGV", "", &frames(gdb), "").is_vague);
    assert!(Crash::read("SIGSEGV", "", &[], "").is_vague);
    assert!(frames("#0  0x01 in kill () from /lib/libc.so.6\n#1  0x02 in os_kill ()").is_empty());
}

#[test]
fn a_runaway_recursion_has_one_signature_wherever_it_stops() {
    let stack = |first: usize| {
        Vec::from_iter(["visit", "lower"].iter().cycle().skip(first).take(40).map(|&name| name.to_owned()))
    };
    assert_eq!(Crash::read("SIGSEGV", "", &stack(0), ""), Crash::read("SIGSEGV", "", &stack(1), ""));
}

#[test]
fn internal_errors_lose_their_operands() {
    let select =
        |operands: &str| crash("exit status 1", &format!("fatal error: error in backend: cannot select: {operands}"));
    assert_eq!(
        select("G_MEMCPY %3:pid(p0), %4 (in function: _Z1f)"),
        select("G_MEMCPY %9:pid(p12) (in function: main)")
    );
    let slang =
        "error[E99997]: Slang compilation aborted due to an exception of N5Slang13InternalErrorE unexpected: a flavor";
    assert_eq!(crash("exit status 255", slang), "unexpected: a flavor");
    assert_eq!(select("%5:id(s32) = nnan ninf G_FADD %3"), select("%6:id(s32) = G_FADD %4"));
    assert_ne!(select("G_MEMCPY %3"), select("%5:id(s32) = G_LOAD %3"));
    assert!(reports_crash("Internal Compiler error: access violation. Attempted to read from address 0x18"));
}

#[test]
fn words_in_the_shader_are_no_crash() {
    assert!(!reports_crash("case.hlsl:3:9: error: expected ';'\n  int x // internal error: assert failed\n       ^"));
}

#[test]
fn a_refusal_loses_names_numbers_and_places() {
    let of = |output: &str, shader: &str| message(first_error(output), shader);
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
    assert_eq!(error_lines(output), [4, 5, 7]);
}

#[test]
fn a_validators_message_is_the_same_from_spirv_val_and_from_a_compiler() {
    let own = "error: line 31: Pointer <id> '12[%a]' is not a logical pointer.\n  OpStore %a %b";
    let quoted =
        "fatal error: generated SPIR-V is invalid: Pointer <id> '7[%x]' is not a logical pointer.\n  OpStore %x %9";
    assert_eq!(validator_message(own), "Pointer '_' is not a logical pointer.: OpStore");
    assert_eq!(validator_message(quoted), validator_message(own));
    assert_eq!(instruction_index(own), Some(30));
}

#[test]
fn one_fault_of_a_pass_is_one_family_wherever_it_lands() {
    let family = |names: &[&str]| {
        let frames: Vec<String> = names.iter().map(|&name| name.into()).collect();
        Crash::read("SIGSEGV", "Running pass 'Select' on function", &frames, "").family
    };
    let expected = Some("SIGSEGV in pass 'Select' in SPIRVSelector::handle < SPIRVSelector::store".to_owned());
    assert_eq!(family(&["llvm::foldImm", "SPIRVSelector::handle", "SPIRVSelector::store"]), expected);
    assert_eq!(family(&["llvm::Info::def", "llvm::name", "SPIRVSelector::handle", "SPIRVSelector::store"]), expected);
    assert_ne!(family(&["llvm::foldImm", "SPIRVSelector::cast", "SPIRVSelector::store"]), expected);

    let legalize = |rest| {
        Crash::read("exit status 1", &format!("error in backend: unable to legalize instruction: {rest}"), &[], "")
    };
    let (compare, convert) = (legalize("%1:id(<6 x s1>) = G_FCMP %2"), legalize("%3:id(<12 x s32>) = G_FPTOSI %4"));
    assert_ne!(compare.signature, convert.signature);
    assert!(compare.family.is_some() && compare.family == convert.family);
    assert_eq!(legalize("%1:id(<4 x s1>) = G_FCMP %2").family, None);
}

#[test]
fn a_refusal_loses_the_types_that_it_spells_out() {
    assert_eq!(message("no match for 'Buffer' [with T = ns::S<int[2], 2>]", ""), "no match for '_'");
    assert_eq!(message("cannot add 'uint2' (vector of 2 'unsigned int' values)", ""), "cannot add '_'");
}

#[test]
fn violations_are_one_family_only_where_the_opcode_is_an_accident() {
    let family = |rule, opcode: &str| {
        let position = hlslsmith_spirv::Position { index: 0, opcode: opcode.into(), text: String::new() };
        family_of(&Violation { rule, detail: "it is wrong".into(), position: Some(position.into()) })
    };
    for (rule, one, other) in [
        (Rule::LogicalPointer, "OpVariable", "OpCompositeExtract"),
        (Rule::DuplicateType, "OpTypeInt", "OpTypeVector"),
        (Rule::LayoutAlignment, "OpTypeStruct", "OpTypeRuntimeArray"),
    ] {
        assert!(family(rule, one).is_some() && family(rule, one) == family(rule, other), "{one}");
    }
    assert_ne!(family(Rule::LayoutAlignment, "OpTypeStruct"), family(Rule::LayoutOverlap, "OpTypeStruct"));
    assert_eq!([family(Rule::LoadStore, "OpLoad"), family(Rule::LogicalPointer, "OpPhi")], [None, None]);
}
