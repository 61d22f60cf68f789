// DXC 1.9.2607: crash
// An element of an array that is a `static` member is incremented.
// Signature: SIGSEGV in clang::spirv::SpirvInstruction::isRValue < clang::spirv::SpirvEmitter::doUnaryOperator < clang::spirv::SpirvEmitter::doExpr
// Priority: 2
// Confirmed: its crash
struct Tally { static uint counts[2]; };
[numthreads(1, 1, 1)]
void main() { Tally tally; ++tally.counts[1]; }
