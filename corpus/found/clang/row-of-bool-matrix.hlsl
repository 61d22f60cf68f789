// Clang 23.1.3: invalid
// A row of a matrix of bools gives an ill-typed `OpCompositeInsert`.
// Signature: composite: OpCompositeInsert: the operands do not fit the result type
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/llvm/llvm-project/pull/175633
RWStructuredBuffer<int> b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() { c[0] = int4(bool1x2(b[1], b[0])[0], 0, 0); }
