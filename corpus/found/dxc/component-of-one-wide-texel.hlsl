// DXC 1.9.2607: invalid
// A store to `.x` of a texel of `int1` inserts into a scalar.
// Signature: composite: OpCompositeInsert: %integer has no part N
// Priority: 2
// Confirmed: spirv-val
RWBuffer<uint1> singles;
[numthreads(1, 1, 1)]
void main() { singles[2].x = 9; }
