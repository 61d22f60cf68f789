// Slang 2026.14.1: invalid
// A store to a swizzle of a swizzle in a buffer has the wrong type.
// Signature: load-store: OpStore: the pointer is to %number, but the value is a %number
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() { b[0].wyz.bg = 0; }
