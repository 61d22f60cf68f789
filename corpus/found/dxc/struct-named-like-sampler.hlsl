// DXC 1.9.2607: crash
// A struct in a namespace is named `SamplerState`.
// Signature: assertion `output != nullptr` in lowerStructType
// Cause: a struct named like a built-in class
// Priority: 3
// Confirmed: its assertion
namespace A {
  struct SamplerState { int m; };
}
[numthreads(1, 1, 1)]
void main() { ((A::SamplerState)0).m; }
