// Slang 2026.14.1: crash
// A patch constant function takes `SV_ViewID`.
// Signature: SIGSEGV in Slang::processFunc < Slang::simplifyIR < Slang::performGLSLResourceReturnFunctionInlining
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage hull
struct S { int m : A; };
struct R { float n[4] : SV_TessFactor; float o[2] : SV_InsideTessFactor; };
R f(uint p : SV_ViewID) { return (R)0; }
[domain("quad")] [partitioning("fractional_odd")] [outputtopology("point")] [outputcontrolpoints(1)] [patchconstantfunc("f")]
S main(int q : SV_OutputControlPointID) { return (S)0; }
