// DXC (DXIL) 1.9.2607: crash
// A `static` array is written by the patch constant function and read by the hull shader.
// Signature: assertion `&OutputsDependentOnViewId == &m_PCOrPrimOutputsDependentOnViewId` in CreateViewIdSets
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage hull
static int b[1];
struct P { float4 m : SV_Position; };
struct N { float n[2] : SV_TessFactor; };
N f(OutputPatch<P, 1> q) {
  b[0] = int4(q[0]);
  return (N)0;
}
[domain("isoline")] [partitioning("fractional_even")] [outputtopology("line")] [outputcontrolpoints(1)] [patchconstantfunc("f")]
P main(int p : SV_OutputControlPointID) {
  P t;
  t.m = 1;
  if (b[0]) t.m = 0;
  return t;
}
