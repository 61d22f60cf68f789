// Slang 2026.14.1: invalid
// A matrix of 64-bit integers stays an `OpTypeMatrix`.
groupshared uint64_t4x2 b;
[numthreads(1, 1, 1)]
void main() { b = 1ull; }
