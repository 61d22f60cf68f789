// Slang 2026.14.1: invalid
// `SV_IsFrontFace` that a geometry shader writes becomes an output builtin.
// Signature: builtin: OpVariable: FrontFacing cannot be in the Output class
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage geometry
struct S { float4 m : SV_Position; };
struct R { bool n : SV_IsFrontFace; };
[maxvertexcount(1)]
void main(S p[1], PointStream<R> q) { q.Append((R)0); }
