// DXC 1.9.2607: wrong-code
// A store to a subscript of a texel is lost.
// Signature: values differ with texture, texel-part
// Cause: a store to a subscript of a texel
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [42]
RWTexture2D<int2> b;
[numthreads(1, 1, 1)]
void main() { b[(int2)0][0] = 0; }
