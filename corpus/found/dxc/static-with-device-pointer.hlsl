// DXC 1.9.2607: invalid
// A `static` struct that holds a `vk::BufferPointer` starts as `OpConstantNull`.
// Signature: constant: OpConstantNull: the type has no null value
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/7890
struct S { vk::BufferPointer<int> m; };
static S b;
[numthreads(1, 1, 1)]
void main() {}
