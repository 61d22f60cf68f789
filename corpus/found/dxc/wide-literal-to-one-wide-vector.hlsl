// DXC 1.9.2607: wrong-code
// A literal above 32 bits that is cast to a `uint64_t1` loses its high word.
// Signature: values differ with int64, thin-shape
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input result = [1.0]
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)]
void main() { result[0] = (uint64_t1)8589934592; }
