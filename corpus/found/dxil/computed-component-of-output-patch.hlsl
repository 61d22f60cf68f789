// DXC (DXIL) 1.9.2607: invalid
// A component of an `OutputPatch` is chosen by a computed index.
// Signature: I8 can only be used as immediate value for intrinsic or as i8* via bitcast by lifetime intrinsics.
// Priority: 2
// Confirmed: its validator
// hlslsmith: stage hull
struct Q { int4 n : A; };
struct O { float k[3] : SV_TessFactor; float l : SV_InsideTessFactor; };
static int b[1];
O f(OutputPatch<Q, 3> p) {
  b[0] = p[0].n[(int)p[0]];
  return (O)0;
}
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("f")]
Q main(int q : SV_OutputControlPointID) { return (Q)0; }
