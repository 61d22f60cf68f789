// glslang 16.6.0: wrong-code
// A texel passed as `inout` is not copied in.
// Signature: values differ with typed-buffer, texel-argument
// Cause: a texel as an `out` argument
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [5, 0, 0, 58]
RWBuffer<int4> b;
void f(inout int4 p) { p.w = 0; }
[numthreads(1, 1, 1)]
void main() { f(b[0]); }
