//! Signatures, calls and returns.

use rspirv::spirv::{Op, StorageClass};

use super::sections::Function;
use super::{Checked, logical};
use crate::module::{Instruction, Module, Type};

pub(super) fn check(module: &Module, function: &Function) -> Checked {
    let header = module.at(function.instructions.start);
    let Type::Function { result, parameters } = module.ty(header.arg(1)) else {
        refuse!(header, Function, "%{} is not a function type", header.arg(1))
    };
    ensure!(header, Function, result == header.ty, "its type returns %{result}");
    let declared = (header.index..function.blocks[0].start).map(|index| module.at(index));
    let mut expected = parameters.iter();
    for parameter in declared.filter(|each| each.op == Op::FunctionParameter) {
        ensure!(
            parameter,
            Function,
            expected.next() == Some(&parameter.ty),
            "the function's type has no such parameter"
        );
    }
    let void = module.ty(result) == Type::Void;
    for terminator in function.blocks.iter().map(|block| module.at(block.end - 1)) {
        match terminator.op {
            Op::Return => ensure!(terminator, Function, void, "the function must return a value"),
            Op::ReturnValue => {
                ensure!(
                    terminator,
                    Function,
                    !void && terminator.arg_type(0) == result,
                    "the function returns %{result}"
                );
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn check_call(call: Instruction) -> Checked {
    use StorageClass::*;
    let (module, arguments) = (call.module, call.args_from(1));
    let signature = module.definition(call.arg(0)).map(|callee| module.ty(callee.arg(1)));
    let Some(Type::Function { result, parameters }) = signature else {
        refuse!(call, Function, "the callee has no function type")
    };
    ensure!(call, Function, result == call.ty, "the callee returns %{result}");
    ensure!(call, Function, arguments.len() == parameters.len(), "the callee takes {} arguments", parameters.len());
    for (&argument, &parameter) in arguments.iter().zip(parameters) {
        ensure!(call, Function, module.type_of(argument) == parameter, "%{argument} must have the type %{parameter}");
        let Some((class, _)) = module.pointer(parameter).filter(|pointer| pointer.0 != PhysicalStorageBuffer) else {
            continue;
        };
        let varies = logical::may_vary(module, class);
        let passable =
            matches!(class, UniformConstant | Function | Private | Workgroup | TileImageEXT | ShaderRecordBufferKHR);
        ensure!(call, LogicalPointer, passable || varies, "a pointer in the {class:?} class cannot be an argument");
        let whole = matches!(module.op_of(argument), Op::Variable | Op::FunctionParameter);
        ensure!(
            call,
            LogicalPointer,
            whole || varies || class == UniformConstant,
            "%{argument} is not a whole variable"
        );
    }
    Ok(())
}
