// DXC 1.9.2607: crash
// The address of `vk::RawBufferStore` is an `int1`.
// Signature: assertion `Idx < size() && "Out-of-bounds Bit access."` in SmallBitVector.h, at llvm::SmallBitVector::operator < MarkUsedTemplateParameters
// Priority: 3
// Confirmed: its assertion
// hlslsmith: allow undefined
int1 address;
[numthreads(1, 1, 1)]
void main() { vk::RawBufferStore<int>(address, 1); }
