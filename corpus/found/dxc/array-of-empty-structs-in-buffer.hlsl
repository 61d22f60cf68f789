// DXC 1.9.2607: invalid
// An array of empty structs in a buffer has a stride of zero.
// Signature: layout-overlap: OpTypeArray: the stride N is below the element's N bytes
// Priority: 2
// Confirmed: spirv-val
struct Nothing {};
RWStructuredBuffer<Nothing[2]> rows;
[numthreads(1, 1, 1)]
void main() { rows[1] = (Nothing[2])0; }
