// DXC 1.9.2607: invalid
// A matrix of integers in a `TextureBuffer` has a stride that is not aligned.
// Signature: layout-alignment: OpTypeArray: the stride N is not a multiple of N
// Priority: 2
// Confirmed: spirv-val
struct Table { uint2x3 entries; };
TextureBuffer<Table> table;
[numthreads(1, 1, 1)]
void main() {}
