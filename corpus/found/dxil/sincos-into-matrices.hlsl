// DXC (DXIL) 1.9.2607: crash
// `sincos` of a scalar has matrices as its `out` arguments.
// Signature: assertion `false && "matrix store should use HL LdStMatrix"` in SimpleTransformForHLDXIRInst
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  float2x2 u;
  sincos(0, u, u);
}
