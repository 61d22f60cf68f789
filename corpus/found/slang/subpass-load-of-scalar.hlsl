// Slang 2026.14.1: invalid
// `SubpassLoad` of a scalar reads one component, where Vulkan asks for four.
// Signature: image: OpImageRead: the texel must be made of the sampled type, and of four when read
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
SubpassInputMS<int> b;
void main() { b.SubpassLoad(0); }
