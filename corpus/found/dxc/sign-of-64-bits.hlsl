// DXC 1.9.2607: invalid
// `sign` of an `int64_t` gives `SSign` a result of another width.
// Signature: operand-type: OpExtInst: %integer must have N bits
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { sign((int64_t)0); }
