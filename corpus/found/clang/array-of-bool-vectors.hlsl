// Clang 23.1.3: crash
// An array of `bool4` needs an integer of four bits.
// Signature: error in backend: OpTypeInt type with a width other than N, N, N or N bits requires the following SPIR-V extension: SPV_ALTERA_arbitrary_precision_integers
// Priority: 2
// Confirmed: its crash
static int b = 0;
[numthreads(1, 1, 1)]
void main() {
  bool4 v[1];
  for (int u = 0; u < 1; u = 1) v[u] = b;
  b = v[0][0];
}
