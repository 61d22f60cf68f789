// DXC 1.9.2607: invalid
// A loose uniform whose struct holds only a `vk::BufferPointer` is taken for a resource.
// Signature: variable: OpVariable: it must be an image or a sampler, or one array of them
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: allow undefined
struct Handle { vk::BufferPointer<int> target; };
Handle handle;
[numthreads(1, 1, 1)]
void main() { InterlockedAdd(handle.target.Get(), 1); }
