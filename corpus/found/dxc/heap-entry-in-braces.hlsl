// DXC 1.9.2607: crash
// Braces for a struct take a `vk::SampledTexture` from the heap.
// Signature: assertion `structType != nullptr` in createInitForStructType
// Priority: 3
// Confirmed: its assertion
struct Material { vk::SampledTexture2D albedo; };
[numthreads(1, 1, 1)]
void main() { Material material = {ResourceDescriptorHeap[2]}; }
