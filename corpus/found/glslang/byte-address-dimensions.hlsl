// glslang 16.6.0: wrong-code
// `GetDimensions` of a byte-address buffer counts words, not bytes.
// Signature: values differ with byte-address, dimensions
// Priority: 1
// Confirmed: lavapipe
RWByteAddressBuffer b;
RWStructuredBuffer<uint> c;
[numthreads(1, 1, 1)]
void main() { b.GetDimensions(c[0]); }
