// Clang 23.1.3: crash
// A method of a struct template calls one that is overloaded on `const`.
// Signature: crash in ClassifyInternal < clang::Expr::ClassifyImpl < clang::Sema::BuildCallToMemberFunction
// Priority: 2
// Confirmed: its crash
template <typename T> struct S {
  void f() const {}
  void g() const { f(); }
  void f() { g(); }
};
[numthreads(1, 1, 1)]
void main() {
  S<int> v;
  v.f();
}
