// Slang 2026.14.1: wrong-code
// An `out` parameter in a buffer that is passed on as `out` is then read stale.
// Signature: values differ with out-parameter
// Priority: 1
// Confirmed: lavapipe
void f(out int p) { p = 1; }
int g(out int q) {
  q = 0;
  f(q);
  return q;
}
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { b[0] = g(b[0]); }
