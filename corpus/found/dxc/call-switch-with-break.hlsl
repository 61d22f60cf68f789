// DXC 1.9.2607: crash
// A `[call]` switch has a `break` inside an `if`.
// Signature: SIGSEGV in clang::spirv::SpirvEmitter::doBreakStmt < clang::spirv::SpirvEmitter::doStmt < clang::spirv::SpirvEmitter::doIfStmt
// Priority: 3
// Confirmed: its crash
[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) {
  [call] switch (index) {
  default:
    if (index) break;
  }
}
