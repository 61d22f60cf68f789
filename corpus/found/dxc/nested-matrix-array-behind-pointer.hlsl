// DXC 1.9.2607: invalid
// An array of arrays of matrices behind a `vk::BufferPointer` has no orientation.
// Signature: layout-missing: OpTypeStruct: member N is neither RowMajor nor ColMajor
// Priority: 2
// Confirmed: spirv-val
struct S { float3x3 m[1][1]; };
RWStructuredBuffer<vk::BufferPointer<S> > b;
[numthreads(1, 1, 1)]
void main() { (uint64_t)b[0]; }
