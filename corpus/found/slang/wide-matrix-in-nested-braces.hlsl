// Slang 2026.14.1: crash
// Braces for a nested struct with a row-major matrix of 64-bit integers.
// Signature: unexpected: Unhandled type passed to getIntTypeWidth
// Priority: 2
// Confirmed: its crash
struct S { row_major uint64_t4x2 m; int4 n[1]; };
struct R { S l; };
[numthreads(1, 1, 1)]
void main() {
  int4 t;
  R v = {{(uint64_t4x2)0, {(int4)0}}};
  t.xy = v.l.n[0][0];
}
