// DXC 1.9.2607: wrong-interface
// With a structured buffer of `vk::BufferPointer`s in the shader, an array of resources takes a binding for each element.
// Signature: Binding is wrong with resource-array, buffer-pointer, sampled-texture
// Priority: 1
// Confirmed: its documented binding rule
Texture2D<int> pair[2];
RWStructuredBuffer<int> result;
[[vk::binding(9)]] StructuredBuffer<vk::BufferPointer<int, 4> > pointers;
[numthreads(1, 1, 1)]
void main() { result[0] = pair[0].Load(0); }
