//! What no compiler at hand emits on request, written as assembly.

use hlslsmith_spirv::{Dispatch, Environment, ExecutionError, Options, Rule, TrapKind, execute, validate};
use hlslsmith_testing::needs;

use crate::samples::{buffer, words};
use crate::tools;

/// A module whose `main` runs `body` and stores `%result` in the first word of its buffer.
fn module(declarations: &str, body: &str) -> Vec<u8> {
    tools::assemble(&format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %sink
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        OpMemberDecorate %block 1 NonWritable
        OpDecorate %sink DescriptorSet 0
        OpDecorate %sink Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %int = OpTypeInt 32 1
        %0 = OpConstant %int 0
        %1 = OpConstant %int 1
        %3 = OpConstant %int 3
        %minus7 = OpConstant %int -7
        %undefined = OpUndef %int
        %block = OpTypeStruct %int %int
        %block_ptr = OpTypePointer StorageBuffer %block
        %word_ptr = OpTypePointer StorageBuffer %int
        %local_ptr = OpTypePointer Function %int
        %sink = OpVariable %block_ptr StorageBuffer
        %main_type = OpTypeFunction %void
        {declarations}
        %main = OpFunction %void None %main_type
        %entry = OpLabel
        {body}
        %first = OpAccessChain %word_ptr %sink %0
        OpStore %first %result
        OpReturn
        OpFunctionEnd"#
    ))
}

/// The result of a valid module is `Ok(None)` if it is undefined.
#[track_caller]
fn assert_result(expected: Result<Option<i32>, TrapKind>, declarations: &str, body: &str) {
    let module = module(declarations, body);
    assert_eq!(validate(&module, &Environment::default()), Ok(()));
    let found = match execute(
        &module,
        &Dispatch { resources: vec![buffer(0, &[0, 0])], ..Dispatch::default() },
        &Options::default(),
    ) {
        Ok(outcome) => Ok((outcome.resources[0].undefined == [0; 8]).then(|| words(&outcome.resources[0])[0] as i32)),
        Err(ExecutionError::Trap(trap)) => Err(trap.kind),
        Err(other) => panic!("{other}"),
    };
    assert_eq!(found, expected);
}

#[track_caller]
fn assert_breaks(rule: Rule, opcode: &str, declarations: &str, body: &str) {
    let module = module(declarations, body);
    let violation = validate(&module, &Environment::default()).unwrap_err();
    assert_eq!((violation.rule, violation.opcode()), (rule, opcode), "{violation}");
}

#[needs("spirv-as")]
fn a_struct_that_holds_a_device_pointer_has_no_null() {
    let source = r#"OpCapability Shader
        OpCapability PhysicalStorageBufferAddresses
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %int = OpTypeInt 32 1
        %address = OpTypePointer PhysicalStorageBuffer %int
        %holder = OpTypeStruct %int %address
        %null = OpConstantNull %holder
        %main_type = OpTypeFunction %void
        %main = OpFunction %void None %main_type
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let module = tools::assemble(source);
    let violation = validate(&module, &Environment::default()).unwrap_err();
    assert_eq!((violation.rule, violation.opcode()), (Rule::Constant, "OpConstantNull"), "{violation}");
}

#[needs("spirv-as")]
fn remainders_take_the_sign_that_the_specification_says() {
    assert_result(Ok(Some(-1)), "", "%result = OpSRem %int %minus7 %3");
    assert_result(Ok(Some(2)), "", "%result = OpSMod %int %minus7 %3");
    assert_result(Ok(Some(-4)), "", "%result = OpSMod %int %3 %minus7");
    assert_result(Ok(None), "", "%result = OpSRem %int %3 %0");
}

#[needs("spirv-as")]
fn a_bit_field_in_an_undefined_word_is_defined() {
    let inserted = "%word = OpBitFieldInsert %int %undefined %minus7 %1 %3\n";
    assert_result(Ok(Some(1)), "", &format!("{inserted} %result = OpBitFieldSExtract %int %word %1 %3"));
    assert_result(Ok(None), "", &format!("{inserted} %result = OpBitFieldSExtract %int %word %0 %3"));
}

#[needs("spirv-as")]
fn phis_take_their_values_at_once() {
    let swap = "OpBranch %loop
        %loop = OpLabel
        %a = OpPhi %int %1 %entry %result %loop
        %result = OpPhi %int %3 %entry %a %loop
        %round = OpPhi %int %0 %entry %next %loop
        %next = OpIAdd %int %round %1
        %again = OpSLessThan %bool %round %3
        OpLoopMerge %done %loop None
        OpBranchConditional %again %loop %done
        %done = OpLabel";
    assert_result(Ok(Some(1)), "", swap);
}

#[needs("spirv-as")]
fn a_chain_out_of_bounds_traps_only_when_it_is_used() {
    let types = "%array = OpTypeArray %int %3\n%array_ptr = OpTypePointer Function %array";
    let chain = "%local = OpVariable %array_ptr Function\n%past = OpAccessChain %local_ptr %local %3\n";
    assert_result(Ok(Some(3)), types, &format!("{chain} %result = OpCopyObject %int %3"));
    assert_result(Err(TrapKind::OutOfBounds), types, &format!("{chain} %result = OpLoad %int %past"));
}

#[needs("spirv-as")]
fn what_the_validator_lets_pass_may_still_trap() {
    let store = "%second = OpAccessChain %word_ptr %sink %1\nOpStore %second %1\n%result = OpCopyObject %int %1";
    assert_result(Err(TrapKind::ReadOnlyStore), "", store);
    assert_result(Err(TrapKind::Unreachable), "", "OpUnreachable\n%after = OpLabel\n%result = OpCopyObject %int %1");
}

#[needs("spirv-as")]
fn the_pointer_rules_have_their_own_names() {
    let local = "%local = OpVariable %local_ptr Function\n";
    let result = "\n%result = OpCopyObject %int %1";
    assert_breaks(Rule::DuplicateType, "OpTypeInt", "%again = OpTypeInt 32 1", result);
    assert_breaks(
        Rule::LogicalPointer,
        "OpBitcast",
        "",
        &format!("{local} %cast = OpBitcast %word_ptr %local {result}"),
    );
    assert_breaks(
        Rule::AccessChain,
        "OpAccessChain",
        "",
        &format!("%moved = OpAccessChain %local_ptr %sink %0 {result}"),
    );
    assert_breaks(Rule::Atomic, "OpAtomicIAdd", "", &format!("{local} %result = OpAtomicIAdd %int %local %1 %0 %1"));
    let laid_out = format!("%copy = OpVariable %copy_ptr Function {result}");
    assert_breaks(Rule::LayoutForbidden, "OpVariable", "%copy_ptr = OpTypePointer Function %block", &laid_out);
}

#[test]
fn types_that_share_their_parts_cost_no_more_than_their_text() {
    let doubling: String = (1..200).map(|level| format!("%t{level} = OpTypeStruct %t{0} %t{0}\n", level - 1)).collect();
    let types = format!("%t0 = OpTypeStruct %int\n{doubling}%huge_ptr = OpTypePointer Function %t199");
    let module = module(&types, "%huge = OpVariable %huge_ptr Function\n%result = OpCopyObject %int %1");
    assert_eq!(validate(&module, &Environment::default()), Ok(()));
    assert!(matches!(execute(&module, &Dispatch::default(), &Options::default()), Err(ExecutionError::Limit(_))));
}

#[needs("spirv-as")]
fn nesting_past_the_limit_is_refused_by_name() {
    let nested: String = (1..5000).map(|level| format!("%t{level} = OpTypeArray %t{} %1\n", level - 1)).collect();
    assert_breaks(
        Rule::Limit,
        "OpTypeArray",
        &format!("%t0 = OpTypeStruct %int\n{nested}"),
        "%result = OpCopyObject %int %1",
    );
}
