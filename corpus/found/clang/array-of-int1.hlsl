// Clang 23.1.3: invalid
// A store to an array of `int1` extracts from a scalar.
RWStructuredBuffer<int1[1]> b;
[numthreads(1, 1, 1)]
void main() { b[0][0] = 0; }
