// glslang 16.6.0: invalid
// A member of a `cbuffer` overlaps a matrix of doubles.
// Signature: layout-overlap: OpTypeStruct: member N at N overlaps the one before
// Priority: 2
// Confirmed: spirv-val
struct S { double2x3 n; int o; };
RWBuffer<int> b;
cbuffer A { S d; };
[numthreads(1, 1, 1)]
void main() { b[0] = d.o; }
