// DXC 1.9.2607: invalid
// `GetDimensions` stores through a value when its argument is a texel.
// Signature: load-store: OpStore: %integer is not a pointer
// Priority: 2
// Confirmed: spirv-val
Texture2D<float> image;
RWBuffer<uint> sizes;
[numthreads(1, 1, 1)]
void main() { image.GetDimensions(sizes[0], sizes[1]); }
