// DXC 1.9.2607: wrong-code
// The index of a texel passed as `inout` is evaluated again for the write-back.
// Signature: values differ with texture, texel-argument
// Cause: a texel as an `out` argument
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [6]
// hlslsmith: input c = [40]
RWStructuredBuffer<int> b;
RWTexture2D<int> c;
void f(inout int p) { b[0] = 0; }
[numthreads(1, 1, 1)]
void main() { f(c[(int2)(b[0] & 3)]); }
