// DXC 1.9.2607: invalid
// Device memory passed as `inout` is accessed with no `Aligned`.
// Signature: physical-pointer: OpLoad: the access must state its alignment
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/8403
// hlslsmith: memory nodes : S[3]
// hlslsmith: input A = [&nodes]
struct S { int m; };
cbuffer A { vk::BufferPointer<S> b; };
RWStructuredBuffer<int> c;
void f(inout int p) { c[0] = p; }
[numthreads(1, 1, 1)]
void main() { f(b.Get().m); }
