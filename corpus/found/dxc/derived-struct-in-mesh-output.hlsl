// DXC 1.9.2607: crash
// A store to an inherited member in a mesh shader's primitives.
// Signature: assertion `spvOpcodeIsComposite(element_inst->opcode())` in CheckType
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage mesh
// hlslsmith: flags -fspv-use-vulkan-memory-model
struct S { float4 m : SV_Position; };
struct R { int n : A; };
struct Q : R {};
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(out vertices S p[1], out primitives Q q[1], out indices uint3 p1[1]) {
  SetMeshOutputCounts(0, 0);
  q[0].n = 0;
}
