// DXC 1.9.2607: invalid
// `frexp` stores a matrix of floats to an `out` matrix of integers.
// Signature: load-store: OpStore: the pointer is to %aggregate, but the value is a %matrix
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() {
  int2x2 exponents;
  frexp(3.0, exponents);
}
