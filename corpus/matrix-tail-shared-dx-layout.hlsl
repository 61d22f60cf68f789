// In a DirectX cbuffer the next member shares the last register of a row-major matrix, also through an array in a struct.
// hlslsmith: flags -fvk-use-dx-layout
// hlslsmith: input Settings = [1.0, 2.0, 3.0, 4.0, 1, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13]
// hlslsmith: expect result = [3, 12, 13]
struct Turns { row_major float2x2 each[2]; };
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] cbuffer Settings { row_major float2x2 first; uint at; Turns turns; uint last; };

[numthreads(1, 1, 1)]
void main() {
  Turns copy = turns;
  result[0] = first[at].x;
  result[1] = copy.each[at]._m11;
  result[2] = last;
}
