// DXC 1.9.2607: crash
// Debug information for a local buffer that names no global.
// Signature: assertion `decl != nullptr && "Lowering DebugTypeComposite needs DeclContext"` in lowerToDebugTypeComposite
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -fspv-debug=vulkan-with-source
[numthreads(1, 1, 1)]
void main() { RWStructuredBuffer<uint> unbound; }
