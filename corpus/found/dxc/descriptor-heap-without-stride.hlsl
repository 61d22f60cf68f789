// DXC 1.9.2607: invalid
// Under `-fspv-use-descriptor-heap` the heap's array has no stride.
// Signature: Array must be explicitly laid out with ArrayStride or ArrayStrideIdEXT decorations. Instantiated via '_' in the UniformC: OpTypeRuntimeArray
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: flags -fspv-use-descriptor-heap
[numthreads(1, 1, 1)]
void main() {
  RWTexture2D<uint> target = ResourceDescriptorHeap[3];
  target[uint2(1, 1)] = 5;
}
