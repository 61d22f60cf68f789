// DXC 1.9.2607: invalid
// Under the Vulkan memory model the handle of a `globallycoherent` image is loaded as non-private.
// Signature: synchronization: OpLoad: the UniformConstant class is private
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: flags -fspv-use-vulkan-memory-model
globallycoherent RWTexture3D<int> b;
[numthreads(1, 1, 1)]
void main() { b[(int3)0]; }
