// DXC 1.9.2607: crash
// A scalar is cast to a struct whose base has a qualified name.
// Signature: unreachable `Trying to generate a type that we cannot generate` in SpirvEmitter.cpp
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage vertex
namespace A {
  struct S {};
}
struct R : A::S {};
void main() { (R)1; }
