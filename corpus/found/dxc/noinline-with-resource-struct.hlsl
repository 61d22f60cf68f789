// DXC 1.9.2607: invalid
// A global struct of resources is passed to a `[noinline]` function, and cannot be taken apart.
// Signature: Variable cannot be replaced: invalid instruction: OpStore
// Priority: 2
// Confirmed: its validator
struct Material { Texture2D albedo; };
Material material;
[noinline]
void shade(Material given) {}
[numthreads(1, 1, 1)]
void main() { shade(material); }
