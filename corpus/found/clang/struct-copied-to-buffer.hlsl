// Clang 23.1.3: crash
// A copy of a struct to a buffer stays a `memcpy`, which cannot be selected.
// Signature: error in backend: cannot select: G_MEMCPY
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
struct S { int m; int n[2]; };
RWStructuredBuffer<S> c;
[numthreads(1, 1, 1)]
void main() {
  S v = (S)0;
  v.n[b[0]] = 0;
  c[0] = v;
}
