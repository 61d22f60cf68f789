// glslang 16.6.0: invalid
// A matrix of integers stays an `OpTypeMatrix`.
// Signature: type-declaration: OpTypeMatrix: a matrix has two to four float vectors
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
RWStructuredBuffer<int2x3> c;
[numthreads(1, 1, 1)]
void main() { b[0] = c[0][0][0]; }
