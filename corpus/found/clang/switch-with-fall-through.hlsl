// Clang 23.1.3: invalid
// A `switch` whose case falls through into a barrier has no merge instruction.
// Signature: structured-control-flow: OpSwitch: it needs an OpSelectionMerge
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main(int p : SV_GroupIndex) {
  switch (p & 3) {
    case 0:
    case 1:
      if (p) d[0] = 0;
    case 3: GroupMemoryBarrier();
  }
}
