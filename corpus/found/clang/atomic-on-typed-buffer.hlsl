// Clang 23.1.3: crash
// An atomic on an `RWBuffer`.
RWBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { InterlockedAdd(b[0], 0); }
