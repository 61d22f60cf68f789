// DXC 1.9.2607: invalid
// `lit` of `float16_t` mixes them with floats.
// Signature: operand-type: OpExtInst: %number must have the type %number
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
[numthreads(1, 1, 1)]
void main() { lit((float16_t)1, 0.5, 2); }
