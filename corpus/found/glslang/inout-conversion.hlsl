// glslang 16.6.0: invalid
// An `inout` argument of another type is stored through a value.
// Signature: load-store: OpStore: %integer is not a pointer
// Priority: 2
// Confirmed: spirv-val
void f(inout int v) {}
[numthreads(1, 1, 1)]
void main() {
  uint u = 0;
  f(u);
}
