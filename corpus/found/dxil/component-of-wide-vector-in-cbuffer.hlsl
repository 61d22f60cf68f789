// DXC (DXIL) 1.9.2607: crash
// The third component of an `int64_t4` in a `cbuffer` is read by subscript.
// Signature: assertion `false && "vector should not cross cb register"` in TranslateCBGepLegacy
// Priority: 3
// Confirmed: its assertion
cbuffer A { int64_t4 b; };
[numthreads(1, 1, 1)]
void main() {
  int v[1];
  v[0] = b[2];
}
