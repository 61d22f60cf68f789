// DXC 1.9.2607: wrong-code
// A `static` variable in a `cbuffer` makes each later member read its neighbour.
// Signature: values differ with implicit-zero, cbuffer
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input Settings = [1, 2]
cbuffer Settings { static int scratch; int first; int second; };
RWStructuredBuffer<int> result;
[numthreads(1, 1, 1)]
void main() { result[0] = first; }
