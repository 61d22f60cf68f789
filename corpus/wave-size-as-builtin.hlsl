// A declared builtin and an intrinsic give the same size of a wave, in any stage.
// hlslsmith: stage vertex
// hlslsmith: wave 8
// hlslsmith: expect result = [8, 8]
RWStructuredBuffer<uint> result;
[[vk::ext_builtin_input(36)]] static const uint lanes;

void main() {
  result[0] = WaveGetLaneCount();
  result[1] = lanes;
}
