// DXC 1.9.2607: invalid
// `and` of matrices gives one instruction on the whole matrix.
// Signature: operand-type: OpLogicalAnd: the result must be a bool scalar or vector
// Cause: `and` or `or` on a matrix
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { and((int4x4)0, 0); }
