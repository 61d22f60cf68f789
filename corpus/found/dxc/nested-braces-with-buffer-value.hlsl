// DXC 1.9.2607: invalid
// Nested braces with a value from a buffer give an ill-typed composite.
// Signature: composite: OpCompositeConstruct: the operands do not fit the result type
// Cause: an initializer list with a scalar in a buffer
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
struct S { int m; };
struct R { int n; S o; };
[numthreads(1, 1, 1)]
void main() {
  R v = {0, {b[0]}};
}
