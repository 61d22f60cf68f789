// Slang 2026.14.1: invalid
// A structured buffer of `bool2` holds real bools.
// Signature: variable: OpVariable: the StorageBuffer class cannot hold a bool
// Priority: 2
// Confirmed: spirv-val
StructuredBuffer<bool2> b;
static int d = 0;
[numthreads(1, 1, 1)]
void main() { d = b[0].y; }
