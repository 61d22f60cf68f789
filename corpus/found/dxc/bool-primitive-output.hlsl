// DXC 1.9.2607: invalid
// A bool in a mesh shader's primitive output is stored as a bool, though it is a word.
// Signature: load-store: OpStore: the pointer is to %number, but the value is a %bool
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage mesh
struct S { float4 m : SV_Position; };
struct R { bool3 n : A; };
[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices S p[1], out primitives R q[1], out indices uint2 p1[1]) {
  SetMeshOutputCounts(0, 0);
  RayQuery<RAY_FLAG_FORCE_OPAQUE> v;
  q[0] = (R)0;
}
