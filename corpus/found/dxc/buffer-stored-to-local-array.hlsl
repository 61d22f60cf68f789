// DXC 1.9.2607: invalid
// A buffer is assigned to an element of a local array of buffers with the wrong type.
// Signature: load-store: OpStore: the pointer is to %aggregate, but the value is a %pointer
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  RWStructuredBuffer<int> v[1];
  v[0] = b;
}
