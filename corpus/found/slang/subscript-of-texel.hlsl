// Slang 2026.14.1: invalid
// A subscript of a texel gives an ill-typed `OpImageTexelPointer`.
// Signature: texel-pointer: OpImageTexelPointer: the result must point to the sampled type, %_
// Priority: 2
// Confirmed: spirv-val
RWTexture3D<int4> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() { c[b[0][0]] = 0; }
