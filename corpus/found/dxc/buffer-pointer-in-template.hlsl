// DXC 1.9.2607: crash
// `Get` on a `vk::BufferPointer` in a function template.
// Signature: assertion `FromType->isRecordType()` in TryObjectArgumentInitialization
// Priority: 3
// Confirmed: its assertion
// hlslsmith: memory nodes : S[3]
// hlslsmith: input b = [&nodes]
struct S {};
StructuredBuffer<uint64_t> b;
template <typename U> void f() { vk::BufferPointer<S>(b[0]).Get(); }
[numthreads(1, 1, 1)]
void main() { f<int>(); }
