// A cube's faces come in the order +x, -x, +y, -y, +z, -z. A comparison is filtered after it is made.
// hlslsmith: size sky = [1, 1, 6]
// hlslsmith: input sky = [10, 11, 12, 13, 14, 15]
// hlslsmith: size depths = [2, 1]
// hlslsmith: input depths = [0.25, 0.75]
// hlslsmith: sampler shadow = [linear, less]
// hlslsmith: expect result = [11, 12, 15, 0.5]
RWStructuredBuffer<float> result;
TextureCube<float> sky;
Texture2D<float> depths;
SamplerState plain;
SamplerComparisonState shadow;

[numthreads(1, 1, 1)]
void main() {
  result[0] = sky.SampleLevel(plain, float3(-2, 0.5, 0), 0);
  result[1] = sky.SampleLevel(plain, float3(0, 1, 0), 0);
  result[2] = sky.SampleLevel(plain, float3(0.25, 0, -1), 0);
  result[3] = depths.SampleCmpLevelZero(shadow, float2(0.5, 0.5), 0.5);
}
