// Slang 2026.14.1: invalid
// A matrix in a mesh shader's vertices gives an output that is no array.
// Signature: In the MeshEXT Execution Mode, all Output Variables must contain an Array.: OpVariable
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage mesh
struct S { float3x2 m : A; };
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(out vertices S p[1], out indices uint3 q[1]) {
  SetMeshOutputCounts(0, 0);
  p[0] = (S)0;
}
