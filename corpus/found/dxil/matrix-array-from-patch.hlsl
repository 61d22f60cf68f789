// DXC (DXIL) 1.9.2607: crash
// An array of matrices is copied from an `OutputPatch`.
// Signature: assertion `false && "must has matrix annotation"` in SplitCpy
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage domain
struct S { int2x2 m[1] : A; };
[domain("tri")]
void main(OutputPatch<S, 1> p) {
  int2x2 v[1] = p[0].m;
}
