// DXC 1.9.2607: invalid
// `reversebits` of a matrix gives one instruction on the whole matrix.
// Signature: operand-type: OpBitReverse: the result must be an integer scalar or vector
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { reversebits((uint2x2)5); }
