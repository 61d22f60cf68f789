// Slang 2026.14.1: crash
// A member of a `tbuffer` is read.
// Signature: unimplemented: Unhandled global inst in spirv-emit:
// Priority: 2
// Confirmed: its crash
static int b = 0;
tbuffer A { int c; };
[numthreads(1, 1, 1)]
void main() { b = c; }
