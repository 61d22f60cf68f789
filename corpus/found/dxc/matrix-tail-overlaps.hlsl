// DXC 1.9.2607: invalid
// Under `-fvk-use-dx-layout` a member overlaps the last row of a matrix.
// Signature: layout-overlap: OpTypeStruct: member N at N overlaps the one before
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/3945
// hlslsmith: flags -fvk-use-dx-layout -Zpr
struct S { float2x3 m; int n; };
ConstantBuffer<S> b;
[numthreads(1, 1, 1)]
void main() {}
