// Clang 23.1.3: wrong-code
// A store to a subscript of a swizzle goes out of bounds.
// Signature: values differ with swizzle-store, swizzle-index
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 9]
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() { b[0].wy[1] = 0; }
