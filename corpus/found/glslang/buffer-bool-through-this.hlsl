// glslang 16.6.0: invalid
// A bool in a buffer, read through `this`, is used as a bool though it is a word.
// Signature: operand-type: OpSelect: the condition must be a bool with N components
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/KhronosGroup/glslang/issues/2323
struct S {
  bool m;
  void f() { m = m & 1; }
};
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { b[0].f(); }
