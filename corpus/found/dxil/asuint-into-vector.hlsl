// DXC (DXIL) 1.9.2607: crash
// `asuint` of a scalar has a vector as an `out` argument.
// Signature: assertion `false && "cannot flatten hlsl intrinsic."` in RewriteCall
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  int v;
  uint2 u[1];
  asuint(0, v, u[0]);
}
