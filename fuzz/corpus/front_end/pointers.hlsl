// hlslsmith: dispatch 1 1 2
// hlslsmith: flags -HV 202x
// hlslsmith: memory heap0 : S2[2]
// hlslsmith: memory heap6 : S1[4]
// hlslsmith: size source = [8]
// hlslsmith: size table0 = [2]
// hlslsmith: size buf1 = [4]
// hlslsmith: size texels3 = [4]
// hlslsmith: size buf5 = [2]
// hlslsmith: size table6 = [4]
// hlslsmith: size out_uint4 = [4]
// hlslsmith: size sink14 = [2]
// hlslsmith: size result = [4]
// hlslsmith: input source = [67, 45, 17, 2, 2053787885, 3410033043, 2230717800, 4277375352]
// hlslsmith: input heap0 = [222, 3, -6, 198, 2405635852, -255, 227, -33, 10, 194, -37, -165, -248, -66, -112, -27, -57, -1, -253, 61, 73, 71, 152, 53, -26, 247, 72, 3102105541, 70, 157, -44, 110, -9, 594369235, -188, 173, -147, -24, 96, 43, -255, -63, -15, -214, -181, -146, 3, -23, -28, -181, 0, -255, -36, 111, 245, 18063840212565215307, 51, 1642995524]
// hlslsmith: input table0 = [&heap0[1], &heap0]
// hlslsmith: input buf1 = [154, -40, 203, -60, 8, -30, 56, 80, -24, 0, -255, -255, 76, 24, 58, -9]
// hlslsmith: input texels3 = [634503832, 16, 3987344377, 1304506991]
// hlslsmith: input image4 = [2147483647, 9, -2127626411, 1620791114, -40, 60, -1655317475, 19, -2, -1, 30, 15, 485356185, 64, 40, 58]
// hlslsmith: input buf5 = [15738791505058929915, 4]
// hlslsmith: input heap6 = [-13, -8, -57, -3, 702431400, -30, -160, -140, -8, -255, -15, 66, 255, -9, -1, 140, 27, 124, -255, -255, -255, 4219301707, 103, -255, -31, -255, 54, 5, -201, -5, 362773924, 39, 165, -244, -85, 111, 127, 70, 147, -23, -10, 27, 151, -128, -255, 32, -218, 30, 255, 25, 3, 0, 28, -86, 254, -139, 271839352, 47, 79, 77, 31, 60, 243, 255, 255, 197, 216, 15, 243, 56, 25, 68, 25, 0, 44, -243, -38, -84, 41, -255, 107, -118, 39, 204, 52, -19, 11, 97, 1, -193, 138, -19, 186, 76, -6, -29, 23, 192, -42, 324339048, 187, -15, 79, 7]
// hlslsmith: input table6 = [&heap6, &heap6[1], &heap6[2], &heap6[3]]
typedef int4 Type1;
using Type2 = uint;
using Type3 = vk::SpirvType<21, 4, 4, vk::Literal<vk::integral_constant<uint, 32> >, vk::Literal<vk::integral_constant<uint, 0> > >;
[[vk::ext_instruction(128)]]
Type3 calculate3(uint left, uint right);
[[vk::ext_instruction(83)]]
uint native3(Type3 value);
[[vk::ext_instruction(130)]]
Type3 calculate3a(uint left, uint right);
template <typename R, typename P> [[vk::ext_instruction(61)]]
R load6(P pointer);
template <typename P> [[vk::ext_instruction(62)]]
void store13(P pointer, uint value);

struct S0 {
  uint a0;
  int4 b0[2];
  int4 c0[2];
  uint d0;
};

typedef S0 Type1a;

struct S1 {
  Type1 a1;
  Type1a b1;
  int4 c1;
};

struct S2 {
  S1 a2;
  uint64_t b2;
  uint c2;
  Type2 d2;
  uint op3(in Type2 p3, S2 p3a) {
    uint digest3 = 0u;
    digest3 = (digest3 * 3u + p3a.c2) * 3u + p3a.c2;
    return digest3 + native3(calculate3a(native3(calculate3(p3, p3)), p3));
  }
};

[[vk::binding(0)]] RWStructuredBuffer<uint> source;
[[vk::binding(1)]] RWStructuredBuffer<uint64_t> table0;
[[vk::binding(2)]] RWStructuredBuffer<int4> buf1;
groupshared uint gs2;
[[vk::binding(3)]] RWBuffer<uint> texels3;
[[vk::binding(4)]] RWTexture2D<int> image4;
[[vk::binding(5)]] RWStructuredBuffer<uint64_t> buf5;
[[vk::binding(6)]] RWStructuredBuffer<uint64_t> table6;
[[vk::binding(7)]] RWStructuredBuffer<uint4> out_uint4;
[[vk::binding(8)]] RWStructuredBuffer<S1> sink14;
[[vk::binding(9)]] RWStructuredBuffer<uint> result;

[numthreads(1, 1, 1)]
void main(uint id0 : SV_GroupIndex, uint3 id0a : SV_GroupID, uint3 id0b : SV_DispatchThreadID, uint id0c : SV_GroupThreadID) {
  uint tid = id0a.z + id0;
  gs2 = ~id0;
  gs2 = id0c;
  S2 v2 = vk::RawBufferLoad<S2>(table0[tid], 8);
  InterlockedOr(texels3[1], v2.op3(id0c, vk::RawBufferLoad<S2>(table0[tid], 8)));
  vk::RawBufferStore<S2>(table0[tid], v2, 8);
  v2.b2 = gs2;
  InterlockedOr(texels3[1], (uint)load6<uint64_t>(vk::addrof(v2.b2)) & vk::RawBufferLoad<S2>(table0[tid], 8).a2.b1.d0);
  S1 v7 = vk::RawBufferLoad<S2>(table0[tid], 8).a2;
  InterlockedOr(texels3[1u], firstbitlow(vk::RawBufferLoad<S2>(table0[tid], 8).a2.b1.a0));
  InterlockedOr(texels3[2], (uint)int(25));
  image4[uint2(3, tid * 2u + id0b[0])] = asint(min((uint)v7.b1.c0[1][uint(vk::RawBufferLoad<S2>(table0[tid], 8).a2.b1.b0[1][2]) & 3u], id0));
  InterlockedOr(texels3[3], v7.b1.d0 * load6<uint>(vk::addrof(v7.b1.a0)));
  v2.a2.b1.d0 = source[5];
  store13(vk::addrof(v2.c2), (uint)(int)(v2.op3((uint)buf1[tid * 2u + id0a.x].x - (uint)image4[uint2(3, tid * 2u + id0b[0])], vk::RawBufferLoad<S2>(table0[tid], 8)) & 255u));
  v2.a2.b1.c0[v2.a2.b1.d0 & 1u].wxz = (((int3)id0a - v2.a2.b1.c0[id0a.y].zxy) & 511) - 256;
  out_uint4[tid] = uint4(id0b, 0u);
  sink14[tid] = load6<S1>(vk::addrof(v7));
  result[tid] = load6<uint>(vk::addrof(v2.a2.b1.d0));
  result[tid + 2u] = v2.c2;
  out_uint4[tid + 2u] = uint4(uint3(v2.a2.b1.c0[v2.a2.b1.d0 & 1u].wxz), 0u);
}
