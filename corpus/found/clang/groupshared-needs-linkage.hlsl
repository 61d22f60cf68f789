// Clang 23.1.3: invalid
// A `groupshared` variable brings in the `Linkage` capability.
// Signature: capability: OpCapability: Vulkan does not allow Linkage
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/llvm/llvm-project/issues/197557
groupshared int b;
[numthreads(1, 1, 1)]
void main() { b = 0; }
