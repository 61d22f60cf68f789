// DXC 1.9.2607: crash
// A store to an empty struct in a mesh shader's primitives.
// Signature: assertion `value` in getStageVarInstruction, at clang::spirv::DeclResultIdMapper::getStageVarInstruction < clang::spirv::SpirvEmitter::assignToMSOutAttribute
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage mesh
struct S {};
struct R { float4 m : SV_Position; };
struct Q { S n : A; };
[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices R p[1], out primitives Q q[1], out indices uint2 p1[1]) {
  SetMeshOutputCounts(0, 0);
  q[0].n = (S)0;
}
