// DXC 1.9.2607: invalid
// `Load<bool1>` bit-casts a word to a bool.
ByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Load<bool1>(0); }
