// Threads choose different buffers, and a method on the chosen element still meets one barrier together.
// hlslsmith: input even = [1, 2, 3, 4]
// hlslsmith: input odd[1] = [10, 20, 30, 40]
// hlslsmith: expect even = [21, 2, 43, 4]
// hlslsmith: expect odd[1] = [10, 21, 30, 43]
groupshared uint seen[4];
struct Cell {
  uint value;
  void addNeighbour(uint lane) {
    seen[lane] = value;
    GroupMemoryBarrierWithGroupSync();
    value += seen[lane ^ 1];
  }
};
[[vk::binding(0)]] RWStructuredBuffer<Cell> even;
[[vk::binding(1)]] RWStructuredBuffer<Cell> odd[2];

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  RWStructuredBuffer<Cell> cells = even;
  if (lane & 1) cells = odd[1];
  cells[lane].addNeighbour(lane);
}
