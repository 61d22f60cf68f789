// DXC (DXIL) 1.9.2607: invalid
// The last row of a row-major matrix of doubles is read from beyond its `cbuffer`.
// Signature: Cbuffer access out of bound.
// Priority: 2
// Confirmed: its validator
// hlslsmith: flags -Zpr
cbuffer A { double3x2 d; };
RWStructuredBuffer<int4> e;
[numthreads(1, 1, 1)]
void main() { e[0] = int4(d[2], 0, 0); }
