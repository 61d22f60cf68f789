// Clang 23.1.3: invalid
// A matrix of bools that is made of vectors compares bools as integers.
// Signature: operand-type: OpINotEqual: %bool must be an integer with N components
// Cause: a subscript of a matrix constructor
// Priority: 2
// Confirmed: spirv-val
RWBuffer<int2> b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() { c[0] = float4(bool3x3((bool3)b[0].yxy, (int3)0, (int3)0)[0], 0); }
