// Clang 23.1.3: invalid
// A loop in a case of a `switch` has no merge instruction.
// Signature: structured-control-flow: OpBranchConditional: it branches back to a block that heads no loop
// Priority: 2
// Confirmed: spirv-val
Buffer<int> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main(uint3 p : SV_GroupThreadID) {
  switch (p[0]) {
    case 2:;
    case 0: c[0] = 0; break;
    case 1:
      for (; b[0]; 0) c[0] = 0;
  }
}
