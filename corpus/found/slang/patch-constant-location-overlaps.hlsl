// Slang 2026.14.1: invalid
// A patch constant gets the location of a control point's output.
// Signature: Entry-point has conflicting output location assignment at location N, component N: OpEntryPoint
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage hull
struct S { int m : A; };
struct R {
  int n : B;
  float o[3] : SV_TessFactor;
  float k : SV_InsideTessFactor;
};
R f() { return (R)0; }
[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")] [outputcontrolpoints(1)] [patchconstantfunc("f")]
S main(int p : SV_OutputControlPointID) { return (S)0; }
