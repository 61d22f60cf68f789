// Filtering between texels and levels, address modes, offsets, and the order of a gather's texels.
// hlslsmith: size image = [2, 2, 2]
// hlslsmith: input image = [1, 2, 3, 4, 8]
// hlslsmith: sampler smooth = [linear, repeat]
// hlslsmith: sampler edged = [border]
// hlslsmith: expect result = [2.5, 1.5, 5.25, 0, 3, 4, 2, 1, 4, 8, 0]
RWStructuredBuffer<float> result;
Texture2D<float> image;
Texture2D<float3> colours;
SamplerState smooth;
SamplerState edged;

[numthreads(1, 1, 1)]
void main() {
  result[0] = image.SampleLevel(smooth, float2(0.5, 0.5), 0);
  result[1] = image.SampleLevel(smooth, float2(1, 0.25), 0);
  result[2] = image.SampleLevel(smooth, float2(0.5, 0.5), 0.5);
  result[3] = image.SampleLevel(edged, float2(0.75, 0.25), 0, int2(1, 0));
  float4 four = image.GatherRed(edged, float2(0.5, 0.5));
  for (int i = 0; i < 4; i++) result[4 + i] = four[i];
  result[8] = image.Load(int3(0, 0, 0), int2(1, 1));
    result[9] = image.mips[1][uint2(0, 0)];
  result[10] = colours.GatherAlpha(edged, float2(-1, -1)).x;

}
