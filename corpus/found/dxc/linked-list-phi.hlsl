// DXC 1.9.2607: invalid
// Walking a list of `vk::BufferPointer`s gives an `OpPhi` of two types.
// Signature: phi: OpPhi: %_ has another type
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: memory nodes : Q[3]
// hlslsmith: input nodes = [&nodes[2]]
// hlslsmith: input A = [&nodes]
struct R {};
StructuredBuffer<R> b;
struct Q { vk::BufferPointer<Q> m; int n; };
cbuffer A { vk::BufferPointer<Q> c; };
RWStructuredBuffer<int> e;
[numthreads(1, 1, 1)]
void main() {
  vk::BufferPointer<Q> v = c;
  for (int u = 0; u < 1; u++) {
    v = v.Get().m;
    e[0] = v.Get().n;
  }
}
