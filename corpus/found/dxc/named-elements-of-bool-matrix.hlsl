// DXC 1.9.2607: invalid
// A store to named elements of a matrix of bools in a buffer does not convert them to words.
// Signature: load-store: OpStore: the pointer is to %number, but the value is a %bool
// Priority: 2
// Confirmed: spirv-val
struct Mask { row_major bool2x2 bits; };
RWStructuredBuffer<Mask> masks;
[numthreads(1, 1, 1)]
void main() { masks[0].bits._m00_m11 = true; }
