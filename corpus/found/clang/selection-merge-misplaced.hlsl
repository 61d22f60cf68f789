// Clang 23.1.3: invalid
// An instruction comes between `OpSelectionMerge` and its branch.
// Signature: structured-control-flow: OpSelectionMerge: it must come just before OpBranchConditional or OpSwitch
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/llvm/llvm-project/pull/202046
struct S { int n; };
RWStructuredBuffer<int> b;
RWStructuredBuffer<S> d;
[numthreads(1, 1, 1)]
void main(int p : SV_GroupIndex, uint3 q : SV_GroupID) {
  if (!p) {
    if (q.y) d[0].n = 0;
  } else b[p * 2] = 0;
  b[p * 2] = 0;
}
