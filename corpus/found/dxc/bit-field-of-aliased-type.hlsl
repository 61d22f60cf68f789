// DXC 1.9.2607: wrong-layout
// A bit-field whose type is an alias starts a new word.
// Signature: layout differs with bit-field
// Cause: a bit-field whose type is an alias
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 90]
typedef int S;
struct R { S m : 9; int n : 23; };
RWStructuredBuffer<R> b;
[numthreads(1, 1, 1)]
void main() { b[0].n = b[1].m; }
