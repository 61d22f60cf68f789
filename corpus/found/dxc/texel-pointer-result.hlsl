// DXC 1.9.2607: invalid
// `OpImageTexelPointer` in inline SPIR-V gives a pointer to a pointer.
// Signature: texel-pointer: OpImageTexelPointer: the result must point to the sampled type, %_
// Priority: 3
// Confirmed: spirv-val
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/6978
[[vk::ext_instruction(60)]]
vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 11> >, int> f([[vk::ext_reference]] RWTexture2D<int> p, int2 q, int p1);
RWTexture2D<int> b;
[numthreads(1, 1, 1)]
void main() { f(b, 0, 0); }
