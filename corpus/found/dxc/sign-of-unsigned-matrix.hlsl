// DXC 1.9.2607: invalid
// `sign` of an unsigned matrix compares its rows with a zero of another length.
// Signature: operand-type: OpUGreaterThan: %integer must be an integer with N components
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() {
  uint3x2 counts = 1;
  sign(counts);
}
