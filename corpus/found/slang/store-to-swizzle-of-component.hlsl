// Slang 2026.14.1: wrong-code
// A store to `.x.x` of a vector in a nested array clears its other components.
// Signature: values differ with aggregate-copy
// Priority: 1
// Confirmed: lavapipe
struct S { int3 m[1]; };
struct R { S n[1]; };
RWStructuredBuffer<R> b;
[numthreads(1, 1, 1)]
void main() {
  R v = {{{{int3(0, 1, 0)}}}};
  v.n[0].m[0].x.x = 0;
  b[0] = v;
}
