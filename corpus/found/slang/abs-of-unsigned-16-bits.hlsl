// Slang 2026.14.1: wrong-code
// `abs` of a `uint16_t` takes it as signed.
// Signature: values differ with int16, intrinsic
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: flags -enable-16bit-types
// hlslsmith: input b = [0, 0, 0, 60493]
RWStructuredBuffer<uint16_t4> b;
[numthreads(1, 1, 1)]
void main() { b[0] = abs(b[0].a); }
