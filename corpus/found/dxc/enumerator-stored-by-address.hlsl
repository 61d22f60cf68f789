// DXC 1.9.2607: invalid
// `Store<T>` of an enumerator bit-casts a pointer.
enum S { A };
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Store<S>(0, S::A); }
