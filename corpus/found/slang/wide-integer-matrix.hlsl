// Slang 2026.14.1: invalid
// A matrix of 64-bit integers stays an `OpTypeMatrix`.
// Signature: type-declaration: OpTypeMatrix: a matrix has two to four float vectors
// Priority: 2
// Confirmed: spirv-val
groupshared uint64_t4x2 b;
[numthreads(1, 1, 1)]
void main() { b = 1ull; }
