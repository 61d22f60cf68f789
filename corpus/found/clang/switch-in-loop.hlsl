// Clang 23.1.3: crash
// A `switch` in a loop, when the exits of regions are split.
// Signature: crash in pass 'SPIRV split region exit blocks', at runOnConvergenceRegionNoRecurse < SPIRVMergeRegionExitTargetsLegacy::runOnFunction < llvm::FPPassManager::runOnFunction
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  [loop] for (int v = 0; v < 4; v++) {
    switch (v & 3) {
      case 0:
      case 1: c[0] = 0; break;
      case 2: c[0] = 0;
    }
  }
}
