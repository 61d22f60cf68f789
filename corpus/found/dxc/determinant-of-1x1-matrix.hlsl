// DXC 1.9.2607: invalid
// `determinant` of a `float1x1` gives `Determinant` a scalar.
// Signature: operand-type: OpExtInst: the operands and the result do not fit
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { determinant((float1x1)0); }
