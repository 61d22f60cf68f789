// DXC 1.9.2607: invalid
// `sincos` stores a float to an `out` argument of another type without converting it.
// Signature: load-store: OpStore: the pointer is to %bool, but the value is a %number
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() {
  float sine;
  bool cosine;
  sincos(1.0, sine, cosine);
}
