// hlslsmith: size source = [8]
// hlslsmith: size buf0 = [3]
// hlslsmith: size buf1 = [2]
// hlslsmith: size buf3 = [1]
// hlslsmith: size buf5 = [2]
// hlslsmith: size buf6 = [4]
// hlslsmith: size result = [7]
// hlslsmith: size out_uint4 = [3]
// hlslsmith: size out_float = [3]
// hlslsmith: input source = [79, 0, 73, 30, 218, 55, 33, 0]
// hlslsmith: input buf0 = [542758223, 3182819401, 4]
// hlslsmith: input buf1 = [83338541, 28]
// hlslsmith: input buf3 = [67]
// hlslsmith: input buf5 = [167.0, 247.0, 7.0, 32.0]
// hlslsmith: input buf6 = [2296031412, 2254669518, 1235755562, 4077057713]
struct S0 {
  float a0;
  float b0;
};

struct S1 {
  S0 a1[4];
  bool b1;
  uint c1;
  S0 d1;
};

[[vk::binding(0)]] RWStructuredBuffer<uint> source;
[[vk::binding(1)]] RWStructuredBuffer<uint> buf0;
[[vk::binding(2)]] RWStructuredBuffer<uint> buf1;
static const S1 fixed2 = {{{20.0f, 6.0f}, {61.0f, 8.0f}, {0.0f, 30.0f}, {5.0f, 22.0f}}, false, 54u, {17.0f, 42.0f}};
[[vk::binding(3)]] RWStructuredBuffer<uint> buf3;
static const S1 fixed4 = {{{63.0f, 36.0f}, {15.0f, 59.0f}, {8.0f, 12.0f}, {54.0f, 63.0f}}, false, 3898541906u, {33.0f, 0.0f}};
[[vk::binding(4)]] RWStructuredBuffer<S0> buf5;
[[vk::binding(5)]] RWStructuredBuffer<uint> buf6;
[[vk::binding(6)]] RWStructuredBuffer<uint> result;
[[vk::binding(7)]] RWStructuredBuffer<uint4> out_uint4;
[[vk::binding(8)]] RWStructuredBuffer<float> out_float;

float fn12(inout uint p12, inout uint p12a, float4x2 p12b) {
  result[3] = result[3] * 3u + p12;
  p12a = countbits(p12);
  out_uint4[0] = out_uint4[0] * 3u + uint4(uint2(p12b[0]), 0u, 0u);
  out_uint4[1] = out_uint4[1] * 3u + uint4((uint2)p12b[1], 0u, 0u);
  out_uint4[2] = out_uint4[2] * 3u + uint4((uint2)p12b[2], 0u, 0u);
  return float((int)(float((uint)fixed2.a1[2].a0) - -fixed4.d1.a0) & 255);
}

[numthreads(1, 1, 1)]
void main() {
  buf5[0] = fixed4.a1[1];
  float v2[2] = (float[2])fixed4.a1[1];
  v2[1] = (float)((int)(float(source[1]) + v2[buf3[0] & 1u]) & 255);
  if (!fixed4.b1) {
    uint v4 = buf0[buf6[source[5] & 3u] % 3u] / (((uint)v2[1] & 15u) | 1u);
    result[0] = v4;
  }
  buf0[fixed2.c1 % 3u] = 1400877338u;
  float v6[2] = (float[2])buf5[0];
  bool v7[2] = (bool[2])(buf0[1] & 255u);
  buf5[buf3[0] & 1u] = fixed2.a1[2];
  result[1] = (uint)v7[0];
  result[2] = uint(v7[1]);
  v7 = (bool[2])int(buf5[1u].a0);
  bool v10 = fixed4.c1 & uint(v6[uint(v6[1]) & 1u]) & 1u;
  v7[0] = (bool)v6;
  result[4] = buf0[fixed2.c1 % 3u];
  v6[fixed2.c1 & 1u] = fn12(buf0[2], buf1[buf3[0] & 1u], float4x2(float2(v2[0], (float)v7[0]), float2(v2[0], v2[1]), float2(buf5[buf3[0] & 1u].a0, (float)v10), float2(buf5[0].b0, v2[0])));
  out_float[0] = v2[0];
  out_float[1] = v2[1];
  result[5] = uint(v7[0]);
  result[6] = (uint)v7[1];
  out_float[2] = v6[fixed2.c1 & 1u];
}
