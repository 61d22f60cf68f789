// glslang 16.6.0: invalid
// A builtin that two parameters name appears twice.
// Signature: builtin: OpEntryPoint: WorkgroupId appears twice
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main(int3 p : SV_GroupID, int3 q : SV_GroupID) { b[p.x] = q.x; }
