// Clang 23.1.3: crash
// `GetDimensions` of a structured buffer cannot be selected.
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  int v;
  b.GetDimensions(b[0], v);
}
