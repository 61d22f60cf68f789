// Under maximal reconvergence a scan covers the lanes that took its branch, and all lanes meet again after it.
// hlslsmith: flags -fspv-enable-maximal-reconvergence
// hlslsmith: wave 8
// hlslsmith: expect result = [28, 28, 28, 29, 28, 32, 28, 37]
RWStructuredBuffer<uint> result;

[numthreads(8, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  uint before = 0;
  if (thread & 1) before = WavePrefixSum(thread);
  result[thread] = before + WaveActiveSum(thread);
}
