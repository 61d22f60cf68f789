// DXC 1.9.2607: invalid
// `isnormal` of a `min16float` bit-casts between two widths under `-enable-16bit-types`.
// Signature: operand-type: OpBitcast: a bitcast keeps the number of bits, between numbers and pointers
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() { result[0] = isnormal((min16float)result[0]); }
