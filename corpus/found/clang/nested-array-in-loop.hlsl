// Clang 23.1.3: wrong-code
// Stores to a nested array in a loop go to one element.
// Signature: values differ with statement-attribute
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [2]
RWStructuredBuffer<int[1]> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  int v[1][2];
  [loop] for (int u = 0; u < 2; ++u) v[0][u] = b[0][0] + u;
  c[0] = v[0][0];
}
