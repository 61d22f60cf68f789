// DXC 1.9.2607: wrong-code
// A literal of 2^31 or more in a conditional is made a signed `int` before it is converted to `float`.
// Signature: values differ with literal-choice
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input result = [1.0]
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)]
void main() { result[0] = result[0] > 0 ? 0xffffffff : 0; }
