// In a DirectX cbuffer each scalar of a column-major 1xN or a row-major Nx1 matrix has a register of its own.
// hlslsmith: flags -fvk-use-dx-layout
// hlslsmith: input Settings = [1.0, 2.0, 3.0, 4, 5, 1]
// hlslsmith: expect result = [2, 5, 3, 4, 321]
struct Thin { column_major float1x3 row; row_major int2x1 column; };
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] cbuffer Settings { Thin thin; uint at; };

[numthreads(1, 1, 1)]
void main() {
  result[0] = thin.row[0][at];
  result[1] = thin.column[at][0];
  Thin copy = thin;
  result[2] = copy.row._m02;
  result[3] = copy.column._m00;
  result[4] = dot(thin.row[0], float3(1, 10, 100));
}
