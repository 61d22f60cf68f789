// DXC 1.9.2607: invalid
// `Store<T>` of a derived struct from a buffer extracts with the wrong type.
// Signature: composite: OpCompositeExtract: the operands do not fit the result type
// Cause: `Store` of a struct in a buffer
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
struct S { int m; };
struct R : S { int n; };
RWByteAddressBuffer b;
RWStructuredBuffer<R> c;
void main() { b.Store<R>(0, c[0]); }
