// DXC 1.9.2607: invalid
// `reversebits` of a literal mixes widths.
// Signature: operand-type: OpBitwiseOr: %integer must have N bits
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { reversebits(12); }
