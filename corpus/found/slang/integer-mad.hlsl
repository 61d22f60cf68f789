// Slang 2026.14.1: invalid
// `mad` of integers gives `Fma`.
// Signature: operand-type: OpExtInst: the result must be a float scalar or vector
// Priority: 2
// Confirmed: spirv-val
static int b = 0;
[numthreads(1, 1, 1)]
void main() { b = mad(0, 0, 0); }
