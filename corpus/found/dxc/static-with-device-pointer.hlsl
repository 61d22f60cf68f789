// DXC 1.9.2607: invalid
// A `static` struct that holds a `vk::BufferPointer` starts as `OpConstantNull`.
struct S { vk::BufferPointer<int> m; };
static S b;
[numthreads(1, 1, 1)]
void main() {}
