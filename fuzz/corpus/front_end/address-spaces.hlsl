// hlslsmith: flags -Zpr
// hlslsmith: size source = [8]
// hlslsmith: size buf0[0] = [4]
// hlslsmith: size buf0[1] = [4]
// hlslsmith: size buf3 = [4]
// hlslsmith: size result = [52]
// hlslsmith: size out_uint4 = [24]
// hlslsmith: input source = [14, 18, 16, 196, 74, 210, 72, 186]
// hlslsmith: input buf0[0] = [72, 60, 4294967295, 11]
// hlslsmith: input buf0[1] = [1235534530, 66, 3507274129, 4065266098]
// hlslsmith: input buf3 = [1452220311, 1316431007, 1595480761, 1318115364]
[[vk::binding(0)]] StructuredBuffer<uint> source;
[[vk::binding(0, 1)]] RWStructuredBuffer<uint> buf0[2];
static const uint4 fixed1 = uint4(uint2(23u, 35u), 23u, 1260821926u);
groupshared uint4 gs2[4];
[[vk::binding(1)]] StructuredBuffer<uint> buf3;
[[vk::binding(2)]] RWStructuredBuffer<uint> result;
[[vk::binding(3)]] RWStructuredBuffer<uint4> out_uint4;

uint fn3(uint tid, inout uint p3d, StructuredBuffer<uint> p3e, float p3f, float p3g) {
  p3d = p3d;
  result[tid + 6u] = result[tid + 6u] * 3u + p3e[6];
  uint4 v3 = ~fixed1;
  result[tid + 8u] = result[tid + 8u] * 3u + (uint)p3f;
  result[tid + 10u] = result[tid + 10u] * 3u + uint(p3g);
  out_uint4[tid + 2u] = out_uint4[tid + 2u] * 3u + v3;
  return ~v3.x;
}

uint fn3a(uint tid, inout uint4 p3, out uint p3a, StructuredBuffer<uint> p3b, uint p3c) {
  out_uint4[tid] = out_uint4[tid] * 3u + p3;
  p3a = p3c;
  result[tid + 2u] = result[tid + 2u] * 3u + p3b[3];
  result[tid + 4u] = result[tid + 4u] * 3u + p3c;
  p3c = asuint(int(p3a & 255u));
  result[tid + 12u] = result[tid + 12u] * 3u + p3c;
  uint v3a = p3.x + fn3(tid, p3c, source, float(p3b[0] & 255u), (float)(p3[1] & 255u));
  result[tid + 14u] = result[tid + 14u] * 3u + p3c;
  return min(v3a, mad(fixed1.y & 255u, p3a & 255u, p3b[0] & 255u));
}

void fn8(uint tid, inout uint p8, out vector<uint, 4> p8a, StructuredBuffer<uint> p8b, uint p8c) {
  p8 = buf0[0][tid * 2u + tid];
  p8a = gs2[tid * 2u];
  result[tid + 20u] = result[tid + 20u] * 3u + p8b[0];
  static uint4 kept8 = uint4(12u, uint3(3066923810u, 10u, 0u));
  out_uint4[tid + 8u] = out_uint4[tid + 8u] * 3u + kept8;
  kept8 = p8a.bgra;
  result[tid + 22u] = result[tid + 22u] * 3u + p8c;
  out_uint4[tid + 10u] = out_uint4[tid + 10u] * 3u + kept8;
}

uint fn12(uint tid, out uint p12, StructuredBuffer<uint> p12a, uint4 p12b) {
  p12 = tid;
  result[tid + 28u] = result[tid + 28u] * 3u + p12a[tid];
  float v12[3] = (float[3])bool(p12b.w);
  float v12a[3] = v12;
  result[tid + 30u] = result[tid + 30u] * 3u + (uint)v12a[0];
  result[tid + 32u] = result[tid + 32u] * 3u + uint(v12a[1]);
  result[tid + 34u] = result[tid + 34u] * 3u + uint(v12a[2]);
  v12a = v12;
  out_uint4[tid + 14u] = out_uint4[tid + 14u] * 3u + p12b;
  result[tid + 36u] = result[tid + 36u] * 3u + uint(v12a[0]);
  result[tid + 38u] = result[tid + 38u] * 3u + (uint)v12a[1];
  result[tid + 40u] = result[tid + 40u] * 3u + (uint)v12a[2];
  return mad(((uint)v12a[2] * p12b[0]) & 255u, (uint)v12a[tid], min((uint)v12a[tid], p12b.yxz.z) & 255u);
}

[numthreads(1, 2, 1)]
void main(uint3 id0 : SV_GroupThreadID, uint id0a : SV_GroupIndex, uint3 id0b : SV_GroupID) {
  uint tid = id0.y;
  for (uint i0 = 0u; i0 < 2u; ++i0) {
    gs2[tid * 2u + i0] = id0.xxxy;
  }
  gs2[tid * 2u + (gs2[tid * 2u + 1u][3] & 1u)].x = id0a + id0.g;
  StructuredBuffer<uint> h2;
  h2 = buf3;
  result[tid] = h2[h2[0] & 3u];
  result[tid + 16u] = gs2[tid * 2u + (gs2[tid * 2u + 1u][3] & 1u)].x;
  uint v3b = fn3a(tid, gs2[tid * 2u], buf0[NonUniformResourceIndex(id0a)][tid * 2u + 1u], buf3, buf3.Load(id0b[1]) + 22u) + id0b[2];
  out_uint4[tid + 4u] = gs2[tid * 2u];
  uint4 v4 = --gs2[tid * 2u + (gs2[tid * 2u].z & 1u)] + fixed1;
  out_uint4[tid + 6u] = gs2[tid * 2u + (gs2[tid * 2u].z & 1u)];
  gs2[tid * 2u + 1u] = uint4(v4.zyw, v4[2]);
  result[tid + 18u] = buf0[NonUniformResourceIndex(id0a)][tid * 2u + 1u];
  buf0[NonUniformResourceIndex(tid)][tid * 2u + 1u] ^= ~v4[0];
  buf0[NonUniformResourceIndex(tid)][tid * 2u + (h2[0] & 1u)] = gs2[tid * 2u + 1u][2] - buf0[NonUniformResourceIndex(tid)][tid * 2u + 1u];
  result[tid + 24u] = v3b;
  out_uint4[tid + 12u] = v4;
  fn8(tid, v3b, v4, h2, max(gs2[tid * 2u + (fixed1[1] & 1u)][0], h2[tid]));
  result[tid + 26u] = buf0[NonUniformResourceIndex(tid)][tid * 2u + (h2[0] & 1u)];
  buf0[NonUniformResourceIndex(id0a)][tid * 2u + tid] += v3b | v3b;
  uint v10[2] = (uint[2])(float)(v4[0] & 255u);
  v3b |= id0.y * h2.Load(1);
  result[tid + 42u] = v3b;
  result[tid + 44u] = buf0[NonUniformResourceIndex(id0a)][tid * 2u + tid];
  buf0[NonUniformResourceIndex(id0a)][tid * 2u] = fn12(tid, v3b, h2, gs2[tid * 2u + id0[1]]);
  out_uint4[tid + 16u] = uint4(id0, 0u);
  out_uint4[tid + 18u] = uint4(id0b, 0u);
  out_uint4[tid + 20u] = gs2[tid * 2u + 1u];
  out_uint4[tid + 22u] = v4;
  result[tid + 46u] = v10[0];
  result[tid + 48u] = v10[1];
  result[tid + 50u] = v3b;
}
