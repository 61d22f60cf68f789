// Slang 2026.14.1: invalid
// An unbounded array of append buffers brings no `RuntimeDescriptorArray` capability.
// Signature: capability: OpVariable: it needs the capability RuntimeDescriptorArray
// Priority: 2
// Confirmed: spirv-val
AppendStructuredBuffer<int> b[];
[numthreads(1, 1, 1)]
void main() { b[0].Append(0); }
