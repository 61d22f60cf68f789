// Operands meet in one type before the operator acts, also in a compound assignment, and the longer vector is cut.
// hlslsmith: input source = [-1, 7, 2]
// hlslsmith: expect result = [0, 10, 2, 9, 4, 2]
[[vk::binding(0)]] RWStructuredBuffer<int> result;
[[vk::binding(1)]] StructuredBuffer<int> source;

[numthreads(1, 1, 1)]
void main() {
  result[0] = source[0] < uint(source[1]);
  int scaled = source[1];
  scaled *= 1.5f;
  result[1] = scaled;
  bool set = source[1];
  result[2] = set + set;
  int2 sum = int3(source[1], source[2], 100) + int2(2, 2);
  result[3] = sum.x;
  result[4] = sum.y;
  result[5] = (set ? 2.75f : source[0]);
}
