// DXC 1.9.2607: invalid
// A row of a matrix that is no variable gives an ill-typed access chain.
// Signature: access-chain: OpAccessChain: %number picks no part of %number
// Cause: a subscript of a cast to a matrix
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { ((float2x3)0)[0]; }
