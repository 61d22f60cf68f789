// DXC 1.9.2607: invalid
// A local buffer that is initialised from an array takes the whole array of counters.
// Signature: access-chain: OpAccessChain: the indices lead to %aggregate, but the result points to %number
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> queues[1];
[numthreads(1, 1, 1)]
void main() {
  RWStructuredBuffer<int> queue = queues[0];
  queue.IncrementCounter();
}
