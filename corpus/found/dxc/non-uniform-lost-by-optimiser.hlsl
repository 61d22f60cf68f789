// DXC 1.9.2607: wrong-interface
// At `-O3` a struct that is copied from a non-uniformly chosen buffer is read without `NonUniform`.
// Signature: NonUniform is missing at -O3 with aggregate-copy, pixel, non-uniform
// Priority: 1
// Confirmed: Vulkan's rule on non-uniform descriptors
// hlslsmith: stage pixel
struct Cell { int3 value; };
RWStructuredBuffer<Cell> cells[2];
RWStructuredBuffer<int> result;
void main(float4 position : SV_Position) { result[0] = int4(cells[NonUniformResourceIndex((int)position.x & 1)][0], 0).x; }
