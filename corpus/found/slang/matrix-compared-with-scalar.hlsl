// Slang 2026.14.1: crash
// A matrix is compared with a scalar.
// Signature: assert failure: slang-ir-legalize-matrix-types.cpp(N): matrixTypeA && matrixTypeB && '_'
// Priority: 2
// Confirmed: its crash
// Like: https://github.com/shader-slang/slang/pull/11668
static float2x3 e = 0;
[numthreads(1, 1, 1)]
void main() { e = (float2x3)0 > 0; }
