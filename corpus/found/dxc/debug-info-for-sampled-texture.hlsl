// DXC 1.9.2607: crash
// Debug information for an array of `vk::SampledTexture`.
// Signature: assertion `Val && "isa<> used on a null pointer"` in doit, at clang::spirv::DebugTypeVisitor::lowerToDebugType < clang::spirv::DebugTypeVisitor::visitInstruction
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -fspv-debug=rich
vk::SampledTexture3D<int> b[1];
[numthreads(1, 1, 1)]
void main() {}
