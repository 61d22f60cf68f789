// DXC 1.9.2607: crash
// A method is called on a buffer that is a `static` member.
// Signature: SIGSEGV in clang::spirv::SpirvInstruction::isLValue < clang::spirv::SpirvEmitter::derefOrCreatePointerToValue < clang::spirv::SpirvEmitter::processStructuredBufferLoad
// Priority: 2
// Confirmed: its crash
struct Holder { static StructuredBuffer<uint> source; };
[numthreads(1, 1, 1)]
void main() { Holder holder; holder.source.Load(1); }
