// Clang 23.1.3: wrong-code
// A true component of a vector comparison converts to -1.
// Signature: values differ with vector, implicit-binding
// Priority: 1
// Confirmed: lavapipe
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() { b[0] = int4((int2)1 > 0, 0, 0); }
