// DXC 1.9.2607: invalid
// An unbounded array of `vk::SampledTexture` brings no `RuntimeDescriptorArray` capability.
// Signature: capability: OpVariable: it needs the capability RuntimeDescriptorArray
// Priority: 2
// Confirmed: spirv-val
vk::SampledTexture3D<int> b[];
[numthreads(1, 1, 1)]
void main() {}
