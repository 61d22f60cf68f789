// Slang 2026.14.1: wrong-layout
// A column-major matrix of integers lies row by row, against Slang's own reflection.
// Signature: layout differs with int-matrix, cbuffer, column-int-matrix
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input A = [0, 0, 0, 4]
RWStructuredBuffer<int> b;
cbuffer A { int2x3 c; };
[numthreads(1, 1, 1)]
void main() { b[0] = c[1][0]; }
