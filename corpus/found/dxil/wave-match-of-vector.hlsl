// DXC (DXIL) 1.9.2607: invalid
// The result of `WaveMatch` of a vector has a type that DXIL does not allow.
// Signature: Instructions must be of an allowed type.
// Priority: 2
// Confirmed: its validator
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() { b[0] = WaveMatch((int4)0); }
