// DXC 1.9.2607: invalid
// Under `-pack-optimized` an input of `GetAttributeAtVertex` is no array.
// Signature: PerVertexKHR must be declared as arrays: OpVariable
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: stage pixel
// hlslsmith: flags -pack-optimized
struct S { int m : SV_Target1; };
S main(nointerpolation int p : A) {
  S v;
  v.m = GetAttributeAtVertex(p, 0);
  return v;
}
