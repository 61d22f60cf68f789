// DXC (DXIL) 1.9.2607: crash
// A `ConstantBuffer` is assigned to an element of a local array.
// Signature: cast<X>() argument of incompatible type! with constant-buffer, resource-variable, pixel
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage pixel
struct S { int m[1]; };
ConstantBuffer<S> b;
void main(out int p : SV_Target2) {
  ConstantBuffer<S> v[1];
  v[0] = b;
  p = v[0].m[0];
}
