// Clang 23.1.3: crash
// A loop after a `switch`.
// Signature: error in backend: No valid candidate in the queue. Is the graph reducible?
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  switch (b[0]) {
    case 0: break;
    default: b[0] = 0;
  }
  while (b[0]) b[0] = 0;
}
