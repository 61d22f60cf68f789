// DXC 1.9.2607: invalid
// `ddx` of a literal is stored to a `float16_t` as a `float`.
// Signature: load-store: OpStore: the pointer is to %number, but the value is a %number
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
RWStructuredBuffer<float16_t> slopes;
[numthreads(2, 2, 1)]
void main() { slopes[1] = ddx(0.25); }
