// DXC 1.9.2607: wrong-code
// A `static` local buffer does not take over the counter of the buffer that it is initialised with.
// Signature: values differ with static-local, resource-variable, counter
// Priority: 1
// Confirmed: lavapipe, which refuses its atomic on an `OpUndef`
RWStructuredBuffer<int> queue;
[numthreads(1, 1, 1)]
void main() {
  static RWStructuredBuffer<int> alias = queue;
  alias.IncrementCounter();
}
