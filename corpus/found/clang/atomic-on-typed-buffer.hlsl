// Clang 23.1.3: crash
// An atomic on an `RWBuffer`.
// Signature: crash in pass 'InstructionSelect', at llvm::SPIRVGlobalRegistry::getResultType < llvm::SPIRVTargetLowering::enforcePtrTypeCompatibility < llvm::SPIRVTargetLowering::finalizeLowering
// Priority: 2
// Confirmed: its crash
// Upstream: https://github.com/llvm/llvm-project/issues/221366
RWBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { InterlockedAdd(b[0], 0); }
