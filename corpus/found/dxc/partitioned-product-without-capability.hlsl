// DXC 1.9.2607: invalid
// Where its extension is not allowed, `WaveMultiPrefixProduct` is emitted with no capability and no error.
// Signature: capability: OpGroupNonUniformFMul: it needs the capability GroupNonUniformArithmetic
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: flags -fspv-extension=SPV_KHR_non_semantic_info
[numthreads(1, 1, 1)]
void main() { WaveMultiPrefixProduct(1.5f, uint4(3, 0, 0, 0)); }
