// Slang 2026.14.1: invalid
// `GetDimensions` on an array of append buffers leaves a variable without a binding.
// Signature: binding: OpVariable: it has no DescriptorSet
// Priority: 2
// Confirmed: spirv-val
AppendStructuredBuffer<int> b[1];
[numthreads(1, 1, 1)]
void main() {
  int v;
  b[0].GetDimensions(v, v);
}
