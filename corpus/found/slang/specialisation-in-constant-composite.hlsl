// Slang 2026.14.1: invalid
// A specialisation constant is an operand of an `OpConstantComposite`.
// Signature: OpConstantComposite must not have spec constant operands: '_': OpConstantComposite
// Priority: 2
// Confirmed: spirv-val
[[vk::constant_id(0)]] uint b = 0;
static int c = 0;
int f(int4 p) { return 0; }
int g(int = 0);
int g(int q) { return f(int4(int3(q, int2(0, b)), 0)); }
[numthreads(1, 1, 1)]
void main() { c = g(); }
