// glslang 16.6.0: wrong-code
// `Store2` evaluates its value again after storing the first word.
// Signature: values differ with swizzle, byte-address
// Cause: `Store2` of a swizzle
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 0, 3]
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Store2(8, b.Load2(8).yx); }
