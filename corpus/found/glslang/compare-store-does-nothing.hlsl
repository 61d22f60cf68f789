// glslang 16.6.0: wrong-code
// `InterlockedCompareStore` does nothing.
// Signature: values differ with atomic
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 0, 1]
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { InterlockedCompareStore(b[2], 1, 0); }
