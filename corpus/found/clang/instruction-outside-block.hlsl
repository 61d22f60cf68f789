// Clang 23.1.3: invalid
// After a `switch`, an instruction stands outside any block.
// Signature: section-order: OpBitwiseAnd: it stands outside any block
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main(uint3 q : SV_GroupID) {
  int u[3];
  u[0] = 0;
  switch (q.y) {
    default: u[q[0] & 1] = 0; break;
    case 2: break;
    case 0:;
  }
  b[0] = u[q[0] & 1];
}
