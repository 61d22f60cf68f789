// Clang 23.1.3: wrong-code
// `GetDimensions` does not write the stride.
// Signature: values differ with dimensions
// Priority: 1
// Confirmed: lavapipe
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  int v;
  b.GetDimensions(v, b[0]);
}
