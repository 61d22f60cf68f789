// DXC 1.9.2607: crash
// `vk::reinterpret_pointer_cast` to `uint` or a vector.
// Signature: assertion `Replacement.isCanonical() && "replacement types must always be canonical"` in getSubstTemplateTypeParmType
// Priority: 3
// Confirmed: its assertion
RWStructuredBuffer<vk::BufferPointer<int> > b;
[numthreads(1, 1, 1)]
void main() { vk::reinterpret_pointer_cast<uint>(b[0]); }
