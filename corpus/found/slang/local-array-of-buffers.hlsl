// Slang 2026.14.1: invalid
// A local array of buffers gives a variable that holds pointers.
// Signature: logical-pointer: OpVariable: holding this pointer needs VariablePointersStorageBuffer
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  RWStructuredBuffer<int> v[2];
  v[0] = b;
  v[1] = b;
}
