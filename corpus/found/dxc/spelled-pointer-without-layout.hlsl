// DXC 1.9.2607: invalid
// A spelled pointer into a buffer names the struct without its layout.
// Signature: operand-type: OpCopyObject: a copy has the type of its operand, %pointer
// Priority: 3
// Confirmed: spirv-val
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/6541
struct S { int m; };
[[vk::ext_instruction(83)]]
vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 12> >, S> f([[vk::ext_reference]] S p);
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { f(b[0]); }
