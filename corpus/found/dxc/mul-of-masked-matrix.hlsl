// DXC 1.9.2607: crash
// `mul` of a matrix of integers that has been masked with `&`.
[numthreads(1, 1, 1)]
void main() { mul(0, (int3x2)0 & 0); }
