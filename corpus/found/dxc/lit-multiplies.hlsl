// DXC 1.9.2607: wrong-code
// `lit` multiplies by its exponent instead of raising to it.
// Signature: values differ with other-intrinsic
// Priority: 1
// Confirmed: lavapipe
RWStructuredBuffer<float4> b;
[numthreads(1, 1, 1)]
void main() { b[0] = lit(0, 1, 0); }
