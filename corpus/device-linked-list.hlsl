// A struct that points to its own type is walked, copied whole and changed through vk::BufferPointer.
// hlslsmith: memory nodes : Node[3]
// hlslsmith: input nodes = [&nodes[2], 1, 0, 100, &nodes[1], 20]
// hlslsmith: input start = [&nodes[0]]
// hlslsmith: expect nodes = [&nodes[2], 1, 0, 121, &nodes[1], 21]
// hlslsmith: expect result = [121, 3]
struct Node;
typedef vk::BufferPointer<Node> Link;
struct Node { Link next; uint value; };
struct Start { Link head; };
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::push_constant]] Start start;

[numthreads(1, 1, 1)]
void main() {
  uint sum = 0, count = 0;
  for (Link at = start.head; (uint64_t)at != 0; count++) {
    Node node = at.Get();
    sum += node.value;
    at.Get().value = sum;
    at = node.next;
  }
  result[0] = sum;
  result[1] = count;
}
