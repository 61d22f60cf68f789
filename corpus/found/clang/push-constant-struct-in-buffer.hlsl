// Clang 23.1.3: invalid
// A struct that is also a push constant is a `Block` inside a buffer.
// Signature: layout-forbidden: OpTypeRuntimeArray: an array of blocks has no stride
// Priority: 2
// Confirmed: spirv-val
struct S { int m; };
RWStructuredBuffer<S> b;
[[vk::push_constant]] S c;
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main() { d[0] = b[0].m - c.m; }
