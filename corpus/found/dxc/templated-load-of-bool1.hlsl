// DXC 1.9.2607: invalid
// `Load<bool1>` bit-casts a word to a bool.
// Signature: operand-type: OpBitcast: a bitcast keeps the number of bits, between numbers and pointers
// Priority: 2
// Confirmed: spirv-val
ByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Load<bool1>(0); }
