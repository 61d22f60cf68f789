// DXC 1.9.2607: invalid
// A function returns an array from a buffer with its layout.
// Signature: function: OpReturnValue: the function returns %aggregate
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<uint[2]> pairs;
uint first()[2] { return pairs[0]; }
[numthreads(1, 1, 1)]
void main() { first(); }
