// DXC 1.9.2607: invalid
// A `[noinline]` function gets a pointer into a buffer for an `out` parameter.
// Signature: function: OpFunctionCall: %pointer must have the type %pointer
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<uint> result;
[noinline] void fill(out uint value) { value = 7; }
[numthreads(1, 1, 1)]
void main() { fill(result[1]); }
