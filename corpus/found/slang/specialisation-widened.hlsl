// Slang 2026.14.1: invalid
// A specialisation constant that is converted to 64 bits gives a constant with a word missing.
// Signature: binary-form: OpConstant: an operand is missing
// Priority: 2
// Confirmed: spirv-val
struct S { uint64_t m; };
[[vk::constant_id(0)]] int b = 0;
static S c = (S)0;
[numthreads(1, 1, 1)]
void main() {
  S v[1] = {{b}};
  c = v[0];
}
