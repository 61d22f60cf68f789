// Clang 23.1.3: invalid
// A row of a matrix of bools gives an ill-typed `OpCompositeInsert`.
RWStructuredBuffer<int> b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() { c[0] = int4(bool1x2(b[1], b[0])[0], 0, 0); }
