// DXC 1.9.2607: hang
// A loose uniform holds an array of empty structs, and the compiler never ends.
// Signature: time-out with loose-uniform, empty-struct
// Priority: 2
// Confirmed: its time
struct Nothing {};
struct Row { Nothing cells[2]; };
Row row;
[numthreads(1, 1, 1)]
void main() {}
