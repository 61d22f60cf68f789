// hlslsmith: stage pixel
// hlslsmith: flags -Zpr
// hlslsmith: size source = [8]
// hlslsmith: size buf0 = [4]
// hlslsmith: size buf3 = [3]
// hlslsmith: size result = [3]
// hlslsmith: size out_float4 = [3]
// hlslsmith: input source = [14, 18, 16, 196, 74, 210, 72, 186]
// hlslsmith: input buf0 = [72, 60, 4294967295, 11]
// hlslsmith: input buf3 = [1452220311, 1316431007, 1595480761, 1318115364, 3339103927, 1268356343, 26, 758179951, 2, 574240271, 346441423, 4191018034]
[[vk::binding(0)]] RWStructuredBuffer<uint> source;
[[vk::binding(0, 1)]] RWStructuredBuffer<uint> buf0;
static const uint4 fixed1 = uint4(uint2(23u, 35u), 23u, 1260821926u);
static const uint4 fixed2 = uint4(uint2(3940706109u, 4294967295u), 4017147102u, 0u);
[[vk::binding(1)]] RWStructuredBuffer<uint4> buf3;
[[vk::ext_builtin_output(20)]] static uint coverage[1];
[[vk::binding(2)]] RWStructuredBuffer<uint> result;
[[vk::binding(3)]] RWStructuredBuffer<float4> out_float4;

float4 main(float4 id0 : SV_Position, float4 id0a : SV_Position, float4 id0b : SV_Position, float4 id0c : SV_Position, out float3 out0a : SV_Target1, out float out0b : SV_Target2) : SV_Target0 {
  float4 out0;
  out0 = float4((int4(id0b + float(buf0[2] & 255u)) & 511) - 256);
  out0a = buf3[buf3[2].y & 1u].yxw & 255u;
  out0b = buf0[buf0[1] & 3u] & 255u;
  coverage = (uint[1])(fixed1.z & 255u);
  out0a = float3(id0c.wx, id0a.x);
  clip(float(uint4(coverage[0] & 7u, coverage[0] & 7u, buf3[0][1] & 7u, fixed2.g & 7u).w) - 1.0f);
  --out0b;
  out0b = (float)(((int)out0b & 511) - 256) * 0.25f;
  out0b--;
  out0b = (float)((int(out0b) & 511) - 256) * 0.25f;
  coverage = (uint[1])((uint)int(out0a[0]) & 255u);
  out0 -= float((int(mad((float3)((int3(out0a.xzy) & 511) - 256) * 0.25f, float3((int3(float3(out0b, out0b, (float)coverage[0])) & 511) - 256) * 0.25f, float3(((int3)out0a & 511) - 256)).z) & 511) - 256);
  out0 = (float4)(((int4)out0 & 511) - 256) * 0.25f;
  out0 = (float4)(((int4)(out0 + float4(id0b.zxx, -12.5f)).aarb & 511) - 256) * 0.25f;
  out0b *= float(((int)((float)(buf0[buf3[2][1] & 3u] & 255u) + out0[0]) & 511) - 256);
  out0b = (float)(((int)out0b & 511) - 256);
  result[0] = coverage[0];
  coverage = (uint[1])(bool)buf3[2].w;
  uint v10[2] = (uint[2])id0c[0];
  out0++;
  out0 = float4(((int4)out0 & 511) - 256);
  buf3[1] -= mad((uint4)id0c.abrg.xxxz, buf3[coverage[0] & 1u] & 255u, (uint4)(int4)out0a.xzxx & 255u).xzwy;
  out_float4[0] = id0;
  out_float4[1] = id0a;
  out_float4[2] = id0c;
  result[1] = v10[0];
  result[2] = v10[1];
  return out0;
}
