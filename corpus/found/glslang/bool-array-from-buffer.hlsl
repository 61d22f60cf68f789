// glslang 16.6.0: invalid
// An array of bools is copied from a buffer by `OpCopyLogical`.
// Signature: copy-logical: OpCopyLogical: the types differ in shape
// Priority: 2
// Confirmed: spirv-val
struct R { bool k[1]; };
StructuredBuffer<R> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  bool v[1] = b[0].k;
  c[0] = v[0];
}
