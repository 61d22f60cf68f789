// DXC 1.9.2607: crash
// A member of a `ConstantBuffer` is read in a function template.
// Signature: assertion `DerivationOkay && "Can only be used with a derived-to-base conversion"` in CheckDerivedToBaseConversion
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage vertex
namespace A {
  struct S { int m; };
}
ConstantBuffer<A::S> b;
namespace A {
  template <typename U> void f() { b.m; }
}
void main() { A::f<int>(); }
