// DXC 1.9.2607: invalid
// A copy of an empty struct gives `OpCopyLogical` between equal types.
// Signature: copy-logical: OpCopyLogical: the types must differ
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: memory heap0 : S[1]
// hlslsmith: input b = [&heap0]
struct S {};
RWStructuredBuffer<uint64_t> b;
[numthreads(1, 1, 1)]
void main() { vk::RawBufferStore<S>(b[0], (S)0); }
