// DXC 1.9.2607: crash
// An array of buffers is indexed by an `int1x1`.
// Signature: assertion `false && "unreachable"` in pushTrackerForType
// Priority: 3
// Confirmed: its assertion
RWStructuredBuffer<uint> buffers[2];
[numthreads(1, 1, 1)]
void main() { buffers[(int1x1)1][0] = 1; }
