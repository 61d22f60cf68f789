// DXC 1.9.2607: crash
// An entry of the heap is named and not converted to a resource.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type! with descriptor-heap
// Priority: 2
// Confirmed: its crash
[numthreads(1, 1, 1)]
void main() { ResourceDescriptorHeap[5]; }
