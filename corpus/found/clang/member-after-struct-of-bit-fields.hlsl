// Clang 23.1.3: wrong-code
// A member of a `cbuffer` that follows a struct of bit-fields is read from the wrong place.
// Signature: values differ with bit-field, cbuffer
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input A = [0, 66]
struct S { int m : 1; int n : 1; };
cbuffer A { S b; int c; };
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main() { d[0] = c; }
