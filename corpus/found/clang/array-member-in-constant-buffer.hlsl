// Clang 23.1.3: invalid
// An array in the struct of a `ConstantBuffer` gives an ill-typed access chain.
// Signature: access-chain: OpAccessChain: the indices lead to %aggregate, but the result points to %aggregate
// Priority: 2
// Confirmed: spirv-val
struct S { int m[2]; int n; };
ConstantBuffer<S> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() { c[0] = b.m[0]; }
