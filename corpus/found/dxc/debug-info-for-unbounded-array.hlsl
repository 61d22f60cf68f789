// DXC 1.9.2607: crash
// Debug information for an unbounded array of `vk::SampledTexture`.
// Signature: assertion `Val && "isa<> used on a null pointer"` in doit, at clang::spirv::SpirvContext::getDebugTypeArray < clang::spirv::DebugTypeVisitor::lowerToDebugType
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -fspv-debug=rich-with-source
vk::SampledTexture2DArray<int> b[];
[numthreads(1, 1, 1)]
void main() {}
