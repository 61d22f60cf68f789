// DXC 1.9.2607: invalid
// `~` of a matrix gives one instruction on the whole matrix.
// Signature: operand-type: OpNot: the result must be an integer scalar or vector
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() {
  int2x2 bits = 1;
  bits = ~bits;
}
