// Slang 2026.14.1: wrong-interface
// `NonUniformResourceIndex` of a `float` gives no `NonUniform`.
// Signature: NonUniform is missing with pixel, non-uniform
// Priority: 1
// Confirmed: Vulkan's rule on non-uniform descriptors
// hlslsmith: stage pixel
RWStructuredBuffer<int> b[1];
void main(float p : A) { b[NonUniformResourceIndex(p)][0] = 0; }
