// Clang 23.1.3: crash
// A global struct holds a texture, after another texture.
// Signature: crash in hasConstantBufferLayout < clang::SemaHLSL::ActOnVariableDeclarator < clang::Sema::ActOnVariableDeclarator
// Priority: 2
// Confirmed: its crash
Texture1D<int> b;
struct S { Texture3D<int4> m; };
S c;
[numthreads(1, 1, 1)]
void main() {}
