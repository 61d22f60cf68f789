// `Append` stores at the counter and `Consume` below it. The header sets a specialisation constant.
// hlslsmith: specialize scale = [3]
// hlslsmith: input queue = [5, 6, 7]
// hlslsmith: input queue.counter = [2]
// hlslsmith: input list.counter = [1]
// hlslsmith: expect list = [0, 18]
// hlslsmith: expect list.counter = [2]
// hlslsmith: expect queue.counter = [1]
[[vk::constant_id(4)]] const uint scale = 1;
ConsumeStructuredBuffer<uint> queue;
AppendStructuredBuffer<uint> list;

[numthreads(1, 1, 1)]
void main() { list.Append(queue.Consume() * scale); }
