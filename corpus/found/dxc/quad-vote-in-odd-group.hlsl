// DXC 1.9.2607: crash
// `QuadAny` in a group whose size is odd.
// Signature: assertion `numThreads[0] % 2 == 0 && numThreads[1] % 2 == 0` in addDerivativeGroupExecutionMode
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -T cs_6_7
[numthreads(3, 1, 1)]
void main() { QuadAny(true); }
