// DXC 1.9.2607: crash
// A store to a member of a nested struct in a mesh shader's vertices.
// Signature: assertion `semanticInfo.isValid()` in assignToMSOutAttribute
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage mesh
struct S { int m : A; };
struct R { S n; };
[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices R p[1], out indices uint2 q[1]) {
  SetMeshOutputCounts(0, 0);
  p[0].n.m = 0;
}
