// DXC 1.9.2607: wrong-code
// A 64-bit integer is cut to 32 bits before it is converted to `float`.
// Signature: values differ with int64
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input source = [8589934592]
StructuredBuffer<uint64_t> source;
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)]
void main() { result[0] = source[0]; }
