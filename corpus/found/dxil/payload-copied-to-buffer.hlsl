// DXC (DXIL) 1.9.2607: crash
// A mesh shader's payload is copied whole to a buffer.
// Signature: cast<X>() argument of incompatible type! with aggregate-copy, stage-struct, mesh
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage mesh
struct S { int4 m; };
struct R { int n : A; };
RWStructuredBuffer<S> b;
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(in payload S p, out vertices R q[1], out indices uint3 p1[1]) {
  SetMeshOutputCounts(0, 0);
  b[0] = p;
}
