// DXC 1.9.2607: invalid
// A type spelled with `vk::SpirvType` is declared beside the same native type.
// Signature: duplicate-type: OpTypeInt: it repeats %_
// Priority: 3
// Confirmed: spirv-val
[[vk::ext_instruction(83)]]
vk::SpirvType<21, 4, 4, vk::Literal<vk::integral_constant<int, 32> >, vk::Literal<vk::integral_constant<int, 0> > > f(uint v);
[numthreads(1, 1, 1)]
void main() { f(0); }
