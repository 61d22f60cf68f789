// DXC (DXIL) 1.9.2607: crash
// A `groupshared` struct is appended to a buffer.
// Signature: assertion `false && "All uses of the constantexpr should have been eliminated"` in RewriteForConstExpr
// Priority: 3
// Confirmed: its assertion
struct S { int m; };
groupshared S b;
AppendStructuredBuffer<S> c;
[numthreads(1, 1, 1)]
void main() {
  b = (S)0;
  c.Append(b);
}
