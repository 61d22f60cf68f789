// Clang 23.1.3: invalid
// A static local calls a function that has no body.
// Signature: function: OpFunction: the function has no body
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/llvm/llvm-project/issues/106455
[numthreads(1, 1, 1)]
void main() {
  static int4 v = int4(0, int3((int2)0, 0));
}
