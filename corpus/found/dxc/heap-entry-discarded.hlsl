// DXC 1.9.2607: crash
// An entry of a descriptor heap is named and not used.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type! with descriptor-heap
// Priority: 2
// Confirmed: its crash
[numthreads(1, 1, 1)]
void main() { SamplerDescriptorHeap[1]; }
