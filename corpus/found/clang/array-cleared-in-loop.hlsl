// Clang 23.1.3: crash
// A loop that clears an array becomes a `memset`, which cannot be selected.
// Signature: error in backend: cannot select: G_MEMSET
// Priority: 2
// Confirmed: its crash
RWBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  int3 v[3];
  for (int u = 0; u < 3; u = u + 1) v[u] = 0;
  for (int t = 0; t < 65; t = t + 1) v[b[0]] = v[0];
}
