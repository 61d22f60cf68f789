// DXC (DXIL) 1.9.2607: crash
// `mips` of a texture in a global struct.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type! with resource-member, sampled-texture
// Priority: 2
// Confirmed: its crash
struct S { Texture3D m; };
S b;
[numthreads(1, 1, 1)]
void main() { b.m.mips[0][(int3)0]; }
