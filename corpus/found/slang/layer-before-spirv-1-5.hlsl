// Slang 2026.14.1: invalid
// `SV_RenderTargetArrayIndex` brings a capability that SPIR-V 1.4 lacks.
// Signature: version: OpCapability: ShaderLayer needs SPIR-V N.N
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage geometry
// hlslsmith: flags -fspv-target-env=vulkan1.1spirv1.4
struct S { int m : A; };
struct R { int n : SV_RenderTargetArrayIndex; };
[maxvertexcount(1)]
void main(S p[1], LineStream<R> q) { q.Append((R)0); }
