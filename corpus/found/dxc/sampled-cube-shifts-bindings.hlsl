// DXC 1.9.2607: wrong-interface
// With a `vk::SampledTextureCUBE` anywhere in the shader, an array of resources takes a binding for each element.
// Signature: Binding is wrong with resource-array, combined-sampler
// Priority: 1
// Confirmed: its documented binding rule
Texture2D<int> pair[2];
RWStructuredBuffer<int> result;
[[vk::binding(9)]] vk::SampledTextureCUBE<int> combined;
[numthreads(1, 1, 1)]
void main() { result[0] = pair[0].Load(0); }
