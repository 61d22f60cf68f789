// DXC 1.9.2607: wrong-code
// A scalar cast to a struct fills only the first bit-field of a word.
// Signature: values differ with bit-field, aggregate-copy, splat-cast
// Priority: 1
// Confirmed: lavapipe
struct S { int m : 1; int n : 1; };
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { b[0] = (S)1; }
