// A method has one static local, whatever spaces it is called in; each instance of a template has its own.
// hlslsmith: input source = [10]
// hlslsmith: expect result = [10, 11, 0, 1, 0]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> source;

struct Ticket {
  uint unused;
  uint next() { static uint count = source[0]; return count++; }
};
template <typename T> uint tally() { static uint count = 0; return count++; }
static Ticket perThread = { 0 };

[numthreads(1, 1, 1)]
void main() {
  Ticket local = { 0 };
  result[0] = local.next();
  result[1] = perThread.next();
  result[2] = tally<int>();
  result[3] = tally<int>();
  result[4] = tally<float>();
}
