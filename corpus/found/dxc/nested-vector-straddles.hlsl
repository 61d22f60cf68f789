// DXC 1.9.2607: invalid
// A vector in a nested struct straddles 16 bytes in the default layout.
// Signature: layout-straddle: OpTypeStruct: member N, a vector, straddles N bytes from byte N of a row
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/2639
struct S { int m; int2 n; };
struct R { int o; S k; };
RWStructuredBuffer<R> b;
[numthreads(1, 1, 1)]
void main() {}
