// DXC 1.9.2607: invalid
// A `static` array of buffers starts as null pointers.
// Signature: logical-pointer: OpConstantNull: it cannot give a pointer in the StorageBuffer class
// Priority: 2
// Confirmed: spirv-val
static RWStructuredBuffer<uint> aliases[2];
[numthreads(1, 1, 1)]
void main() { aliases[1][0] = 3; }
