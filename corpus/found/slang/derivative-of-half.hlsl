// Slang 2026.14.1: invalid
// A derivative of a `float16_t` is not widened to 32 bits.
// Signature: Result type component width must be N bits: OpDPdxFine
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
// hlslsmith: stage pixel
struct R { int n; int o; };
void main() {
  R v;
  v.n = 0;
  v.o = ddx_fine((float16_t)0);
}
