// Slang 2026.14.1: invalid
// An array of arrays of textures is not flattened.
// Signature: variable: OpVariable: it must be an image or a sampler, or one array of them
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
Texture2D<int> c[1][1];
[numthreads(1, 1, 1)]
void main() { b[0] = c[0][0].Load(0); }
