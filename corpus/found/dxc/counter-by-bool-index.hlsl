// DXC 1.9.2607: invalid
// An array of buffers with counters is indexed by a bool that is not converted.
// Signature: access-chain: OpAccessChain: the index %bool is not an integer
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<uint> queues[2];
[numthreads(1, 1, 1)]
void main() { queues[true].IncrementCounter(); }
