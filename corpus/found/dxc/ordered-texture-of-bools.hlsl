// DXC 1.9.2607: crash
// A rasterizer-ordered texture of bools.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type!
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage pixel
RasterizerOrderedTexture2D<bool> covered;
void main() {}
