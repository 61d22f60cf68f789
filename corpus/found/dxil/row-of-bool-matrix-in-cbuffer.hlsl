// DXC (DXIL) 1.9.2607: crash
// A row of a matrix of bools in a `cbuffer` is chosen by a computed index.
// Signature: assertion `false && "Bools should not be loaded as their register representation."` in GenerateCBLoadLegacy
// Cause: a computed index in uniform data
// Priority: 3
// Confirmed: its assertion
void f(bool4x2 p) {}
cbuffer A { bool4x2 b; int d; };
[numthreads(1, 1, 1)]
void main() { f(bool4x2((int2)0, b[d], (int2)0, (int2)0)); }
