// DXC 1.9.2607: invalid
// A local `ConstantBuffer` keeps its layout in the Function class.
// Signature: layout-forbidden: OpVariable: %_ has a layout in the Function class
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/8373
struct S { int m; };
ConstantBuffer<S> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  ConstantBuffer<S> v = b;
  c[0] = v.m;
}
