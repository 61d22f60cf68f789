// DXC 1.9.2607: invalid
// `!` of a matrix gives one instruction on the whole matrix.
// Signature: operand-type: OpLogicalNot: the result must be a bool scalar or vector
// Cause: `!` on a matrix
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { !(bool3x3)0; }
