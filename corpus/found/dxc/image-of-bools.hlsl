// DXC 1.9.2607: crash
// A writable texture array of bools is declared.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type! with layered-image
// Priority: 2
// Confirmed: its crash
RWTexture2DArray<bool> mask;
[numthreads(1, 1, 1)]
void main() {}
