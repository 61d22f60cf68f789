// Clang 23.1.3: invalid
// A member of a `cbuffer` overlaps the last element of an array.
// Signature: layout-overlap: OpTypeStruct: member N at N overlaps the one before
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
cbuffer A { int d[4]; int e; };
[numthreads(1, 1, 1)]
void main() { b[e] = 0; }
