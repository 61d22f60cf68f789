// DXC (DXIL) 1.9.2607: crash
// A vector in a nested struct of an `OutputPatch` is truncated to a scalar.
// Signature: assertion `false && "vec size must match"` in replaceLdWithLdInput
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage hull
struct S { int m; int2 n; };
struct R { S o : A; };
struct Q { float k[4] : SV_TessFactor; float l[2] : SV_InsideTessFactor; };
Q f(OutputPatch<R, 1> p) {
  Q v;
  v.l[0] = p[0].o.n;
  return (Q)0;
}
[domain("quad")] [partitioning("integer")] [outputtopology("point")] [outputcontrolpoints(1)] [patchconstantfunc("f")]
R main(int q : SV_OutputControlPointID) { return (R)0; }
