// Slang 2026.14.1: crash
// `QuadReadLaneAt` of a matrix.
// Signature: SIGSEGV in Slang::SPIRVEmitContext::emitCall < Slang::SPIRVEmitContext::emitLocalInst < Slang::SPIRVEmitContext::emitFuncDefinition
// Cause: a wave intrinsic on a matrix
// Priority: 2
// Confirmed: its crash
[numthreads(1, 1, 1)]
void main() { QuadReadLaneAt((float3x3)0, 0); }
