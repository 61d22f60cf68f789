// glslang 16.6.0: invalid
// A bool in a buffer, read through `this`, is used as a bool though it is a word.
struct S {
  bool m;
  void f() { m = m & 1; }
};
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { b[0].f(); }
