// Clang 23.1.3: invalid
// A store to an array of `int1` extracts from a scalar.
// Signature: composite: OpCompositeExtract: %integer has no part N
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/llvm/llvm-project/pull/222253
RWStructuredBuffer<int1[1]> b;
[numthreads(1, 1, 1)]
void main() { b[0][0] = 0; }
