// DXC 1.9.2607: invalid
// An `export` function in a compute shader brings the `Linkage` capability.
// Signature: capability: OpCapability: Vulkan does not allow Linkage
// Priority: 2
// Confirmed: spirv-val
export uint twice(uint value) { return 2 * value; }
[numthreads(1, 1, 1)]
void main() { twice(1); }
