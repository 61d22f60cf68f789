// hlslsmith: dispatch 2 1 1
// hlslsmith: flags -Zpr
// hlslsmith: size source = [8]
// hlslsmith: size buf1 = [2]
// hlslsmith: size buf2 = [2]
// hlslsmith: size buf3 = [2]
// hlslsmith: size out_float = [8]
// hlslsmith: size result = [8]
// hlslsmith: size out_uint4 = [6]
// hlslsmith: input source = [33, 255, 103, 184, 76, 249, 26, 38]
// hlslsmith: input Block0 = [139.0, 255.0, 209.0]
// hlslsmith: input buf1 = [1408320406, 175786723]
// hlslsmith: input buf2 = [74.0, 88.0]
// hlslsmith: input buf3 = [57, 49]
// hlslsmith: input Block4 = [58]
[[vk::ext_instruction(133)]]
float calculate4(float left, float right);

struct S0 {
  bool1 a0;
  int b0 : 12;
  int c0 : 5;
  int d0 : 12;
  row_major int3x3 e0;
  float3 f0[2];
};

struct S1 {
  int a1 : 8;
  int b1 : 3;
  S0 c1;
  float3 d1;
};

[[vk::binding(0, 1)]] RWStructuredBuffer<uint> source;

[[vk::binding(0)]] cbuffer Block0 {
  float3 cb0;
};

[[vk::binding(1)]] RWStructuredBuffer<uint> buf1;
[[vk::binding(2)]] RWStructuredBuffer<float> buf2;
[[vk::binding(1, 1)]] RWStructuredBuffer<uint> buf3;

[[vk::binding(3)]] cbuffer Block4 {
  uint cb4;
};

[[vk::binding(4)]] RWStructuredBuffer<float> out_float;
[[vk::binding(5)]] RWStructuredBuffer<uint> result;
[[vk::binding(6)]] RWStructuredBuffer<uint4> out_uint4;

float fn4(uint tid, float3 p4, vector<float, 3> p4a) {
  uint digest4 = 0u;
  p4a.yz = (float2)((int2)(p4.zy - p4.br) & 255);
  digest4 = (digest4 * 3u + (uint)p4.zxy[buf1[tid] & 1u]) * 3u + uint(p4.z);
  digest4 = (digest4 * 3u + uint(p4a.zyx[tid])) * 3u + uint(p4a.y);
  digest4 = (digest4 * 3u + uint(p4a.yz.x)) * 3u + (uint)p4a.yz.yx[0];
  return (float)((digest4 + (uint)(int)calculate4(buf2[tid] - p4a.yz.xy[0], p4a.yx[buf1[tid] & 1u])) & 255u);
}

bool fn10(uint tid, uint p10[2]) {
  uint digest10 = 0u;
  bool v10 = (uint(buf2[tid]) & 4u) != 0u;
  digest10 = (digest10 * 3u + p10[0]) * 3u + p10[1];
  v10 = (bool)((digest10 + (uint)v10) & 1u);
  return v10;
}

[numthreads(1, 1, 1)]
void main(uint id0 : SV_GroupIndex, uint3 id0a : SV_GroupID, uint3 id0b : SV_DispatchThreadID, uint3 id0c : SV_GroupThreadID) {
  uint tid = id0a.x + id0;
  buf2[tid] = float(buf1[tid] & 255u) + (float)id0c.y;
  out_float[tid] = buf2[tid];
  buf2[tid] = (float)((int)-cb0.y & 255);
  out_float[tid + 2u] = buf2[tid];
  buf2[tid] = id0c.x + id0c[2];
  out_float[tid + 4u] = buf2[tid];
  buf2[tid] = fn4(tid, cb0, cb0);
  InterlockedAdd(buf3[0], buf1[tid] | id0);
  uint v6[2] = (uint[2])(int)buf2[tid];
  buf2[tid] = buf2[tid];
  result[tid] = v6[0];
  result[tid + 2u] = v6[1];
  v6 = (uint[2])(int)id0c[id0];
  result[tid + 4u] = v6[0];
  result[tid + 6u] = v6[1];
  v6 = (uint[2])(int)source[1];
  out_float[tid + 6u] = buf2[tid];
  buf2[tid] = float(fn10(tid, v6));
  out_uint4[tid] = uint4(id0a, 0u);
  out_uint4[tid + 2u] = uint4(id0b, 0u);
  out_uint4[tid + 4u] = uint4(id0c, 0u);
}
