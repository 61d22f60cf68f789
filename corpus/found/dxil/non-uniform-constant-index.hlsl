// DXC (DXIL) 1.9.2607: crash
// An array of `ConstantBuffer`s is indexed by `NonUniformResourceIndex` of a constant.
// Signature: cast<X>() argument of incompatible type! with swizzle, constant-buffer, non-uniform
// Priority: 3
// Confirmed: its crash
// hlslsmith: flags -HV 202x
struct S { int2 m; };
ConstantBuffer<S> b[1];
[numthreads(1, 1, 1)]
void main() { b[NonUniformResourceIndex(0)].m.xyx; }
