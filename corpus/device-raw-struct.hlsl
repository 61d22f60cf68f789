// vk::RawBufferLoad and vk::RawBufferStore move a whole struct, with its bool, array and matrix. A record is 32 bytes.
// hlslsmith: memory records : Record[2]
// hlslsmith: input records = [1, 7, 8, 9, 1.0, 2.0, 3.0, 4.0]
// hlslsmith: input Where = [&records[0]]
// hlslsmith: expect records = [1, 7, 8, 9, 1.0, 2.0, 3.0, 4.0, 0, 7, 16, 9, 1.0, 3.0, 2.0, 4.0]
struct Record { bool live; uint counts[3]; float2x2 turn; };
[[vk::binding(0)]] cbuffer Where { uint64_t address; };

[numthreads(1, 1, 1)]
void main() {
  Record record = vk::RawBufferLoad<Record>(address, 8);
  record.live = !record.live;
  record.counts[1] = record.counts[0] + record.counts[2];
  record.turn = transpose(record.turn);
  vk::RawBufferStore<Record>(address + 32, record, 8);
}
