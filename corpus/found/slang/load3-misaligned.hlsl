// Slang 2026.14.1: wrong-code
// `Load3` at an offset that is no multiple of 16 reads other words.
// Signature: values differ with byte-address
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 0, 0, 4]
RWByteAddressBuffer b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() { c[0] = int4(b.Load3(12), 0); }
