// Clang 23.1.3: wrong-code
// A `row_major` member is stored and read in different orientations.
// Signature: values differ with orientation
// Priority: 1
// Confirmed: lavapipe
struct S { row_major float2x2 m; };
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() {
  S v;
  v.m = float2x2(0, 1, 0, 0);
  b[0] = int4(v.m[0], 0, 0);
}
