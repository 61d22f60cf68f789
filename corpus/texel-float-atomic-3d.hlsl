// OpAtomicFAddEXT through a texel pointer into a 3D R32f image: four threads add 0.5, 1, 1.5 and 2 to 1.
// hlslsmith: expect result = [6.0, 6.0, 6.25]
template <uint Class, typename T>
using Pointer = vk::SpirvOpaqueType</* OpTypePointer */ 32, vk::Literal<vk::integral_constant<uint, Class> >, T>;
typedef Pointer</* Image */ 11, float> TexelPointer;
[[vk::ext_instruction(/* OpImageTexelPointer */ 60)]]
TexelPointer texelPointer([[vk::ext_reference]] RWTexture3D<float> image, uint3 at, uint sampleIndex);
[[vk::ext_capability(/* AtomicFloat32AddEXT */ 6033)]] [[vk::ext_extension("SPV_EXT_shader_atomic_float_add")]]
[[vk::ext_instruction(/* OpAtomicFAddEXT */ 6035)]] float atomicAdd(TexelPointer p, uint scope, uint semantics, float v);
[[vk::binding(0)]] RWStructuredBuffer<float> result;
[[vk::binding(1)]] RWTexture3D<float> volume;

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  const uint3 at = uint3(1, 2, 3);
  if (lane == 0) volume[at] = 1.0f;
  DeviceMemoryBarrierWithGroupSync();
  atomicAdd(texelPointer(volume, at, 0), 1, 0, 0.5f * (lane + 1));
  DeviceMemoryBarrierWithGroupSync();
  if (lane == 0) {
    result[0] = volume[at];
    result[1] = atomicAdd(texelPointer(volume, at, 0), 1, 0, 0.25f);
    result[2] = volume[at];
  }
}
