// spirv-opt 2026.4: wrong-code
// `ccp` folds `~` of a swizzle of a zero vector to zero.
// Signature: values differ after ccp with swizzle, truncation
// Priority: 1
// Confirmed: lavapipe
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { b[0] = ~((int3)0).yy; }
