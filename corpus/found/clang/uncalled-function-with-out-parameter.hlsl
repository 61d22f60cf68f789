// Clang 23.1.3: invalid
// A function with an `out` parameter that nothing calls brings in the `Addresses` capability.
// Signature: capability: OpCapability: Vulkan does not allow Addresses
// Priority: 2
// Confirmed: spirv-val
void f(out int v) {}
[numthreads(1, 1, 1)]
void main() {}
