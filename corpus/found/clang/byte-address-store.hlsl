// Clang 23.1.3: crash
// `Store` on a byte-address buffer.
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Store(0, 9u); }
