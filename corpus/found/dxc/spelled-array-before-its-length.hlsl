// DXC 1.9.2607: invalid
// An array that is spelled with `vk::SpirvOpaqueType` comes before the constant for its length.
// Signature: id-definition: OpTypeArray: %_ is not defined before this use
// Priority: 3
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { static vk::SpirvOpaqueType<28, Texture3D, vk::integral_constant<uint, 2> > pair; }
