// Clang 23.1.3: crash
// A component of a `bool3` is read by a bit cast of the wrong size.
// Signature: error in backend: incompatible result and operand types in a bitcast
// Priority: 2
// Confirmed: its crash
// Like: https://github.com/llvm/llvm-project/pull/187960
RWStructuredBuffer<int> c;
RWStructuredBuffer<int4> e;
[numthreads(1, 1, 1)]
void main() {
  bool3 v = c[0];
  c[0] = v.g;
  e[0] = int4((int3)v, 0);
}
