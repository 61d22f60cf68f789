// Casts and braces flatten depth first, matrices row by row; a matrix is cut to its top-left corner.
// hlslsmith: input source = [1.5, 2.5, 3.5, 4.5]
// hlslsmith: expect result = [1.0, 2.5, 3.0, 3.5, 9.0, 4.5, 7.0]
[[vk::binding(0)]] RWStructuredBuffer<float> result;
[[vk::binding(1)]] StructuredBuffer<float4> source;

struct Base { int a; };
struct Mixed : Base { float b; uint c[1]; };

[numthreads(1, 1, 1)]
void main() {
  Mixed mixed = (Mixed)source[0];
  result[0] = mixed.a;
  result[1] = mixed.b;
  result[2] = mixed.c[0];
  float2x3 wide = { source[0].xy, 8, source[0].z, 9, source[0].w };
  float2x2 corner = (float2x2)wide;
  result[3] = corner[1][0];
  result[4] = corner._22;
  result[5] = wide._m12;
  result[6] = ((Mixed)7).c[0];
}
