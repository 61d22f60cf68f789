// DXC 1.9.2607: invalid
// `firstbitlow` of a matrix gives one instruction on the whole matrix.
// Signature: operand-type: OpExtInst: the result must be an integer scalar or vector
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() {
  uint3x3 masks = 8;
  firstbitlow(masks);
}
