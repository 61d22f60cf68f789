// Slang 2026.14.1: invalid
// `SV_InstanceID` in a control point becomes an array of that builtin.
// Signature: builtin: OpVariable: InstanceIndex cannot have the type %_
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage hull
struct S { int m : SV_InstanceID; };
struct R { int n : A; };
struct Q { float o[3] : SV_TessFactor; float k : SV_InsideTessFactor; };
static int b = 0;
struct P { int l : SV_OutputControlPointID; };
Q f() { return (Q)0; }
[domain("tri")] [partitioning("integer")] [outputtopology("point")] [outputcontrolpoints(1)] [patchconstantfunc("f")]
R main(P p, InputPatch<S, 1> q) {
  b = q[0].m;
  return (R)0;
}
