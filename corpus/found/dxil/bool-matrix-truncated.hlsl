// DXC (DXIL) 1.9.2607: crash
// A matrix of bools is truncated to one row.
// Signature: assertion `isa(Ty)` in cast
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  bool2x2 v = 0;
  (bool1x2)v;
}
