// DXC 1.9.2607: invalid
// `Store<T>` of an enumerator bit-casts a pointer.
// Signature: logical-pointer: OpBitcast: it cannot take a pointer in the Private class
// Priority: 2
// Confirmed: spirv-val
enum S { A };
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Store<S>(0, S::A); }
