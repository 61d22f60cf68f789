// Clang 23.1.3: invalid
// `?:` on two buffer elements gives an `OpPhi` of pointers.
// Signature: logical-pointer: OpPhi: it cannot take a pointer in the StorageBuffer class
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int2> b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() { c[0] = int4(0, b[0][0] ? b[0] : b[0], 0); }
