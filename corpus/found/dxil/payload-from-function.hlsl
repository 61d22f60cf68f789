// DXC (DXIL) 1.9.2607: crash
// The payload of `DispatchMesh` is a local that was assigned whole.
// Signature: assertion `false && "expected struct bitcast to only be used by lifetime intrinsics"` in RewriteBitCast
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage amplification
struct S { int3 m[1]; };
S f() { return (S)0; }
[numthreads(1, 1, 1)]
void main() {
  S b;
  b = f();
  DispatchMesh(0, 0, 0, b);
}
