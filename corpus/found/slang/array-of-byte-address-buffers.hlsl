// Slang 2026.14.1: crash
// A local array of byte-address buffers.
// Signature: unimplemented: Unhandled global inst in spirv-emit:
// Priority: 2
// Confirmed: its crash
// Like: https://github.com/shader-slang/slang/issues/8780
ByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() {
  ByteAddressBuffer v[2];
  v[0] = b;
  v[1] = b;
}
