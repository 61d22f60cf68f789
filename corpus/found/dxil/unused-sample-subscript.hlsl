// DXC (DXIL) 1.9.2607: crash
// `sample[i][p]` of a multisampled texture whose value is not used.
// Signature: assertion `false && "subscript should only has one use"` in AddOpcodeParamForIntrinsic
// Priority: 3
// Confirmed: its assertion
Texture2DMSArray<int> b;
[numthreads(1, 1, 1)]
void main() { b.sample[0][(int3)0]; }
