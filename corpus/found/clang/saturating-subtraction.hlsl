// Clang 23.1.3: crash
// `p - max(p, n)` becomes a saturating subtraction, which cannot be selected.
// Signature: error in backend: cannot select: G_USUBSAT
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main(uint p : SV_GroupIndex) { b[0] = p - max(p, 3773348963u); }
