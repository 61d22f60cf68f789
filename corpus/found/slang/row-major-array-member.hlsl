// Slang 2026.14.1: wrong-layout
// `row_major` is ignored on an array of matrices.
// Signature: layout differs with orientation, buffer-matrix
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 0, 0, 0, 0, 6]
struct S { row_major float2x3 m[1]; };
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { b[0].m[0] = 0; }
