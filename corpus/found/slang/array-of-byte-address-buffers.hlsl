// Slang 2026.14.1: crash
// A local array of byte-address buffers.
ByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() {
  ByteAddressBuffer v[2];
  v[0] = b;
  v[1] = b;
}
