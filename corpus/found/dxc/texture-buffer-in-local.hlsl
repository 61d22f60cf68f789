// DXC 1.9.2607: invalid
// A local `TextureBuffer` becomes a global without a binding.
// Signature: binding: OpVariable: it has no DescriptorSet
// Priority: 2
// Confirmed: spirv-val
struct Light { float power; };
TextureBuffer<Light> light;
[numthreads(1, 1, 1)]
void main() { TextureBuffer<Light> copy = light; }
