// glslang 16.6.0: crash
// A scalar is converted to a matrix of bools.
// Signature: SIGSEGV in spv::Builder::createMatrixConstructor < TGlslangToSpvTraverser::visitAggregate < glslang::TIntermAggregate::traverse
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  bool2x2 v = b[0];
}
