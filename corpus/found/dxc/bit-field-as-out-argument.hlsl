// DXC 1.9.2607: wrong-code
// A bit-field passed as `out` overwrites its whole word.
// Signature: values differ with bit-field, out-component
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input flags = [1, 1]
struct Flags { uint low : 1; uint high : 1; };
RWStructuredBuffer<Flags> flags;
void clear(out uint bit) { bit = 0; }
[numthreads(1, 1, 1)]
void main() { clear(flags[0].high); }
