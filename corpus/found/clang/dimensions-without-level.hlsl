// Clang 23.1.3: invalid
// `GetDimensions` of a texture with levels names none.
// Signature: image: OpImageQuerySize: a level is named if and only if the image has levels
// Priority: 2
// Confirmed: spirv-val
Texture2D b;
RWStructuredBuffer<float> c;
[numthreads(1, 1, 1)]
void main() {
  float v;
  b.GetDimensions(c[0], v);
}
