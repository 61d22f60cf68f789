// Clang 23.1.3: crash
// A function that is not inlined uses a resource.
// Signature: crash in pass 'InstructionSelect', at llvm::foldImm < SPIRVInstructionSelector::loadHandleBeforePosition < SPIRVInstructionSelector::selectStore
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
void f() { b[0] = 0; }
[numthreads(1, 1, 1)]
void main() {}
