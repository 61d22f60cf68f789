// Clang 23.1.3: wrong-code
// A swizzle of a matrix's row reads the wrong element.
// Signature: values differ with row-swizzle, buffer-matrix
// Priority: 2
// Confirmed: lavapipe
// hlslsmith: flags -Zpr
// hlslsmith: input b = [0, 0, 0, 4]
RWStructuredBuffer<float4x2> b;
[numthreads(1, 1, 1)]
void main() { b[0][0] = float2(b[0][1].y, 0); }
