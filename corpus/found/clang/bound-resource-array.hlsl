// Clang 23.1.3: crash
// An array of resources with `[[vk::binding]]`.
[[vk::binding(1)]] RWStructuredBuffer<int> b[1];
[numthreads(1, 1, 1)]
void main() {}
