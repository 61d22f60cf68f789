// Slang 2026.14.1: crash
// `GetDimensions` of a consume buffer from the heap.
// Signature: unexpected: non-simple operand(s)!
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage mesh
struct S { float4 m : SV_Position; };
[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices S p[1], out indices uint2 q[1]) {
  SetMeshOutputCounts(0, 0);
  int v;
  ConsumeStructuredBuffer<int> u = ResourceDescriptorHeap[0];
  u.GetDimensions(v, v);
}
