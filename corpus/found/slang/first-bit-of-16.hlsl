// Slang 2026.14.1: invalid
// `firstbitlow` of 16 bits gives `FindILsb`, which takes 32.
// Signature: operand-type: OpExtInst: %integer must have N bits
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
RWStructuredBuffer<uint> b;
[numthreads(1, 1, 1)]
void main() { b[0] = firstbitlow((uint16_t)0); }
