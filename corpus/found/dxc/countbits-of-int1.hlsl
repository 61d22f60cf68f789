// DXC 1.9.2607: crash
// `countbits` of an `int1`.
[numthreads(1, 1, 1)]
void main() { countbits((int1)0); }
