// Slang 2026.14.1: invalid
// An `int64_t3` input takes one location, and overlaps the next.
// Signature: location: OpVariable: another Input has location N too
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage vertex
RWStructuredBuffer<int3> b;
RWStructuredBuffer<int> c;
void g(int p) { c[0] = 0; }
void main(int64_t3 q : A, int p1 : B) {
  g(p1);
  b[0] = q;
}
