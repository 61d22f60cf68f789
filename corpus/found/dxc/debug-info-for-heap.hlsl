// DXC 1.9.2607: crash
// Debug information for a descriptor from the heap has no name.
// Signature: assertion `Str && "StringRef cannot be built from a NULL argument"` in StringRef, at llvm::StringRef::StringRef < clang::spirv::SpirvEmitter::getOrCreateRichDebugInfo
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -fspv-debug=vulkan
[numthreads(1, 1, 1)]
void main() {
  Texture2DArray v = ResourceDescriptorHeap[0];
}
