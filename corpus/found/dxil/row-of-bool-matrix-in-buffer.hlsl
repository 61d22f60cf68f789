// DXC (DXIL) 1.9.2607: crash
// A row of a row-major matrix of bools is read from a structured buffer.
// Signature: assertion `isValidOperands(Vec, Elt, Index) && "Invalid insertelement instruction operands!"` in InsertElementInst
// Priority: 3
// Confirmed: its assertion
struct S { row_major bool4x2 m; };
RWStructuredBuffer<S> b;
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main() { d[0] = dot(b[0].m[0], 0); }
