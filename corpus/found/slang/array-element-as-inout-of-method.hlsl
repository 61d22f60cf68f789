// Slang 2026.14.1: invalid
// An element of a `groupshared` array is passed to a method by a pointer that is no whole variable.
// Signature: logical-pointer: OpFunctionCall: %_ is not a whole variable
// Priority: 2
// Confirmed: spirv-val
struct S {
  int m;
  void f(inout S p) {}
};
groupshared S b[1];
RWStructuredBuffer<S> c;
[numthreads(1, 1, 1)]
void main() {
  b[0] = (S)0;
  c[0].f(b[0]);
}
