// DXC 1.9.2607: wrong-code
// The index of an `out` argument of `GetDimensions` is evaluated after an earlier one has been written.
// Signature: values differ with dimensions
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: size c = [3]
RWStructuredBuffer<uint> b;
StructuredBuffer<uint> c;
[numthreads(1, 1, 1)]
void main() {
  uint v = c[0];
  c.GetDimensions(v, b[v]);
}
