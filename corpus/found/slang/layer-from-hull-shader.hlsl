// Slang 2026.14.1: invalid
// `SV_RenderTargetArrayIndex` in a control point becomes a builtin that the stage may not have.
// Signature: Vulkan spec allows BuiltIn Layer to be used only with Vertex, TessellationEvaluation, Geometry, or Fragment execution mo: OpAccessChain
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage hull
struct S { int m : SV_RenderTargetArrayIndex; };
struct R { float n[2] : SV_TessFactor; };
R f() { return (R)0; }
[domain("isoline")] [partitioning("integer")] [outputtopology("point")] [outputcontrolpoints(1)] [patchconstantfunc("f")]
S main(int p : SV_OutputControlPointID) { return (S)0; }
