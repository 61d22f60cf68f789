// DXC 1.9.2607: crash
// `mul` of a matrix of integers that has been masked with `&`.
// Signature: SIGSEGV in clang::spirv::SpirvInstruction::isRValue < clang::spirv::SpirvEmitter::doExprEnsuringRValue < clang::spirv::SpirvEmitter::processIntrinsicMul
// Cause: `&` on a matrix
// Priority: 2
// Confirmed: its crash
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/8021
[numthreads(1, 1, 1)]
void main() { mul(0, (int3x2)0 & 0); }
