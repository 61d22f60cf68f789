// DXC 1.9.2607: invalid
// In a library, `SV_ViewportArrayIndex` in a pixel shader brings no `MultiViewport` capability.
// Signature: capability: OpDecorate: ViewportIndex needs the capability MultiViewport
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage callable
struct S { int m; };
struct R { int n : SV_ViewportArrayIndex; };
[shader("pixel")]
void f(R p) {}
[shader("callable")]
void main(inout S q) {}
