// DXC 1.9.2607: invalid
// A conversion to an integer matrix gives rows of the wrong type.
// Signature: operand-type: OpBitwiseAnd: %float must be an integer with N components
// Cause: a subscript of a cast to a matrix
// Priority: 2
// Confirmed: spirv-val
StructuredBuffer<vk::BufferPointer<int> > b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() { c[0] = ((int2x4)(float2x4)0)[0] & 0; }
