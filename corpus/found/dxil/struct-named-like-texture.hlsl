// DXC (DXIL) 1.9.2607: crash
// A callable shader's parameter is a struct in a namespace that is named `Texture2DMS`.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type! with empty-struct, builtin-name, library
// Cause: a struct named like a built-in class
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage callable
namespace A {
  struct Texture2DMS {};
}
void main(A::Texture2DMS p) {}
