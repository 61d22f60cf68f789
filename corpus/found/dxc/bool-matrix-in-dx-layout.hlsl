// DXC 1.9.2607: invalid
// Under `-fvk-use-dx-layout` the copy of a `bool1x2` in a `cbuffer` takes its bools for words.
// Signature: access-chain: OpAccessChain: the indices lead to %bool, but the result points to %number
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -fvk-use-dx-layout
cbuffer Settings { bool1x2 enabled; };
[numthreads(1, 1, 1)]
void main() {}
