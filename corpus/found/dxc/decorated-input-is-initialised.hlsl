// DXC 1.9.2607: invalid
// A `static const` in the Input class is stored to by the initialisation of statics.
// Signature: read-only-store: OpStore: the Input class is read-only
// Priority: 3
// Confirmed: spirv-val
[[vk::ext_decorate(11, 24)]] [[vk::ext_storage_class(1)]] static const int3 b;
[numthreads(1, 1, 1)]
void main() {}
